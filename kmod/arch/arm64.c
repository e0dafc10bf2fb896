// SPDX-License-Identifier: GPL-2.0-only
#include <asm/cpufeature.h>
#include <asm/sysreg.h>

#include "../arch.h"

/* The driver's "long" format bit: a 64-bit counter, which raises no overflow interrupt. */
#define ARMV8_CONFIG1_LONG BIT(0)

/* ID_AA64DFR0_EL1.PMUVer; the kernel's names for it vary. */
#define PMUVER_SHIFT 8
#define PMUVER_V3P5 0x6
#define PMUVER_IMP_DEF 0xf

static bool event_counters_are_long(void)
{
	const u64 dfr0 = read_sanitised_ftr_reg(SYS_ID_AA64DFR0_EL1);
	const unsigned int version = cpuid_feature_extract_unsigned_field(dfr0, PMUVER_SHIFT);

	return version >= PMUVER_V3P5 && version != PMUVER_IMP_DEF;
}

/*
 * The cycle counter always has 64 bits. Before PMUv3p5 the driver makes any other long counter by
 * chaining two, a price worth paying only to keep interrupts off an isolated CPU.
 */
bool pmucnt_arch_tune(struct perf_event_attr *attr, bool isolated)
{
	if (!pmucnt_attr_is(attr, PERF_COUNT_HW_CPU_CYCLES) && !isolated &&
	    !event_counters_are_long())
		return false;

	attr->config1 |= ARMV8_CONFIG1_LONG;
	return true;
}

/* Whether the cycle counter runs during WFI is left to the implementation. */
u32 pmucnt_arch_cpu_flags(const struct perf_event_attr *attr)
{
	return attr->exclude_guest ? 0 : PMUCNT_CPUINFO_GUESTS;
}
