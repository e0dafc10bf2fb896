/* SPDX-License-Identifier: GPL-2.0-only */
/* What each architecture provides. */
#ifndef PMUCNT_ARCH_H
#define PMUCNT_ARCH_H

#include <linux/perf_event.h>
#include <linux/pmucnt.h>

/**
 * pmucnt_arch_tune() - find a better way to count a hardware event than the generic one
 * @attr: the event, changed in place
 * @isolated: whether it is for an isolated CPU
 *
 * Return: whether @attr was changed. If the PMU refuses the result, the caller tries the original.
 */
bool pmucnt_arch_tune(struct perf_event_attr *attr, bool isolated);

/**
 * pmucnt_arch_cpu_flags() - say whether cycles include guests and idle time
 * @attr: how they are counted
 *
 * Return: those of PMUCNT_CPUINFO_GUESTS, _IDLE_STOPS and _IDLE_RUNS that are known to hold.
 */
u32 pmucnt_arch_cpu_flags(const struct perf_event_attr *attr);

static inline bool pmucnt_attr_is(const struct perf_event_attr *attr, enum perf_hw_id id)
{
	return attr->type == PERF_TYPE_HARDWARE && attr->config == id;
}

#endif /* PMUCNT_ARCH_H */
