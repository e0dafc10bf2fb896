// SPDX-License-Identifier: GPL-2.0-only
/*
 * Regions with a missing event, no permission, no free counter, and two kinds of core.
 * guests: x86_64
 */
#include <kselftest_harness.h>

#include "rows.h"

/* Before Linux 6.2 a task holds on to the PMU that counted it, so only children use it. */
static bool passes_in_child(const char *sim_parameters, bool (*check)(void))
{
	bool passed;
	pid_t child;

	if (test_module_load("pmucnt_sim", sim_parameters))
		return false;
	child = fork();
	if (!child)
		_exit(!check());
	passed = test_child_succeeded(child);
	return !test_modules_unload() && passed;
}

static bool has_state(const char *name, enum pmucnt_app_state state)
{
	const struct pmucnt_app_row row = row_now(name, "cycles");
	const bool counted = state == PMUCNT_APP_OK || state == PMUCNT_APP_PARTIAL;

	if (row.state != state)
		fprintf(stderr, "# %s has state %d, not %d\n", name, row.state, state);
	return row.state == state && !!(row.flags & PMUCNT_APP_HAS_VALUE) == counted &&
	       row_now(name, "wall_clock_timer").state == PMUCNT_APP_OK;
}

static void call(const char *name)
{
	pmucnt_region_begin(new_region(name));
	test_loop(10000);
	pmucnt_region_end(new_region(name));
}

static bool unsupported(void)
{
	pmucnt_instruments_select("wall_clock_timer,pmu");
	call("r");
	return has_state("r", PMUCNT_APP_OK) &&
	       row_now("r", "instructions").state == PMUCNT_APP_UNSUPPORTED;
}

static bool denied(void)
{
	pmucnt_instruments_select("wall_clock_timer,cycles:k");
	if (test_become(TEST_UID, TEST_GID_OTHER))
		return false;
	call("r");
	return row_now("r", "cycles:k").state == PMUCNT_APP_DENIED &&
	       row_now("r", "wall_clock_timer").state == PMUCNT_APP_OK;
}

/* The thread gives its counters up to migrate, and finds none when it arrives. */
static bool starved(void)
{
	bool ok;

	call("sometimes");
	PMUCNT_BEGIN("g", "across");
	ok = !test_sim_set("counters", 0) && !test_pin(0) && !test_pin(1);
	call("sometimes");
	call("never");
	ok &= !test_sim_set("counters", 8);
	PMUCNT_END("g", "across");
	call("afterwards");
	return ok && has_state("sometimes", PMUCNT_APP_PARTIAL) &&
	       has_state("never", PMUCNT_APP_STARVED) && has_state("across", PMUCNT_APP_STARVED) &&
	       has_state("afterwards", PMUCNT_APP_OK);
}

static bool counts_on(unsigned int cpu, const char *name)
{
	if (test_pin(cpu))
		return false;
	call(name);
	return has_state(name, PMUCNT_APP_OK) && row_now(name, "cycles").value > 0;
}

static bool mixed_cores(void)
{
	bool ok;

	PMUCNT_BEGIN("g", "both");
	ok = counts_on(0, "big") && counts_on(test_nr_cpus() - 1, "little");
	PMUCNT_END("g", "both");
	return ok && has_state("both", PMUCNT_APP_OK) &&
	       row_now("both", "cycles").value == row_now("both", "cycles").self +
							  row_now("big", "cycles").value +
							  row_now("little", "cycles").value;
}

static bool closed_descriptors(void)
{
	int fds[8];
	bool ok;

	call("before");
	ok = has_state("before", PMUCNT_APP_OK);
	closefrom(STDERR_FILENO + 1);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = dup(STDERR_FILENO);
	pmucnt_instruments_select("wall_clock_timer");
	call("after");
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		ok &= !close(fds[i]);
	return ok;
}

TEST(a_descriptor_that_the_program_has_reused_stays_open)
{
	SKIP_UNLESS_SIMULABLE();
	EXPECT_TRUE(passes_in_child("", closed_descriptors));
}

TEST(an_unsupported_event_is_marked)
{
	SKIP_UNLESS_SIMULABLE();
	EXPECT_TRUE(passes_in_child("cycles_only=1", unsupported));
}

TEST(a_forbidden_event_is_marked)
{
	SKIP_UNLESS_SIMULABLE();
	EXPECT_TRUE(passes_in_child("", denied));
}

TEST(calls_without_a_counter_are_marked_and_counting_resumes)
{
	SKIP_UNLESS_SIMULABLE();
	EXPECT_TRUE(passes_in_child("", starved));
}

TEST(a_region_counts_on_both_kinds_of_core)
{
	SKIP_UNLESS_SIMULABLE();
	EXPECT_TRUE(passes_in_child("hybrid=1", mixed_cores));
}

TEST_HARNESS_MAIN
