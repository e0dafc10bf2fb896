// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks this architecture's guard around a read, against a stand-in for the driver that meets the
 * race which an emulator cannot be made to. It loads only if the count comes out right.
 */
#include <linux/module.h>

#if defined(CONFIG_ARM64)
#include "../../kmod/arch/arm64.c"
#elif defined(CONFIG_PPC64)
#include "../../kmod/arch/powerpc.c"
#else
#include "../../kmod/arch/x86.c"
#endif

#define TRUE_COUNT 0x500000000ULL

static unsigned int race = 1;
module_param(race, uint, 0444);
MODULE_PARM_DESC(race, "The read, from 1, that meets a wrap of the counter");

static unsigned int nr_reads;

static void racing_read(struct perf_event *perf)
{
	u64 count = TRUE_COUNT;

	if (++nr_reads == race) {
#if defined(CONFIG_ARM64)
		/* The upper half of a chain is from before the wrap, and the lower from after. */
		if (perf->attr.config1 & ARMV8_CONFIG1_LONG && !event_counters_are_long())
			count -= BIT_ULL(32);
#elif defined(CONFIG_PPC_BOOK3S)
		/* The overflow's handler runs in our midst, and both of us add what was counted. */
		if (!(irq_soft_mask_return() & IRQS_PMI_DISABLED))
			count += BIT_ULL(32);
#endif
	}
	local64_set(&perf->count, count);
}

static struct pmu racing_pmu = { .read = racing_read };
static struct perf_event racing_event = { .pmu = &racing_pmu };

static int __init read_test_init(void)
{
	u64 count;

	pmucnt_arch_tune(&racing_event.attr, true);
	local_irq_disable();
	count = pmucnt_arch_read(&racing_event);
	local_irq_enable();
	return count == TRUE_COUNT ? 0 : -ERANGE;
}
module_init(read_test_init);

static void __exit read_test_exit(void)
{
}
module_exit(read_test_exit);

MODULE_DESCRIPTION("Test of how pmucnt reads a counter");
MODULE_LICENSE("GPL");
