// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sampler is one thread and one timer for many subscriptions. At each deadline the thread samples,
 * once, every CPU that a due subscription needs, and then delivers to each. The timer only wakes it,
 * so nothing here runs in interrupt context, and hotplug may move both wherever it likes.
 *
 * Readers without CAP_PERFMON have a sampler of their own. However much they ask for, they can then
 * neither delay a privileged subscriber nor make work for a real-time thread.
 */
#include <linux/freezer.h>
#include <linux/kthread.h>
#include <linux/sched.h>

#include "compat.h"
#include "reader.h"

/* The group's sampler lets the other go first at a common deadline, and so reuses its samples. */
#define GROUP_LAG_NS (500 * NSEC_PER_USEC)

/**
 * struct sampler - serves subscriptions
 * @lock: guards the fields down to @sub_cpus, each subscription's tick and lost, and arming @timer
 * @subs: the subscriptions, but for those in @due
 * @due: those that this round has yet to serve
 * @model: the last that this round served with a record that others may copy, or NULL
 * @rest_until_ns: no round starts before this
 * @round_cpus: the CPUs that this round interrupts
 * @sub_cpus: those of one subscription
 * @timer: wakes @task
 * @task: the thread
 * @woken: there may be work for it
 */
struct sampler {
	struct mutex lock; /* Held while a subscription is served. */
	struct list_head subs;
	struct list_head due;
	const struct pmucnt_sub *model;
	u64 rest_until_ns;
	struct cpumask round_cpus;
	struct cpumask sub_cpus;
	struct hrtimer timer;
	struct task_struct *task;
	bool woken;
};

static struct sampler privileged_sampler, group_sampler;

static struct sampler *sampler_of(const struct pmucnt_sub *sub)
{
	return sub->request.privileged ? &privileged_sampler : &group_sampler;
}

static void wake_sampler(struct sampler *sampler)
{
	WRITE_ONCE(sampler->woken, true);
	wake_up_process(sampler->task);
}

static enum hrtimer_restart pmucnt_sampler_wake(struct hrtimer *timer)
{
	wake_sampler(container_of(timer, struct sampler, timer));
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
static void serve(struct sampler *sampler, struct pmucnt_sub *sub, const struct pmucnt_stamp *stamp)
{
	const u64 tick = tick_after(sub, stamp->time_ns) - 1;
	const struct pmucnt_sub *const model = sampler->model;

	sub->lost += tick - sub->tick;
	sub->tick = tick;
	/* A copy takes no CPU's lock, and most subscriptions ask for the same. */
	sub->twin = model && pmucnt_request_equal(&model->request, &sub->request) ? model->latest :
										    NULL;
	sub->latest = NULL;
	if (!sub->deliver(sub, stamp))
		sub->lost++;
	sub->tick++;
	if (sub->latest)
		sampler->model = sub;
}

/* Moves the subscriptions that are due to their list, and samples every CPU that they need. */
static void sample_for_due(struct sampler *sampler, const struct pmucnt_stamp *stamp)
{
	const struct pmucnt_request *last = NULL;
	struct pmucnt_sub *sub, *next;

	cpumask_clear(&sampler->round_cpus);
	list_for_each_entry_safe(sub, next, &sampler->subs, node) {
		if (deadline(sub) > stamp->time_ns)
			continue;
		list_move_tail(&sub->node, &sampler->due);
		if (last && pmucnt_request_equal(last, &sub->request))
			continue;
		last = &sub->request;
		pmucnt_record_choose_cpus(last, stamp, &sampler->sub_cpus);
		cpumask_or(&sampler->round_cpus, &sampler->round_cpus, &sampler->sub_cpus);
	}
	pmucnt_record_sample(&sampler->round_cpus);
}

/*
 * Drops the lock between two subscriptions. A member can make a round long, and whoever waits to
 * add or remove one may hold a lock that all of generic netlink needs.
 */
static void run_round(struct sampler *sampler, const struct pmucnt_stamp *stamp)
{
	struct pmucnt_sub *sub;
	u64 end;

	sample_for_due(sampler, stamp);
	while (!list_empty(&sampler->due) && !freezing(current)) {
		sub = list_first_entry(&sampler->due, struct pmucnt_sub, node);
		list_move_tail(&sub->node, &sampler->subs);
		serve(sampler, sub, stamp);

		mutex_unlock(&sampler->lock);
		cond_resched();
		mutex_lock(&sampler->lock);
	}
	list_splice_init(&sampler->due, &sampler->subs);
	sampler->model = NULL;

	/*
	 * Rest for as long as the round took, so that no set of subscriptions gets more than half a
	 * CPU. The thread is frozen only between rounds, so that time never includes a suspend.
	 */
	end = ktime_get_boottime_ns();
	sampler->rest_until_ns = end + (end - stamp->time_ns);
}

static void run_and_arm(struct sampler *sampler)
{
	const struct pmucnt_sub *sub;
	struct pmucnt_stamp stamp;
	u64 next = U64_MAX;

	pmucnt_stamp_now(&stamp);
	if (stamp.time_ns >= sampler->rest_until_ns)
		run_round(sampler, &stamp);
	if (list_empty(&sampler->subs))
		return;

	list_for_each_entry(sub, &sampler->subs, node)
		next = min(next, deadline(sub));
	if (sampler == &group_sampler)
		next += GROUP_LAG_NS;

	hrtimer_start(&sampler->timer, ns_to_ktime(max(next, sampler->rest_until_ns)),
		      HRTIMER_MODE_ABS_PINNED_HARD);
}

static int sampler_thread(void *arg)
{
	struct sampler *const sampler = arg;

	set_cpus_allowed_ptr(current, &pmucnt_ordinary_cpus);
	/* The lowest real-time priority: on time beside ordinary load, and behind any real need. */
	if (sampler == &privileged_sampler)
		sched_set_fifo_low(current);
	set_freezable();

	while (!kthread_freezable_should_stop(NULL)) {
		mutex_lock(&sampler->lock);
		WRITE_ONCE(sampler->woken, false);
		if (!list_empty(&sampler->subs))
			run_and_arm(sampler);
		mutex_unlock(&sampler->lock);

		set_current_state(TASK_INTERRUPTIBLE);
		if (!READ_ONCE(sampler->woken) && !kthread_should_stop() && !freezing(current))
			schedule();
		__set_current_state(TASK_RUNNING);
	}
	return 0;
}

/* The first sample is at the next deadline. */
void pmucnt_sampler_add(struct pmucnt_sub *sub)
{
	struct sampler *const sampler = sampler_of(sub);

	mutex_lock(&sampler->lock);
	sub->tick = tick_after(sub, ktime_get_boottime_ns());
	list_add_tail(&sub->node, &sampler->subs);
	/* The thread arms the timer, so that it is never pinned to a reader's isolated CPU. */
	wake_sampler(sampler);
	mutex_unlock(&sampler->lock);
}

/* Harmless if @sub was never added. */
void pmucnt_sampler_remove(struct pmucnt_sub *sub)
{
	struct sampler *const sampler = sampler_of(sub);

	mutex_lock(&sampler->lock);
	list_del_init(&sub->node);
	if (sampler->model == sub)
		sampler->model = NULL;
	if (list_empty(&sampler->subs))
		hrtimer_cancel(&sampler->timer);
	mutex_unlock(&sampler->lock);
}

static int __init sampler_start(struct sampler *sampler, const char *name)
{
	mutex_init(&sampler->lock);
	INIT_LIST_HEAD(&sampler->subs);
	INIT_LIST_HEAD(&sampler->due);
	hrtimer_setup(&sampler->timer, pmucnt_sampler_wake, CLOCK_BOOTTIME,
		      HRTIMER_MODE_ABS_PINNED_HARD);
	sampler->task = kthread_run(sampler_thread, sampler, "%s", name);

	return PTR_ERR_OR_ZERO(sampler->task);
}

int __init pmucnt_sampler_init(void)
{
	int err = sampler_start(&privileged_sampler, "pmucnt");

	if (err)
		return err;

	err = sampler_start(&group_sampler, "pmucnt_group");
	if (err)
		kthread_stop(privileged_sampler.task);
	return err;
}

/* There is no subscription by now, and so no timer. */
void pmucnt_sampler_exit(void)
{
	kthread_stop(group_sampler.task);
	kthread_stop(privileged_sampler.task);
}
