// SPDX-License-Identifier: GPL-2.0-only
/* Each CPU's totals, and the reading of its counters. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/perf_event.h>
#include <linux/sched/clock.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "compat.h"
#include "counter.h"

DEFINE_PER_CPU_ALIGNED(struct pmucnt_cpu, pmucnt_cpus);

struct cpumask pmucnt_counted_cpus __ro_after_init;

/* Each possible CPU is in one of these two. */
struct cpumask pmucnt_isolated_cpus __ro_after_init;
struct cpumask pmucnt_ordinary_cpus __ro_after_init;

/* The CPUs with a live counter. Nothing is gained by interrupting any other. */
struct cpumask pmucnt_live_cpus;

/* Set by whoever finds a starved counter, and cleared by the worker as it retries. */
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

/*
 * The event lost its counter at some point in the last @elapsed_ns. Perf noted when, but by a clock
 * that drifts from ours. So ask that clock only how long ago it was, and keep the answer inside the
 * interval, and long enough that the gap shows.
 */
static u64 time_until_evicted(const struct pmucnt_counter *counter, u64 elapsed_ns)
{
	const s64 ago_ns = local_clock() - counter->perf_origin_ns -
			   counter->live->total_time_running;

	return elapsed_ns > 1 ? elapsed_ns - clamp_t(s64, ago_ns, 1, elapsed_ns - 1) : 0;
}

/* perf_event_read_local() is not exported, and perf_event_read_value() sleeps. */
static void counter_read(struct pmucnt_counter *counter, u64 elapsed_ns)
{
	struct pmucnt_rec_value *const value = &counter->value;
	struct perf_event *const perf = counter->live;
	const bool counting = is_on_pmu(perf);
	u64 raw;

	if (likely(counting))
		perf->pmu->read(perf);
	raw = local64_read(&perf->count);

	/* What came before the first sample has no running time to go with it, and is left out. */
	if (likely(counter->counting)) {
		value->count += raw - counter->raw;
		value->running_ns += likely(counting) ? elapsed_ns :
							time_until_evicted(counter, elapsed_ns);
	} else {
		counter->perf_origin_ns = local_clock() - perf->total_time_running;
	}

	counter->raw = raw;
	counter->counting = counting;
	value->state = counting ? PMUCNT_CTR_STATE_OK : PMUCNT_CTR_STATE_STARVED;
	if (unlikely(!counting))
		WRITE_ONCE(pmucnt_starved, true);
}

static __always_inline void sample_locked(struct pmucnt_cpu *pc)
{
	const u64 now = ktime_get_boottime_ns();
	struct pmucnt_counter *counter;

	list_for_each_entry(counter, &pc->counters, node) {
		if (counter->live)
			counter_read(counter, now - pc->time_ns);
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
		sample_locked(pc);
	raw_spin_unlock(&pc->lock);
}

static void detach_locked(struct pmucnt_cpu *pc, struct pmucnt_counter *counter)
{
	if (!counter->live)
		return;

	counter->live = NULL;
	counter->counting = false;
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
	sample_locked(pc);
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
		sample_locked(pc);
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
		sample_locked(pc);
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
