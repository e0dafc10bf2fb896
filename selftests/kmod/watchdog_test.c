// SPDX-License-Identifier: GPL-2.0-only
/*
 * The NMI watchdog gets a counter whenever it starts, however many events the module wants.
 * guests: intel amd intel-hybrid amd-zen4
 */
#include "fixtures.h"

/* More than any PMU has counters for. */
#define CROWD "events=branches,branch-misses,cache-misses,cache-references,r11,r12,r13,r14,r15,r16"
#define RESTARTS 20

FIXTURE(watchdog)
{
	unsigned int cpu;
	int spare; /* its free counters at the start, with the watchdog running */
};

FIXTURE_SETUP(watchdog)
{
	SKIP_UNLESS_DISRUPTIVE();
	if (!machine_has_watchdog())
		SKIP(return, "needs an NMI watchdog that uses the PMU, and is on");
	ASSERT_EQ(0, machine_reset());
	self->cpu = test_nr_cpus() - 1;
	self->spare = machine_free_counters(self->cpu);
}

FIXTURE_TEARDOWN_PARENT(watchdog)
{
	EXPECT_EQ(0, machine_reset());
	if (self->spare)
		EXPECT_EQ(0, machine_set_watchdog(true));
}

/* How many of the module's events have a counter on @cpu. */
static int nr_counting(unsigned int cpu)
{
	struct sample sample;
	int count = 0;

	if (read_once(VIA_IOCTL, WANT_DEFAULTS, &sample))
		return -1;
	for (int event = 0; event < sample.head.nr_events; event++)
		count += sample.cpus[cpu].values[event].state == PMUCNT_CTR_STATE_OK;
	return count;
}

/* A watchdog that was turned away never asks again, so its counter would now be free. */
static bool kept_its_counter(unsigned int cpu, int spare)
{
	return !machine_reset() && machine_free_counters(cpu) == spare;
}

TEST_F_TIMEOUT(watchdog, its_counter_is_only_borrowed_while_it_is_off, 120)
{
	int beside;

	ASSERT_EQ(0, test_module_load("pmucnt", CROWD));
	beside = nr_counting(self->cpu);
	ASSERT_EQ(0, machine_set_watchdog(false));
	ASSERT_TRUE(WAIT_FOR(nr_counting(self->cpu) == beside + 1));
	ASSERT_EQ(0, machine_set_watchdog(true));
	EXPECT_EQ(beside, nr_counting(self->cpu));
	EXPECT_TRUE(kept_its_counter(self->cpu, self->spare));
}

TEST_F_TIMEOUT(watchdog, it_can_start_after_the_module, 120)
{
	ASSERT_EQ(0, machine_set_watchdog(false));
	ASSERT_EQ(0, test_module_load("pmucnt", CROWD));
	ASSERT_EQ(0, machine_set_watchdog(true));
	EXPECT_TRUE(kept_its_counter(self->cpu, self->spare));
}

TEST_F_TIMEOUT(watchdog, the_pinned_events_of_others_are_reckoned_with, 120)
{
	int taken[MACHINE_MAX_COUNTERS];

	for (int i = 0; i < self->spare; i++)
		taken[i] = machine_take_counter(self->cpu, PERF_COUNT_HW_CPU_CYCLES);
	ASSERT_EQ(0, machine_set_watchdog(false));
	ASSERT_EQ(0, test_module_load("pmucnt", CROWD));
	ASSERT_EQ(0, machine_set_watchdog(true));
	for (int i = 0; i < self->spare; i++)
		close(taken[i]);
	EXPECT_TRUE(kept_its_counter(self->cpu, self->spare));
}

TEST_F_TIMEOUT(watchdog, a_borrower_is_pinned_once_there_is_room, 120)
{
	const struct pmucnt_ev_desc desc = event_desc("r11", PERF_TYPE_RAW, 0x11);
	int taken[MACHINE_MAX_COUNTERS], fd;

	for (int i = 0; i < self->spare; i++)
		taken[i] = machine_take_counter(self->cpu, PERF_COUNT_HW_CPU_CYCLES);
	ASSERT_EQ(0, machine_set_watchdog(false));
	ASSERT_EQ(0, test_module_load("pmucnt", ""));
	for (int i = 0; i < self->spare; i++)
		close(taken[i]);

	/* A lease brings a retry. After it, others find every counter but the default pair's. */
	fd = device_open();
	ASSERT_LT(0, device_lease(fd, &desc, 0));
	for (int i = 0; i <= self->spare; i++)
		taken[i] = machine_take_counter(self->cpu, PERF_COUNT_HW_CPU_CYCLES);
	EXPECT_EQ(2, nr_counting(self->cpu));
}

/* Reads bring on retries, so the restarts fall at all points of one. */
TEST_F_TIMEOUT(watchdog, it_wins_every_race_with_a_retry, 120)
{
	uint64_t random = test_seed();
	int beside;

	ASSERT_EQ(0, test_module_load("pmucnt", CROWD));
	beside = nr_counting(self->cpu);
	for (int i = 0; i < RESTARTS; i++) {
		const uint64_t end = test_now_ns() + test_random(&random) % (200 * TEST_MSEC);

		ASSERT_EQ(0, machine_set_watchdog(false));
		while (test_now_ns() < end)
			nr_counting(self->cpu);
		ASSERT_EQ(0, machine_set_watchdog(true));
		ASSERT_GE(beside, nr_counting(self->cpu));
	}
	EXPECT_TRUE(kept_its_counter(self->cpu, self->spare));
}

KMOD_TEST_MAIN
