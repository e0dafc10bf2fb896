// SPDX-License-Identifier: GPL-2.0-only
/*
 * Regions, instruments and traces, as far as they need no PMU.
 * guests: any intel amd
 */
#include <kselftest_harness.h>

#include "app/layout.h"
#include "util/clock.h"
#include "rows.h"

#define WALL "wall_clock_timer"

static void call(const struct pmucnt_region *region)
{
	pmucnt_region_begin(region);
	pmucnt_region_end(region);
}

/* a(b(a(b(...)))) */
static void recurse(const struct pmucnt_region *a, const struct pmucnt_region *b, int depth)
{
	pmucnt_region_begin(a);
	test_loop(1000);
	if (depth > 1)
		recurse(b, a, depth - 1);
	pmucnt_region_end(a);
}

TEST(self_counts_add_up_and_recursion_counts_once)
{
	const struct pmucnt_region *outer = new_region("outer");
	struct pmucnt_app_row o, a, b;

	pmucnt_region_begin(outer);
	recurse(new_region("a"), new_region("b"), 101);
	pmucnt_region_end(outer);
	o = row_now("outer", WALL);
	a = row_now("a", WALL);
	b = row_now("b", WALL);
	EXPECT_EQ(51U, a.count);
	EXPECT_EQ(50U, b.counted);
	EXPECT_EQ(PMUCNT_APP_OK, a.state);
	EXPECT_GT(b.self, 0);
	EXPECT_EQ(a.value, a.self + b.self);
	EXPECT_EQ(o.value, o.self + a.value);
	EXPECT_LE(b.value, a.value);
	EXPECT_TRUE(a.flags & PMUCNT_APP_HAS_OVERHEAD);
}

TEST(ending_a_region_that_is_not_open_changes_nothing)
{
	const struct pmucnt_region *a = new_region("a"), *b = new_region("b");

	EXPECT_EQ(-EINVAL, pmucnt_region_end(a));
	pmucnt_region_begin(a);
	pmucnt_region_begin(b);
	EXPECT_EQ(-EINVAL, pmucnt_region_end(new_region("c")));
	EXPECT_EQ(0, pmucnt_region_end(b));
	EXPECT_EQ(-EINVAL, pmucnt_region_end(b));
	EXPECT_EQ(0, pmucnt_region_end(a));
	EXPECT_EQ(-EINVAL, pmucnt_region_end(a));
	EXPECT_EQ(1U, row_now("b", WALL).count);
	EXPECT_EQ(row_now("a", WALL).value, row_now("a", WALL).self + row_now("b", WALL).self);
}

TEST(calls_past_the_depth_limit_stay_balanced)
{
	const struct pmucnt_region *region = new_region("r");
	const int depth = PMUCNT_REGION_DEPTH_MAX + 2;

	ASSERT_EQ(0, pmucnt_instruments_select("none"));
	for (int i = 0; i < depth; i++)
		ASSERT_EQ(i < PMUCNT_REGION_DEPTH_MAX ? 0 : -EOVERFLOW,
			  pmucnt_region_begin(region));
	for (int i = 0; i < depth; i++)
		ASSERT_EQ(i < 2 ? -EOVERFLOW : 0, pmucnt_region_end(region));
	EXPECT_EQ(-EINVAL, pmucnt_region_end(region));
	EXPECT_EQ((uint64_t)depth, row_now("r", NULL).count);
	EXPECT_EQ(0U, row_now("r", WALL).flags);
}

TEST(a_group_can_be_switched_inside_a_region)
{
	const struct pmucnt_region *region = new_region("r");

	pmucnt_region_begin(region);
	pmucnt_group_enable("g", false);
	pmucnt_region_begin(region);
	pmucnt_group_enable("g", true);
	EXPECT_EQ(0, pmucnt_region_end(region));
	EXPECT_EQ(0, pmucnt_region_end(region));
	EXPECT_EQ(1U, row_now("r", WALL).count);
}

/* Whatever this machine has, a number is there exactly if it was counted. */
TEST(uncounted_is_marked_and_time_is_kept)
{
	struct pmucnt_app_row cycles;

	call(new_region("r"));
	cycles = row_now("r", "cycles");
	EXPECT_EQ(1U, cycles.count);
	EXPECT_EQ(cycles.state == PMUCNT_APP_OK, !!(cycles.flags & PMUCNT_APP_HAS_VALUE));
	EXPECT_EQ(cycles.state == PMUCNT_APP_OK, cycles.counted == 1);
	EXPECT_EQ(PMUCNT_APP_OK, row_now("r", WALL).state);
}

TEST(cpu_time_leaves_out_sleep)
{
	ASSERT_EQ(0, pmucnt_instruments_select(" Wall_Clock_Timer_MS ,,\tcpu_time_s\r\n"));
	PMUCNT_BEGIN("g", "r");
	test_sleep_ns(200 * TEST_MSEC);
	PMUCNT_END("g", "r");
	EXPECT_GE(row_now("r", WALL).value, (int64_t)(200 * TEST_MSEC));
	EXPECT_LT(row_now("r", "cpu_time").value, row_now("r", WALL).value);
	EXPECT_EQ(PMUCNT_APP_OK, row_now("r", "cpu_time").state);
	EXPECT_EQ(0U, row_now("r", "cycles").flags);
}

TEST(selection)
{
	const struct pmucnt_region *region = new_region("r");

	EXPECT_EQ(-ENOENT, pmucnt_instruments_select("none,cpu_tme"));
	EXPECT_EQ(-EINVAL, pmucnt_instruments_select("none,pmu_ms"));
	EXPECT_EQ(-EINVAL, pmucnt_instruments_select("none,cpu_time_k"));
	EXPECT_EQ(-E2BIG, pmucnt_instruments_select("r1,r2,r3,r4,r5,r6,r7,r8,r9,ra,rb,rc,rd,re"));
	call(region);
	EXPECT_EQ(1U, row_now("r", WALL).counted);

	/* A call that is open across a change of meters is counted but not measured. */
	pmucnt_region_begin(region);
	EXPECT_EQ(0, pmucnt_instruments_select("all,cycles:uk_m,cs,task-clock_ms"));
	call(region);
	pmucnt_region_end(region);
	EXPECT_EQ(3U, row_now("r", WALL).count);
	EXPECT_EQ(2U, row_now("r", WALL).counted);
	EXPECT_EQ(PMUCNT_APP_PARTIAL, row_now("r", "cpu_time").state);
	EXPECT_EQ(3U, row_now("r", "cycles:uk").count);
	EXPECT_EQ(3U, row_now("r", "context-switches").count);
	EXPECT_EQ(PMUCNT_UNIT_TIME, row_now("r", "task-clock").unit);
}

/* A device whose clock ticks every 2.5 ns, and whose results wait for a flush. */
static struct device {
	struct pmucnt_instrument *instrument;
	const struct pmucnt_region *region;
	uint64_t clock, start;
	bool ready;
} device = { .clock = 1000000 };

static uint64_t device_begin(const struct pmucnt_region *region, void *data)
{
	((struct device *)data)->region = region;
	return device.clock;
}

static void device_end(const struct pmucnt_region *region, uint64_t cookie, void *data)
{
	if (region == ((struct device *)data)->region)
		device.start = cookie;
}

static void device_flush(void *data)
{
	if (((struct device *)data)->ready)
		pmucnt_instrument_submit(device.instrument, device.region, device.start,
					 device.clock);
	device.ready = false;
}

static int register_device(const char *name)
{
	return pmucnt_instrument_register(name,
					  OPTIONS(pmucnt_instrument_options,
						  .unit = PMUCNT_UNIT_TIME, .scale = 2.5,
						  .begin = device_begin, .end = device_end,
						  .flush = device_flush, .data = &device),
					  &device.instrument);
}

static const char *trace_text(void)
{
	static char text[4096];
	FILE *stream = fmemopen(text, sizeof(text), "w");

	if (pmucnt_trace_write(stream))
		abort();
	fclose(stream);
	return text;
}

TEST(an_instrument_with_late_results_on_its_own_clock)
{
	uint64_t before, after, start_us;

	EXPECT_EQ(-EEXIST, register_device("cycles"));
	EXPECT_EQ(-EEXIST, register_device("none"));
	EXPECT_EQ(-EINVAL, register_device("gpu_ms"));
	EXPECT_EQ(-EINVAL, register_device("a,b"));
	ASSERT_EQ(0, register_device("gpu"));
	EXPECT_EQ(-EEXIST, register_device("gpu"));
	ASSERT_EQ(0, pmucnt_instruments_select("gpu_ms,scheduler_timestamps"));
	before = clock_ns(CLOCK_MONOTONIC);
	pmucnt_instrument_sync(device.instrument, device.clock);
	after = clock_ns(CLOCK_MONOTONIC);

	device.clock += 400 * TEST_SEC;
	call(new_region("r"));
	EXPECT_EQ(PMUCNT_APP_PENDING, row_now("r", "gpu").state);
	EXPECT_FALSE(row_now("r", "gpu").flags & PMUCNT_APP_HAS_VALUE);
	device.clock += 4000;
	device.ready = true;
	EXPECT_EQ(10000, row_now("r", "gpu").value);
	EXPECT_EQ(PMUCNT_APP_OK, row_now("r", "gpu").state);
	EXPECT_EQ(-EINVAL, pmucnt_instrument_submit(device.instrument, device.region, 2, 1));

	ASSERT_TRUE(strstr(trace_text(), "\"instrument\":\"gpu\"") != NULL);
	start_us = strtoull(strstr(trace_text(), "\"ts\":") + 5, NULL, 10);
	EXPECT_GE(start_us, (before + 1000 * TEST_SEC) / 1000);
	EXPECT_LE(start_us, (after + 1000 * TEST_SEC) / 1000);
}

TEST(the_environment_wins_and_may_name_an_instrument_early)
{
	setenv("PMUCNT_INSTRUMENTS", "gpu_ms,cpu_time", 1);
	EXPECT_EQ(0, pmucnt_instruments_select("wall_clock_timer"));
	call(new_region("r"));
	EXPECT_EQ(0U, row_now("r", WALL).flags);
	EXPECT_EQ(1U, row_now("r", "cpu_time").counted);
	EXPECT_EQ(PMUCNT_APP_UNKNOWN, row_now("r", "gpu").state);
	ASSERT_EQ(0, register_device("gpu"));
	call(new_region("r"));
	device.ready = true;
	EXPECT_EQ(PMUCNT_APP_PARTIAL, row_now("r", "gpu").state);
}

TEST(other_names_of_the_counters)
{
	ASSERT_EQ(0, pmucnt_instruments_select("PMU_CYCLE_COUNTER, Pmu_Instruction_Counter_K"));
	call(new_region("r"));
	EXPECT_EQ(1U, row_now("r", "cycles").count);
	EXPECT_EQ(1U, row_now("r", "instructions").count);
}

/* The first release left these names to programs. */
TEST(a_program_keeps_its_own_instrument_of_a_later_name)
{
	setenv("PMUCNT_INSTRUMENTS", "opencl_timer,mali", 1);
	pmucnt_region_begin(new_region("open"));
	ASSERT_EQ(0, register_device("mali"));
	ASSERT_EQ(0, register_device("opencl_timer"));
	pmucnt_region_end(new_region("open"));
	call(new_region("r"));
	device.clock += 4000;
	pmucnt_instrument_submit(device.instrument, new_region("r"), 0, 4000);
	EXPECT_EQ(10000, row_now("r", "opencl_timer").value);
	EXPECT_EQ(PMUCNT_APP_PENDING, row_now("r", "mali").state);
	EXPECT_EQ(0U, row_now("r", "mali_busy").flags);
	EXPECT_EQ(0U, row_now("r", "opencl_kernel").flags);
}

TEST(workloads)
{
	const struct pmucnt_region *job = new_region("job");

	EXPECT_EQ(0, pmucnt_workload_report(job, 0, 999));
	ASSERT_EQ(0, pmucnt_instruments_select("scheduler_timer,wall_clock_timer"));
	EXPECT_EQ(0, pmucnt_workload_report(job, 100, 150));
	EXPECT_TRUE(!strstr(trace_text(), "job"));
	ASSERT_EQ(0, pmucnt_instruments_select("all"));
	EXPECT_EQ(0, pmucnt_workload_report(job, 5001, 7002));
	EXPECT_EQ(-EINVAL, pmucnt_workload_report(job, 2, 1));
	EXPECT_EQ(2051, row_now("job", "scheduler_timer").value);
	EXPECT_EQ(2U, row_now("job", "scheduler_timer").count);
	EXPECT_EQ(0U, row_now("job", WALL).flags);
	EXPECT_TRUE(strstr(trace_text(), "\"name\":\"job\",\"ts\":5.001,") != NULL);
	EXPECT_TRUE(strstr(trace_text(), "\"name\":\"job\",\"ts\":7.002,") != NULL);
}

TEST_HARNESS_MAIN
