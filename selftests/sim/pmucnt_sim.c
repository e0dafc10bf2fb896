// SPDX-License-Identifier: GPL-2.0-only
/*
 * A simulated core PMU, for tests only. Its counters advance at known rates with the monotonic
 * clock. Documentation/simulated-pmu.md has the rates and the parameters.
 */
#include <linux/delay.h>
#include <linux/device.h>
#include <linux/hrtimer.h>
#include <linux/math64.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/suspend.h>

#define SIM_MAX_RATES 64
#define SIM_FULL_WIDTH 64
#define SIM_MIN_WIDTH 32
#define SIM_RAW_MASK 0xffff
#define SIM_RAW_CYCLES 0x3c
#define SIM_RAW_INSTRUCTIONS 0xc0
#define SIM_OVERFLOW_NS (50 * NSEC_PER_MSEC)
#define SIM_STALL_MS 5
#define SIM_SUSPEND_JUMP BIT_ULL(40)

enum sim_nonsense {
	SIM_SANE,
	SIM_STUCK,
	SIM_INFLATED,
};

enum sim_hold {
	SIM_HOLD_NOTHING,
	SIM_HOLD_CREATION,
	SIM_HOLD_SUSPEND,
	SIM_HOLD_RELEASE,
};

struct sim_pmu {
	struct pmu pmu;
	struct cpumask cpus;
};

static unsigned int cycles[SIM_MAX_RATES] = { 1000, 2000, 3000, 4000 };
static unsigned int nr_cycles = 4;
module_param_array(cycles, uint, &nr_cycles, 0444);
MODULE_PARM_DESC(cycles, "Cycles a microsecond on each CPU; the list repeats");

static unsigned int instructions[SIM_MAX_RATES] = { 500, 2000, 4500, 8000 };
static unsigned int nr_instructions = 4;
module_param_array(instructions, uint, &nr_instructions, 0444);
MODULE_PARM_DESC(instructions, "Instructions a microsecond on each CPU; the list repeats");

static unsigned int counters = 8;
module_param(counters, uint, 0644);
MODULE_PARM_DESC(counters, "Counters on each CPU");

static bool hybrid;
module_param(hybrid, bool, 0444);
MODULE_PARM_DESC(hybrid, "Make the lower half of the CPUs cpu_core and the rest cpu_atom");

static bool cycles_only;
module_param(cycles_only, bool, 0444);
MODULE_PARM_DESC(cycles_only, "Refuse every event but cycles");

static bool no_guests;
module_param(no_guests, bool, 0444);
MODULE_PARM_DESC(no_guests, "Refuse events that do not exclude guests");

static unsigned int width = SIM_FULL_WIDTH;
module_param(width, uint, 0444);
MODULE_PARM_DESC(width, "Bits in a counter, from 32 to 64");

static unsigned int nonsense;
module_param(nonsense, uint, 0444);
MODULE_PARM_DESC(nonsense, "1: counters never move; 2: instructions are 1000 times too many");

static unsigned int stall;
module_param(stall, uint, 0644);
MODULE_PARM_DESC(stall, "Every Nth read on a CPU is held up for 5 ms, as by a busy host");

static unsigned int fail_errno = ENOMEM;
module_param(fail_errno, uint, 0644);
MODULE_PARM_DESC(fail_errno, "The error that fail_nth gives");

static int sim_atomic_set(const char *text, const struct kernel_param *kp)
{
	int value, err = kstrtoint(text, 0, &value);

	if (!err)
		atomic_set(kp->arg, value);
	return err;
}

static int sim_atomic_get(char *buf, const struct kernel_param *kp)
{
	return sprintf(buf, "%d\n", atomic_read(kp->arg));
}

static const struct kernel_param_ops sim_atomic_ops = {
	.set = sim_atomic_set,
	.get = sim_atomic_get,
};

static atomic_t fail_nth;
module_param_cb(fail_nth, &sim_atomic_ops, &fail_nth, 0644);
MODULE_PARM_DESC(fail_nth, "Fail the Nth creation from now; counts down to 0");

static atomic_t in_use;
module_param_cb(in_use, &sim_atomic_ops, &in_use, 0444);
MODULE_PARM_DESC(in_use, "Counters that hold an event, on all CPUs together");

static atomic_t events;
module_param_cb(events, &sim_atomic_ops, &events, 0444);
MODULE_PARM_DESC(events, "Events that exist, with or without a counter");

static unsigned int hold;
module_param(hold, uint, 0644);
MODULE_PARM_DESC(hold, "What waits: 1, creating any event but cycles; 2, a suspend; 3, a release");

static unsigned int hold_config;
module_param(hold_config, uint, 0644);
MODULE_PARM_DESC(hold_config, "With hold=1, only events whose config is at least this wait");

static atomic_t held;
module_param_cb(held, &sim_atomic_ops, &held, 0444);
MODULE_PARM_DESC(held, "Tasks that wait for hold to change");

static struct sim_pmu sim_pmus[2];
static atomic64_t sim_jump;

/* Only their own CPU touches these, with interrupts off. */
static DEFINE_PER_CPU(unsigned int, sim_used);
static DEFINE_PER_CPU(unsigned int, sim_reads);

static void sim_wait_while_held(enum sim_hold what)
{
	if (READ_ONCE(hold) != what)
		return;
	atomic_inc(&held);
	while (READ_ONCE(hold) == what)
		msleep(20);
	atomic_dec(&held);
}

static bool sim_covers(struct pmu *pmu, int cpu)
{
	return cpumask_test_cpu(cpu, &container_of(pmu, struct sim_pmu, pmu)->cpus);
}

static u32 sim_scale(int cpu)
{
	return cpu % 4 + 1;
}

static u32 sim_generic_rate(u64 config, int cpu)
{
	static const u32 base[PERF_COUNT_HW_MAX] = {
		[PERF_COUNT_HW_CACHE_REFERENCES] = 40,	   [PERF_COUNT_HW_CACHE_MISSES] = 4,
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 100, [PERF_COUNT_HW_BRANCH_MISSES] = 2,
		[PERF_COUNT_HW_BUS_CYCLES] = 25,	   [PERF_COUNT_HW_REF_CPU_CYCLES] = 800,
	};

	if (config == PERF_COUNT_HW_CPU_CYCLES)
		return cycles[cpu % nr_cycles];
	if (cycles_only || config >= PERF_COUNT_HW_MAX)
		return 0;
	if (config == PERF_COUNT_HW_INSTRUCTIONS)
		return instructions[cpu % nr_instructions] * (nonsense == SIM_INFLATED ? 1000 : 1);
	return base[config] * sim_scale(cpu);
}

static u32 sim_cache_rate(u64 config, int cpu)
{
	const u64 cache = config & 0xff, op = (config >> 8) & 0xff, result = config >> 16;

	if (cycles_only || cache >= PERF_COUNT_HW_CACHE_NODE || op >= PERF_COUNT_HW_CACHE_OP_MAX ||
	    result >= PERF_COUNT_HW_CACHE_RESULT_MAX)
		return 0;
	return (result == PERF_COUNT_HW_CACHE_RESULT_MISS ? 5 : 50) * sim_scale(cpu);
}

static u32 sim_raw_rate(u64 config, int cpu)
{
	const u32 code = config & SIM_RAW_MASK;

	if (code == SIM_RAW_CYCLES)
		return sim_generic_rate(PERF_COUNT_HW_CPU_CYCLES, cpu);
	if (code == SIM_RAW_INSTRUCTIONS)
		return sim_generic_rate(PERF_COUNT_HW_INSTRUCTIONS, cpu);
	return cycles_only ? 0 : code * sim_scale(cpu);
}

/* Counts a microsecond in both modes together, or 0 if there is no such event. */
static u32 sim_rate(const struct perf_event *event, int cpu)
{
	const struct perf_event_attr *attr = &event->attr;

	/* The upper half of a generic event names the PMU. */
	if (attr->type == PERF_TYPE_HARDWARE)
		return sim_generic_rate(lower_32_bits(attr->config), cpu);
	if (attr->type == PERF_TYPE_HW_CACHE)
		return sim_cache_rate(lower_32_bits(attr->config), cpu);
	return attr->type == event->pmu->type ? sim_raw_rate(attr->config, cpu) : 0;
}

/* What the register holds now. Three quarters of every event happen in user mode. */
static u64 sim_register(const struct perf_event *event)
{
	const u32 quarters = 3 * !event->attr.exclude_user + !event->attr.exclude_kernel;
	const u32 rate = sim_rate(event, smp_processor_id()) * quarters;

	if (nonsense == SIM_STUCK)
		return 0;
	return mul_u64_u32_div(ktime_get_mono_fast_ns(), rate, 4 * NSEC_PER_USEC) +
	       atomic64_read(&sim_jump);
}

static void sim_update(struct perf_event *event)
{
	const u64 now = sim_register(event);
	const u64 before = local64_xchg(&event->hw.prev_count, now);

	local64_add((now - before) & GENMASK_ULL(width - 1, 0), &event->count);
}

/* Stands for the overflow interrupt, which folds a narrow counter before it laps. */
static enum hrtimer_restart sim_overflow(struct hrtimer *timer)
{
	sim_update(container_of(timer, struct perf_event, hw.hrtimer));
	hrtimer_forward_now(timer, SIM_OVERFLOW_NS);
	return HRTIMER_RESTART;
}

static void sim_read(struct perf_event *event)
{
	const unsigned int period = READ_ONCE(stall);

	/* Real drivers silently return another event's count here. */
	if (WARN_ON_ONCE(!irqs_disabled() || event->oncpu != smp_processor_id()))
		return;
	if (period && !(__this_cpu_inc_return(sim_reads) % period))
		mdelay(SIM_STALL_MS);
	if (!(event->hw.state & PERF_HES_STOPPED))
		sim_update(event);
}

static void sim_start(struct perf_event *event, int flags)
{
	event->hw.state = 0;
	local64_set(&event->hw.prev_count, sim_register(event));
	if (width < SIM_FULL_WIDTH)
		hrtimer_start(&event->hw.hrtimer, SIM_OVERFLOW_NS, HRTIMER_MODE_REL_PINNED_HARD);
}

static void sim_stop(struct perf_event *event, int flags)
{
	if (event->hw.state & PERF_HES_STOPPED)
		return;
	hrtimer_cancel(&event->hw.hrtimer);
	sim_update(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int sim_add(struct perf_event *event, int flags)
{
	if (!sim_covers(event->pmu, smp_processor_id()))
		return -ENOENT;
	if (__this_cpu_read(sim_used) >= READ_ONCE(counters))
		return -EAGAIN;
	__this_cpu_inc(sim_used);
	atomic_inc(&in_use);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		sim_start(event, flags);
	return 0;
}

static void sim_del(struct perf_event *event, int flags)
{
	sim_stop(event, PERF_EF_UPDATE);
	__this_cpu_dec(sim_used);
	atomic_dec(&in_use);
}

static void sim_destroy(struct perf_event *event)
{
	sim_wait_while_held(SIM_HOLD_RELEASE);
	atomic_dec(&events);
}

static int sim_event_init(struct perf_event *event)
{
	if (event->cpu >= 0 && !sim_covers(event->pmu, event->cpu))
		return -ENOENT;
	if (!sim_rate(event, max(event->cpu, 0)))
		return -ENOENT;
	if (is_sampling_event(event) || (no_guests && !event->attr.exclude_guest))
		return -EOPNOTSUPP;
	if (event->attr.config != PERF_COUNT_HW_CPU_CYCLES &&
	    event->attr.config >= READ_ONCE(hold_config))
		sim_wait_while_held(SIM_HOLD_CREATION);
	if (atomic_dec_if_positive(&fail_nth) == 0)
		return -(int)clamp(READ_ONCE(fail_errno), 1U, (unsigned int)MAX_ERRNO);

#ifdef HAVE_HRTIMER_SETUP
	hrtimer_setup(&event->hw.hrtimer, sim_overflow, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
#else
	hrtimer_init(&event->hw.hrtimer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	event->hw.hrtimer.function = sim_overflow;
#endif
	event->destroy = sim_destroy;
	atomic_inc(&events);
	return 0;
}

/* A task's event for one core type waits while the task runs on the other. */
#ifndef HAVE_FILTER_MATCH
static bool sim_filter(struct pmu *pmu, int cpu)
{
	return !sim_covers(pmu, cpu);
}

#define SIM_FILTER .filter = sim_filter
#else
static int sim_filter_match(struct perf_event *event)
{
	return sim_covers(event->pmu, smp_processor_id());
}

#define SIM_FILTER .filter_match = sim_filter_match
#endif

PMU_FORMAT_ATTR(event, "config:0-7");
PMU_FORMAT_ATTR(umask, "config:8-15");
PMU_FORMAT_ATTR(edge, "config:18");
PMU_FORMAT_ATTR(inv, "config:23");
PMU_FORMAT_ATTR(cmask, "config:24-31");

static struct attribute *sim_format_attrs[] = {
	&format_attr_event.attr, &format_attr_umask.attr, &format_attr_edge.attr,
	&format_attr_inv.attr,	 &format_attr_cmask.attr, NULL,
};

static const struct attribute_group sim_format_group = {
	.name = "format",
	.attrs = sim_format_attrs,
};

/* clang-format off */
PMU_EVENT_ATTR_STRING(cpu-cycles, sim_attr_cycles, "event=0x3c");
PMU_EVENT_ATTR_STRING(instructions, sim_attr_instructions, "event=0xc0");
/* clang-format on */

static struct attribute *sim_event_attrs[] = {
	&sim_attr_cycles.attr.attr,
	&sim_attr_instructions.attr.attr,
	NULL,
};

static const struct attribute_group sim_event_group = {
	.name = "events",
	.attrs = sim_event_attrs,
};

static ssize_t cpus_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct sim_pmu *sim = container_of(dev_get_drvdata(dev), struct sim_pmu, pmu);

	return sysfs_emit(buf, "%*pbl\n", cpumask_pr_args(&sim->cpus));
}
static DEVICE_ATTR_RO(cpus);

static struct attribute *sim_cpus_attrs[] = {
	&dev_attr_cpus.attr,
	NULL,
};

static const struct attribute_group sim_cpus_group = {
	.attrs = sim_cpus_attrs,
};

static const struct attribute_group *sim_groups[] = { &sim_format_group, &sim_event_group, NULL };

static const struct attribute_group *sim_hybrid_groups[] = {
	&sim_format_group,
	&sim_event_group,
	&sim_cpus_group,
	NULL,
};

static int sim_register_pmu(struct sim_pmu *sim, const char *name, int type)
{
	sim->pmu = (struct pmu){
		.module = THIS_MODULE,
		.task_ctx_nr = perf_hw_context,
		.attr_groups = hybrid ? sim_hybrid_groups : sim_groups,
		.capabilities = PERF_PMU_CAP_NO_INTERRUPT,
		.event_init = sim_event_init,
		.add = sim_add,
		.del = sim_del,
		.start = sim_start,
		.stop = sim_stop,
		.read = sim_read,
		SIM_FILTER,
	};
#ifdef PERF_PMU_CAP_HETEROGENEOUS_CPUS
	/* Without this, the core warns about any hardware PMU after the first since boot. */
	sim->pmu.capabilities |= PERF_PMU_CAP_HETEROGENEOUS_CPUS;
#endif
#ifdef PERF_PMU_CAP_EXTENDED_HW_TYPE
	sim->pmu.capabilities |= PERF_PMU_CAP_EXTENDED_HW_TYPE;
#endif
	return perf_pmu_register(&sim->pmu, name, type);
}

/* Firmware can clobber a counter that stays enabled across a suspend. */
static int sim_pm_notify(struct notifier_block *block, unsigned long action, void *unused)
{
	if (action == PM_SUSPEND_PREPARE)
		sim_wait_while_held(SIM_HOLD_SUSPEND);
	else if (action == PM_POST_SUSPEND)
		atomic64_add(SIM_SUSPEND_JUMP, &sim_jump);
	return NOTIFY_DONE;
}

static struct notifier_block sim_pm_block = {
	.notifier_call = sim_pm_notify,
	.priority = INT_MAX,
};

/* Two drivers for the same events confuse the perf core, and a real one must not be disturbed. */
static bool __init sim_is_redundant(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.disabled = 1,
	};
	struct perf_event *const event =
		perf_event_create_kernel_counter(&attr, cpumask_first(cpu_online_mask), NULL, NULL,
						 NULL);

	if (IS_ERR(event))
		return false;
	perf_event_release_kernel(event);
	return true;
}

static int __init sim_init(void)
{
	const unsigned int first_atom = DIV_ROUND_UP(num_present_cpus(), 2);
	unsigned int cpu;
	int err;

	if (width < SIM_MIN_WIDTH || width > SIM_FULL_WIDTH || nonsense > SIM_INFLATED)
		return -EINVAL;
	if (sim_is_redundant()) {
		pr_err("pmucnt_sim: this machine has a PMU of its own\n");
		return -EBUSY;
	}
	for_each_possible_cpu(cpu)
		cpumask_set_cpu(cpu, &sim_pmus[hybrid && cpu >= first_atom].cpus);

	/* The core offers generic events to whichever PMU has the raw type. */
	err = sim_register_pmu(&sim_pmus[0], hybrid ? "cpu_core" : "cpu", PERF_TYPE_RAW);
	if (err)
		return err;
	if (hybrid) {
		err = sim_register_pmu(&sim_pmus[1], "cpu_atom", -1);
		if (err) {
			perf_pmu_unregister(&sim_pmus[0].pmu);
			return err;
		}
	}
	register_pm_notifier(&sim_pm_block);
	return 0;
}
module_init(sim_init);

static void __exit sim_exit(void)
{
	unregister_pm_notifier(&sim_pm_block);
	if (hybrid)
		perf_pmu_unregister(&sim_pmus[1].pmu);
	perf_pmu_unregister(&sim_pmus[0].pmu);
}
module_exit(sim_exit);

MODULE_DESCRIPTION("Simulated PMU for testing pmucnt");
MODULE_LICENSE("GPL");
