// SPDX-License-Identifier: GPL-2.0-only
/*
 * A CPU that is stopped between the clock and a counter, as a busy host stops a guest's.
 *
 * guests: x86_64
 */
#include <math.h>

#include <kselftest_harness.h>

#include "helpers.h"
#include "made_up.h"

#define ROWS 100
/* The simulated PMU stops for 5 ms, so a row that it spoils is off by about a half. */
#define INTERVAL_NS (10 * TEST_MSEC)

/* clang-format off */
FIXTURE(stalled) {};
/* clang-format on */

FIXTURE_VARIANT(stalled)
{
	enum pmucnt_source_kind kind;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(stalled, module) { PMUCNT_SOURCE_DEVICE };
FIXTURE_VARIANT_ADD(stalled, perf) { PMUCNT_SOURCE_PERF };
/* clang-format on */

FIXTURE_SETUP(stalled)
{
	SKIP_UNLESS_SIMULABLE();
	ASSERT_EQ(0, test_module_load("pmucnt_sim", "stall=11") ?: test_module_load("pmucnt", ""));
}

FIXTURE_TEARDOWN_PARENT(stalled)
{
	if (test_may_disrupt())
		EXPECT_EQ(0, test_modules_unload());
}

static bool is_off(const struct pmucnt_row *row, unsigned int event, unsigned int per_us)
{
	return !(fabs(pmucnt_row_rate(row, event) / (per_us * 1e6) - 1) < 0.1);
}

TEST_F(stalled, no_row_is_off)
{
	struct pmucnt_source_options options = { .size = sizeof(options), .kind = variant->kind };
	struct pmucnt_snapshot *snapshots[2];
	struct pmucnt_source *source;
	struct pmucnt_cpuset *cpus;
	struct pmucnt_rows *rows;
	int nr_off = 0;

	ASSERT_EQ(0, test_pin(0));
	must(pmucnt_cpuset_parse("0", NULL, &cpus));
	options.cpus = cpus;
	must(pmucnt_source_open(&options, &source));
	must(pmucnt_snapshot_new(&snapshots[0]) ?: pmucnt_snapshot_new(&snapshots[1]));
	rows = made_up_rows(source, PMUCNT_LEVEL_MACHINE, NULL);

	must(pmucnt_source_read(source, snapshots[0]));
	for (int i = 1; i <= ROWS; i++) {
		test_sleep_ns(INTERVAL_NS);
		must(pmucnt_source_read(source, snapshots[i % 2]));
		must(pmucnt_rows_update(rows, snapshots[!(i % 2)], snapshots[i % 2]));
		nr_off += is_off(pmucnt_rows_total(rows), CYCLES, test_sim_cycles(0)) ||
			  is_off(pmucnt_rows_total(rows), INSTRUCTIONS, test_sim_instructions(0));
	}
	EXPECT_EQ(0, nr_off);
}

TEST_HARNESS_MAIN
