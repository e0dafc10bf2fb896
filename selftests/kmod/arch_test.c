// SPDX-License-Identifier: GPL-2.0-only
/*
 * What is particular to ARM64's and POWER's drivers.
 * guests: arm64-up ppc64le
 */
#include "fixtures.h"

/* selftests/sim/pmucnt_read_test.c checks. */
static int read_with(const char *params)
{
	return test_module_load("pmucnt_read_test", params) ?:
							      test_module_unload("pmucnt_read_test");
}

BARE_FIXTURE(arch);

TEST_F(arch, a_wrap_in_the_midst_of_a_read_does_not_move_the_total)
{
	EXPECT_EQ(0, read_with("race=1"));
	EXPECT_EQ(0, read_with("race=2"));
}

#ifdef __aarch64__
TEST_F(arch, cycles_take_one_counter_when_the_cycle_counter_is_taken)
{
	int counters;

	ASSERT_LE(0, machine_take_counter(0, PERF_COUNT_HW_CPU_CYCLES));
	counters = machine_free_counters(0);
	ASSERT_EQ(0, test_module_load("pmucnt", ""));
	EXPECT_EQ(counters - 2, machine_free_counters(0));
}
#endif

KMOD_TEST_MAIN
