// SPDX-License-Identifier: GPL-2.0-only
#include <asm/processor.h>

#include "../arch.h"

/*
 * The generic pair is already the cheapest: on Intel the driver puts it on fixed counters where
 * they are free, and on hybrid parts an event bound to a CPU finds that CPU's PMU.
 */
bool pmucnt_arch_tune(struct perf_event_attr *attr, bool isolated)
{
	return false;
}

/* The event counts unhalted cycles, and with idle=poll a CPU never halts. */
u32 pmucnt_arch_cpu_flags(const struct perf_event_attr *attr)
{
	const u32 guests = attr->exclude_guest ? 0 : PMUCNT_CPUINFO_GUESTS;

	if (boot_option_idle_override == IDLE_POLL)
		return guests | PMUCNT_CPUINFO_IDLE_RUNS;
	return guests | PMUCNT_CPUINFO_IDLE_STOPS;
}
