// SPDX-License-Identifier: GPL-2.0-only
/*
 * Regions on P-cores (CPUs 0 and 1) and E-cores (2 and 3).
 * guests: intel-hybrid intel-hybrid@6.12
 */
#include <kselftest_harness.h>

#include "rows.h"

#define LOOP 10000000LL
#define P_CORE 0
#define E_CORE 3

static int set_e_cores(bool online)
{
	return test_cpu_set_online(2, online) ?: test_cpu_set_online(3, online);
}

static void loop_on(unsigned int cpu, const char *name)
{
	if (test_pin(cpu))
		abort();
	pmucnt_region_begin(new_region(name));
	test_loop(LOOP);
	pmucnt_region_end(new_region(name));
}

/* How many times the loop a region counted, to a hundredth; or -1 unless it is ok. */
static int64_t loops(const char *name, const char *instrument)
{
	const struct pmucnt_app_row row = row_now(name, instrument);
	const int64_t count = (row.value + LOOP / 2) / LOOP;

	if (row.state != PMUCNT_APP_OK || llabs(row.value - count * LOOP) > LOOP / 100)
		return -1;
	return count;
}

/* clang-format off */
FIXTURE(hybrid) {};
/* clang-format on */

FIXTURE_SETUP(hybrid)
{
	SKIP_UNLESS_DISRUPTIVE();
}

FIXTURE_TEARDOWN_PARENT(hybrid)
{
	if (test_may_disrupt())
		EXPECT_EQ(0, set_e_cores(true));
}

TEST_F(hybrid, an_event_of_one_core_type_counts_there_alone)
{
	ASSERT_EQ(0, pmucnt_instruments_select(
			     "instructions,cpu_core/instructions/,cpu_atom/instructions/"));
	PMUCNT_BEGIN("g", "all");
	loop_on(P_CORE, "p");
	loop_on(E_CORE, "e");
	loop_on(P_CORE, "p");
	PMUCNT_END("g", "all");
	EXPECT_EQ(3, loops("all", "instructions"));
	EXPECT_EQ(2, loops("all", "cpu_core/instructions/"));
	EXPECT_EQ(1, loops("all", "cpu_atom/instructions/"));
}

TEST_F(hybrid, regions_count_with_every_e_core_offline)
{
	ASSERT_EQ(0, set_e_cores(false));
	ASSERT_EQ(0, pmucnt_instruments_select("instructions"));
	loop_on(P_CORE, "p");
	loop_on(P_CORE + 1, "p");
	EXPECT_EQ(2, loops("p", "instructions"));
}

TEST_F(hybrid, a_call_that_met_a_returning_e_core_is_marked_and_later_ones_count)
{
	ASSERT_EQ(0, set_e_cores(false));
	ASSERT_EQ(0, pmucnt_instruments_select("instructions"));
	PMUCNT_BEGIN("g", "across");
	ASSERT_EQ(0, set_e_cores(true));
	ASSERT_EQ(0, test_pin(E_CORE));
	test_loop(LOOP);
	PMUCNT_END("g", "across");
	loop_on(E_CORE, "e");
	loop_on(P_CORE, "p");

	EXPECT_EQ(PMUCNT_APP_STARVED, row_now("across", "instructions").state);
	EXPECT_EQ(1, loops("e", "instructions"));
	EXPECT_EQ(1, loops("p", "instructions"));
}

TEST_HARNESS_MAIN
