// SPDX-License-Identifier: GPL-2.0-only
/* Each CPU's totals, and the reading of its counters. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/perf_event.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "arch.h"
#include "compat.h"
#include "counter.h"

/* A reading is taken again if it lasts this much longer than twice the last one. */
#define READ_SLACK_NS (10 * NSEC_PER_USEC)
#define READ_TRIES 4

DEFINE_PER_CPU_ALIGNED(struct pmucnt_cpu, pmucnt_cpus);

struct cpumask pmucnt_counted_cpus __ro_after_init;

/* Each possible CPU is in one of these two. */
struct cpumask pmucnt_isolated_cpus __ro_after_init;
struct cpumask pmucnt_ordinary_cpus __ro_after_init;

/* The CPUs with a live counter. Nothing is gained by interrupting any other. */
struct cpumask pmucnt_live_cpus;

/* Set by whoever finds a starved or borrowed counter, and cleared by the worker as it retries. */
bool pmucnt_starved;

/* The kernel's parser stops at a newline, and would silently drop the CPUs after it. */
int pmucnt_cpu_list_parse(const char *list, struct cpumask *cpus)
{
	if (*skip_spaces(strchrnul(list, '\n')))
		return -EINVAL;

	return bitmap_parselist(list, cpumask_bits(cpus), nr_cpu_ids);
}

static int __init parse_cpus(const char *list, struct cpumask *cpus)
{
	const int err = pmucnt_cpu_list_parse(list, cpus);

	if (err == -ERANGE || (!err && !cpumask_subset(cpus, cpu_possible_mask))) {
		pr_err("cpus=%*pE: this machine's CPUs are %*pbl\n", (int)strlen(list), list,
		       cpumask_pr_args(cpu_possible_mask));
		return -EINVAL;
	}
	if (err || cpumask_empty(cpus)) {
		pr_err("cpus=%*pE: expected a list such as 0-3,8\n", (int)strlen(list), list);
		return -EINVAL;
	}
	return 0;
}

int __init pmucnt_cpus_init(const char *list)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct pmucnt_cpu *const pc = per_cpu_ptr(&pmucnt_cpus, cpu);

		raw_spin_lock_init(&pc->lock);
		INIT_LIST_HEAD(&pc->counters);
		if (!housekeeping_cpu(cpu, HK_TYPE_DOMAIN) || !housekeeping_cpu(cpu, HK_TYPE_TICK))
			cpumask_set_cpu(cpu, &pmucnt_isolated_cpus);
		else
			cpumask_set_cpu(cpu, &pmucnt_ordinary_cpus);
	}

	if (list && *skip_spaces(list))
		return parse_cpus(list, &pmucnt_counted_cpus);

	cpumask_copy(&pmucnt_counted_cpus, &pmucnt_ordinary_cpus);
	return 0;
}

/* Describes the first present CPU from @cpu on, or returns false if there is none. */
bool pmucnt_cpu_describe_next(unsigned int cpu, bool privileged, struct pmucnt_ioc_cpu *info)
{
	struct pmucnt_cpu *pc;

	if (cpu < nr_cpu_ids)
		cpu = cpumask_next((int)cpu - 1, cpu_present_mask);
	if (cpu >= nr_cpu_ids)
		return false;

	pc = per_cpu_ptr(&pmucnt_cpus, cpu);
	info->cpu = cpu;

	raw_spin_lock_irq(&pc->lock);
	info->flags = pc->flags;
	info->nr_samples = privileged ? pc->nr_samples : 0;
	memcpy(info->core_type, pc->core_type, sizeof(info->core_type));
	raw_spin_unlock_irq(&pc->lock);

	if (cpumask_test_cpu(cpu, &pmucnt_counted_cpus))
		info->flags |= PMUCNT_CPUINFO_COUNTED;
	if (cpumask_test_cpu(cpu, &pmucnt_isolated_cpus))
		info->flags |= PMUCNT_CPUINFO_ISOLATED;
	return true;
}

/* The x86 and ARM drivers would read whichever event has the counter now, so check first. */
static bool is_on_pmu(const struct perf_event *perf)
{
	return perf->state == PERF_EVENT_STATE_ACTIVE && perf->oncpu == smp_processor_id() &&
	       !(perf->hw.state & PERF_HES_STOPPED);
}

/* Perf brings an event's times up to date only when it gains or loses its counter. */
static u64 time_missed(const struct perf_event *perf)
{
	u64 missed_ns = perf->total_time_enabled - perf->total_time_running;

	if (unlikely(perf->state != PERF_EVENT_STATE_ACTIVE)) {
		raw_spin_lock(&perf->ctx->lock);
		missed_ns += pmucnt_perf_time(perf) - perf->tstamp;
		raw_spin_unlock(&perf->ctx->lock);
	}
	return missed_ns;
}

/*
 * For how much of the last @elapsed_ns the event had a counter. Perf's clock drifts from ours, so
 * ask it only for the length of a gap, and keep that inside the interval, and long enough to show.
 */
static u64 time_counted(struct pmucnt_counter *counter, bool counting, u64 elapsed_ns)
{
	const struct perf_event *const perf = counter->live;
	const bool never = !counting && !counter->counting &&
			   perf->total_time_running == counter->ran_ns;
	const s64 gap_ns = time_missed(perf) - counter->missed_ns;

	counter->missed_ns += gap_ns;
	counter->ran_ns = perf->total_time_running;

	if (counting && counter->counting && !gap_ns)
		return elapsed_ns;
	return never || elapsed_ns < 2 ? 0 : elapsed_ns - clamp_t(s64, gap_ns, 1, elapsed_ns - 1);
}

/* perf_event_read_local() is not exported, and perf_event_read_value() sleeps. */
static __always_inline void counter_read(struct pmucnt_counter *counter)
{
	struct perf_event *const perf = counter->live;

	if (likely(is_on_pmu(perf))) {
		counter->new_raw = pmucnt_arch_read(perf);
	} else {
		counter->new_raw = local64_read(&perf->count);
		counter->steady = false;
	}
}

static noinline void account_unsteady(struct pmucnt_counter *counter, u64 elapsed_ns)
{
	struct pmucnt_rec_value *const value = &counter->value;
	const bool counting = is_on_pmu(counter->live);
	const u64 running_ns = time_counted(counter, counting, elapsed_ns);

	/* A count with no running time to go with it is left out. */
	if (running_ns || counter->counting)
		value->count += counter->new_raw - counter->raw;
	value->running_ns += running_ns;
	value->state = counting ? PMUCNT_CTR_STATE_OK : PMUCNT_CTR_STATE_STARVED;

	counter->counting = counting;
	counter->steady = counting && counter->live->attr.pinned;
	if (!counting)
		WRITE_ONCE(pmucnt_starved, true);
}

static __always_inline void counter_account(struct pmucnt_counter *counter, u64 elapsed_ns)
{
	if (likely(counter->steady)) {
		counter->value.count += counter->new_raw - counter->raw;
		counter->value.running_ns += elapsed_ns;
	} else {
		account_unsteady(counter, elapsed_ns);
	}
	counter->raw = counter->new_raw;
}

/*
 * Reads the counters, and returns when. Even with interrupts off, a hypervisor or the firmware can
 * stop us between the clock and a counter, which would move counts into the wrong interval. A second
 * look at the clock shows that. What is usual varies widely, since a read may trap to the host.
 */
static __always_inline u64 read_counters(struct pmucnt_cpu *pc)
{
	const u64 limit_ns = 2 * pc->read_ns + READ_SLACK_NS;
	u64 start_ns, end_ns = ktime_get_boottime_ns();
	unsigned int tries = READ_TRIES;
	struct pmucnt_counter *counter;

	do {
		start_ns = end_ns;
		list_for_each_entry(counter, &pc->counters, node) {
			if (counter->live)
				counter_read(counter);
		}
		end_ns = ktime_get_boottime_ns();
	} while (unlikely(end_ns - start_ns > limit_ns) && --tries);

	pc->read_ns = end_ns - start_ns;
	return start_ns;
}

/* @fresh, if any, has just been attached: this sample is where its counting starts. */
static __always_inline void sample_locked(struct pmucnt_cpu *pc, struct pmucnt_counter *fresh)
{
	const u64 now = read_counters(pc);
	struct pmucnt_counter *counter;

	list_for_each_entry(counter, &pc->counters, node) {
		if (counter->live)
			counter_account(counter, counter == fresh ? 0 : now - pc->time_ns);
	}
	WRITE_ONCE(pc->time_ns, now);
	pc->nr_samples++;
}

/* Samples this CPU. Interrupts must be off, as they are in a cross-call. */
void pmucnt_cpu_sample(void *unused)
{
	struct pmucnt_cpu *const pc = this_cpu_ptr(&pmucnt_cpus);

	raw_spin_lock(&pc->lock);
	/* This also keeps the idle probe away from the clock while timekeeping is suspended. */
	if (likely(pc->nr_live))
		sample_locked(pc, NULL);
	raw_spin_unlock(&pc->lock);
}

static void detach_locked(struct pmucnt_cpu *pc, struct pmucnt_counter *counter)
{
	if (!counter->live)
		return;

	counter->live = NULL;
	counter->counting = false;
	counter->steady = false;
	if (!--pc->nr_live)
		cpumask_clear_cpu(smp_processor_id(), &pmucnt_live_cpus);
}

void pmucnt_cpu_set_online(unsigned int cpu)
{
	struct pmucnt_cpu *const pc = per_cpu_ptr(&pmucnt_cpus, cpu);

	raw_spin_lock_irq(&pc->lock);
	WRITE_ONCE(pc->epoch, pc->epoch | 1);
	raw_spin_unlock_irq(&pc->lock);
}

/* Takes this CPU's last sample before perf kills its events. The worker releases them later. */
void pmucnt_cpu_set_offline(void)
{
	struct pmucnt_cpu *const pc = this_cpu_ptr(&pmucnt_cpus);
	struct pmucnt_counter *counter;

	raw_spin_lock_irq(&pc->lock);
	sample_locked(pc, NULL);
	list_for_each_entry(counter, &pc->counters, node) {
		detach_locked(pc, counter);
		counter->value.state = PMUCNT_CTR_STATE_OFFLINE;
	}
	WRITE_ONCE(pc->epoch, (pc->epoch | 1) + 1);
	raw_spin_unlock_irq(&pc->lock);
}

void pmucnt_counter_add(struct pmucnt_counter *counter, unsigned int cpu)
{
	struct pmucnt_cpu *const pc = per_cpu_ptr(&pmucnt_cpus, cpu);

	counter->value.state = PMUCNT_CTR_STATE_EXCLUDED;
	counter->coarse = counter->value;

	raw_spin_lock_irq(&pc->lock);
	list_add_tail(&counter->node, &pc->counters);
	raw_spin_unlock_irq(&pc->lock);
}

void pmucnt_counter_remove(struct pmucnt_counter *counter, unsigned int cpu)
{
	struct pmucnt_cpu *const pc = per_cpu_ptr(&pmucnt_cpus, cpu);

	raw_spin_lock_irq(&pc->lock);
	list_del(&counter->node);
	raw_spin_unlock_irq(&pc->lock);
}

static void attach_here(void *arg)
{
	struct pmucnt_cpu *const pc = this_cpu_ptr(&pmucnt_cpus);
	struct pmucnt_counter *const counter = arg;

	raw_spin_lock(&pc->lock);
	if (counter->epoch == pc->epoch) {
		if (!pc->nr_live++)
			cpumask_set_cpu(smp_processor_id(), &pmucnt_live_cpus);
		counter->live = counter->perf;
		sample_locked(pc, counter);
	}
	raw_spin_unlock(&pc->lock);
}

/*
 * Lets samples read @counter's perf event, and takes one. Does nothing if the CPU has gone offline
 * since the event was created, even if it is back: the worker is then due to run again.
 */
void pmucnt_counter_attach(struct pmucnt_counter *counter, unsigned int cpu)
{
	smp_call_function_single(cpu, attach_here, counter, true);
}

static void detach_here(void *arg)
{
	struct pmucnt_cpu *const pc = this_cpu_ptr(&pmucnt_cpus);
	struct pmucnt_counter *const counter = arg;

	raw_spin_lock(&pc->lock);
	if (counter->live) {
		sample_locked(pc, NULL);
		detach_locked(pc, counter);
	}
	raw_spin_unlock(&pc->lock);
}

/*
 * Takes a last sample, after which the perf event may be released. The call fails only if the CPU
 * is offline, and then pmucnt_cpu_set_offline() has done the same.
 */
void pmucnt_counter_detach(struct pmucnt_counter *counter, unsigned int cpu)
{
	smp_call_function_single(cpu, detach_here, counter, true);
}

/* Says why @counter has no perf event, unless the CPU has come or gone since @epoch. */
void pmucnt_counter_set_reason(struct pmucnt_counter *counter, unsigned int cpu, unsigned int epoch,
			       enum pmucnt_ctr_state state)
{
	struct pmucnt_cpu *const pc = per_cpu_ptr(&pmucnt_cpus, cpu);

	raw_spin_lock_irq(&pc->lock);
	if (pc->epoch == epoch)
		counter->value.state = state;
	raw_spin_unlock_irq(&pc->lock);
}
