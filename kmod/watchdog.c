// SPDX-License-Identifier: GPL-2.0-only
/*
 * Leaving a counter for the NMI watchdog.
 *
 * Each time the watchdog starts it makes a pinned cycles event, which is the last in line. If that
 * finds no counter it never gets one, and nothing says so. The watchdog may start at any moment, so
 * the room is worked out here rather than tried: a trial would itself hold the counter for a while.
 */
#include "arch.h"
#include "counter.h"

/* The kernel samples for itself on a whole CPU for no other reason. Its events have no real owner. */
static bool is_watchdog(struct perf_event *perf)
{
	return is_sampling_event(perf) && IS_ERR(READ_ONCE(perf->owner));
}

/*
 * Whether the watchdog, running or not, will still have a counter once @attr is pinned. @ours is any
 * hardware event of the same CPU.
 */
bool pmucnt_watchdog_has_room(const struct perf_event *ours, const struct perf_event_attr *attr)
{
	struct perf_event_context *const ctx = ours->ctx;
	unsigned int counters, taken;
	struct perf_event *perf;

	/* The watchdog finds its PMU at boot, so never one whose driver is a module. */
	if (!IS_ENABLED(CONFIG_HARDLOCKUP_DETECTOR_PERF) || ours->pmu->module)
		return true;

	counters = pmucnt_arch_cycle_counters(ours->pmu);
	taken = pmucnt_arch_cycle_counters_taken(attr, -1);

	/* The watchdog outranks the events of tasks, and those that are not pinned. */
	raw_spin_lock_irq(&ctx->lock);
	list_for_each_entry(perf, &ctx->event_list, event_entry) {
		if (perf->pmu == ours->pmu && perf->state == PERF_EVENT_STATE_ACTIVE &&
		    perf->group_leader->attr.pinned && !is_watchdog(perf))
			taken += pmucnt_arch_cycle_counters_taken(&perf->attr, perf->hw.idx);
	}
	raw_spin_unlock_irq(&ctx->lock);

	return taken < counters;
}
