// SPDX-License-Identifier: GPL-2.0-only
/*
 * One thread and one timer serve every subscription. At each deadline the thread samples, once,
 * every CPU that a due subscription needs, and then delivers to each. The timer only wakes it, so
 * nothing here runs in interrupt context, and hotplug may move both wherever it likes.
 */
#include <linux/freezer.h>
#include <linux/kthread.h>
#include <linux/sched.h>

#include "compat.h"
#include "reader.h"

/* Guards the list, each entry's tick and lost, the two masks, and the arming of the timer. */
static DEFINE_MUTEX(sampler_lock);
static LIST_HEAD(subs);
static struct cpumask round_cpus, sub_cpus;

static struct task_struct *sampler __ro_after_init;
static struct hrtimer timer;
static bool woken;

static void wake_sampler(void)
{
	WRITE_ONCE(woken, true);
	wake_up_process(sampler);
}

static enum hrtimer_restart pmucnt_sampler_wake(struct hrtimer *unused)
{
	wake_sampler();
	return HRTIMER_NORESTART;
}

static u64 deadline(const struct pmucnt_sub *sub)
{
	return sub->tick * sub->interval_ns + sub->phase_ns;
}

/* The number of the first deadline after @now. */
static u64 tick_after(const struct pmucnt_sub *sub, u64 now)
{
	return (now + sub->interval_ns - sub->phase_ns) / sub->interval_ns;
}

/* Deadlines that passed while the thread was late, or the machine asleep, are lost. */
static void serve(struct pmucnt_sub *sub, const struct pmucnt_stamp *stamp)
{
	const u64 tick = tick_after(sub, stamp->time_ns) - 1;

	sub->lost += tick - sub->tick;
	sub->tick = tick;
	if (!sub->deliver(sub, stamp))
		sub->lost++;
	sub->tick++;
}

static void run_round(void)
{
	struct pmucnt_stamp stamp;
	struct pmucnt_sub *sub;
	u64 next = U64_MAX;
	u64 end;

	pmucnt_stamp_now(&stamp);

	cpumask_clear(&round_cpus);
	list_for_each_entry(sub, &subs, node) {
		if (deadline(sub) <= stamp.time_ns) {
			pmucnt_record_choose_cpus(&sub->request, &stamp, &sub_cpus);
			cpumask_or(&round_cpus, &round_cpus, &sub_cpus);
		}
	}
	pmucnt_record_sample(&round_cpus);

	list_for_each_entry(sub, &subs, node) {
		if (deadline(sub) <= stamp.time_ns) {
			serve(sub, &stamp);
			cond_resched();
		}
		next = min(next, deadline(sub));
	}

	/* Rest for as long as the round took: no set of subscriptions gets more than half a CPU. */
	end = ktime_get_boottime_ns();
	next = max(next, end + (end - stamp.time_ns));
	hrtimer_start(&timer, ns_to_ktime(next), HRTIMER_MODE_ABS_PINNED_HARD);
}

static int sampler_thread(void *unused)
{
	set_cpus_allowed_ptr(current, &pmucnt_ordinary_cpus);
	/* The lowest real-time priority: on time beside ordinary load, and behind any real need. */
	sched_set_fifo_low(current);
	set_freezable();

	while (!kthread_freezable_should_stop(NULL)) {
		mutex_lock(&sampler_lock);
		WRITE_ONCE(woken, false);
		if (!list_empty(&subs))
			run_round();
		mutex_unlock(&sampler_lock);

		set_current_state(TASK_INTERRUPTIBLE);
		if (!READ_ONCE(woken) && !kthread_should_stop() && !freezing(current))
			schedule();
		__set_current_state(TASK_RUNNING);
	}
	return 0;
}

/* The first sample is at the next deadline. */
void pmucnt_sampler_add(struct pmucnt_sub *sub)
{
	mutex_lock(&sampler_lock);
	sub->tick = tick_after(sub, ktime_get_boottime_ns());
	list_add_tail(&sub->node, &subs);
	/* The thread arms the timer, so that it is never pinned to a reader's isolated CPU. */
	wake_sampler();
	mutex_unlock(&sampler_lock);
}

/* Harmless if @sub was never added. */
void pmucnt_sampler_remove(struct pmucnt_sub *sub)
{
	mutex_lock(&sampler_lock);
	list_del_init(&sub->node);
	if (list_empty(&subs))
		hrtimer_cancel(&timer);
	mutex_unlock(&sampler_lock);
}

int __init pmucnt_sampler_init(void)
{
	hrtimer_setup(&timer, pmucnt_sampler_wake, CLOCK_BOOTTIME, HRTIMER_MODE_ABS_PINNED_HARD);
	sampler = kthread_run(sampler_thread, NULL, "pmucnt");

	return PTR_ERR_OR_ZERO(sampler);
}

/* There is no subscription by now, and so no timer. */
void pmucnt_sampler_exit(void)
{
	kthread_stop(sampler);
}
