// SPDX-License-Identifier: GPL-2.0-only
/*
 * The mali instrument, on a simulated GPU.
 * guests: x86_64
 */
#include <fcntl.h>
#include <kselftest_harness.h>

#include "rows.h"

#define MIB (1 << 20)

static int open_gpu(void)
{
	return open("/dev/pmucnt_gpu", O_WRONLY);
}

/* As Panfrost has them. Its two engines share the work, at 800 MHz. */
static void report(int gpu, int busy_ns, int memory_mib)
{
	dprintf(gpu,
		"drm-engine-fragment:\t%d ns\ndrm-cycles-fragment:\t%d\n"
		"drm-maxfreq-fragment:\t799999987 Hz\ndrm-engine-capacity-fragment:\t2\n"
		"drm-engine-vertex-tiler:\t%d ns\ndrm-cycles-vertex-tiler:\t%d\n"
		"drm-total-memory:\t%d MiB\ndrm-shared-memory:\t0\ndrm-active-memory:\t1 MiB\n"
		"drm-resident-memory:\t%d KiB\ndrm-purgeable-memory:\t128 KiB\n",
		busy_ns / 10 * 9, busy_ns / 100 * 72, busy_ns / 10, busy_ns / 100 * 8, memory_mib,
		memory_mib * 512);
}

static void work(const char *region, int gpu, int busy_ns, int memory_mib)
{
	pmucnt_region_begin(new_region(region));
	report(gpu, busy_ns, memory_mib);
	pmucnt_region_end(new_region(region));
}

/* The row's value if it is ok, or else its state, negated. */
static int64_t result(const char *region, const char *instrument)
{
	const struct pmucnt_app_row row = row_now(region, instrument);

	return row.state ? -(int64_t)row.state : row.value;
}

FIXTURE(gpu)
{
	int fd;
};

FIXTURE_SETUP(gpu)
{
	ASSERT_EQ(0, test_module_load("pmucnt_gpu", ""));
	ASSERT_EQ(0, pmucnt_instruments_select("MALI_ms"));
	self->fd = open_gpu();
	ASSERT_LE(0, self->fd);
}

FIXTURE_TEARDOWN(gpu)
{
	closefrom(self->fd);
	EXPECT_EQ(0, test_module_unload("pmucnt_gpu"));
}

TEST_F(gpu, nested_regions_share_the_work)
{
	report(self->fd, 5000, 2);
	PMUCNT_BEGIN("g", "frame");
	report(self->fd, 6000, 2);
	work("draw", self->fd, 9000, 64);
	work("draw", self->fd, 10000, 8);
	work("frame", self->fd, 10500, 4);
	PMUCNT_END("g", "frame");

	EXPECT_EQ(4000, result("draw", "mali_busy"));
	EXPECT_EQ(3200, result("draw", "mali_cycles"));
	EXPECT_EQ(5500, result("frame", "mali_busy"));
	EXPECT_EQ(1500, row_now("frame", "mali_busy").self);
	EXPECT_EQ(64 * MIB, result("frame", "mali_memory"));
	EXPECT_EQ(32 * MIB, result("frame", "mali_resident"));
}

TEST_F(gpu, a_level_is_not_subtracted)
{
	struct pmucnt_app_snapshot *before, *after, *delta;

	report(self->fd, 0, 0);
	work("draw", self->fd, 1000, 8);
	before = take_snapshot(NULL);
	work("draw", self->fd, 3000, 8);
	after = take_snapshot(NULL);
	ASSERT_EQ(0, pmucnt_app_snapshot_delta(after, before, &delta));
	EXPECT_EQ(2000, row_in(delta, "draw", "mali_busy").value);
	EXPECT_EQ(8 * MIB, row_in(delta, "draw", "mali_memory").value);
	EXPECT_EQ(1U, row_in(delta, "draw", "mali_memory").count);
	pmucnt_app_snapshot_free(before);
	pmucnt_app_snapshot_free(after);
	pmucnt_app_snapshot_free(delta);
}

TEST_F(gpu, each_client_counts_once_and_from_its_open)
{
	report(self->fd, 0, 0);
	ASSERT_LE(0, dup(self->fd));
	PMUCNT_BEGIN("g", "both");
	report(self->fd, 1000, 1);
	report(open_gpu(), 200, 2);
	PMUCNT_END("g", "both");
	EXPECT_EQ(1200, result("both", "mali_busy"));
	EXPECT_EQ(3 * MIB, result("both", "mali_memory"));
}

TEST_F(gpu, a_count_that_steps_back_stays_until_it_catches_up)
{
	report(self->fd, 5000, 1);
	work("back", self->fd, 4000, 1);
	work("on", self->fd, 6000, 1);
	EXPECT_EQ(0, result("back", "mali_busy"));
	EXPECT_EQ(1000, result("on", "mali_busy"));
}

TEST_F(gpu, what_was_not_counted_is_not_zero)
{
	const int second = open_gpu();

	/* Panfrost without profiling, then a driver whose cycles are ticks of a timestamp. */
	dprintf(self->fd, "drm-total-memory:\t4096\n");
	dprintf(second, "drm-cycles-rcs:\t9\ndrm-total-cycles-rcs:\t99\ndrm-memory-vram:\t2 KiB\n");
	PMUCNT_BEGIN("g", "off");
	PMUCNT_END("g", "off");
	EXPECT_EQ(-PMUCNT_APP_UNSUPPORTED, result("off", "mali_busy"));
	EXPECT_EQ(-PMUCNT_APP_UNSUPPORTED, result("off", "mali_cycles"));
	EXPECT_EQ(4096, result("off", "mali_memory"));
	EXPECT_EQ(2048, result("off", "mali_resident"));

	work("enabled", second, 9000, 1);
	EXPECT_EQ(-PMUCNT_APP_FAILED, result("enabled", "mali_busy"));
	PMUCNT_BEGIN("g", "closed");
	close(second);
	PMUCNT_END("g", "closed");
	EXPECT_EQ(-PMUCNT_APP_FAILED, result("closed", "mali_busy"));
}

TEST_HARNESS_MAIN
