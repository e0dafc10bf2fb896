// SPDX-License-Identifier: GPL-2.0-only
/*
 * CPUs going and coming, suspend, and unloading.
 * guests: x86_64 x86_64@6.12 intel amd intel-hybrid amd-zen4 arm64 ppc64le ppc64le@6.12 debug-sim
 */
#include "fixtures.h"

#define WITH_SOFTWARE_EVENT "events=context-switches"
#define NR_EVENTS 3
#define AWAY_NS (30 * TEST_MSEC)
/* No machine counts more in a nanosecond; the simulated PMU's jump is far beyond it. */
#define MAX_RATE 50

static struct reader readers[NR_VIAS];
static struct sample first[NR_VIAS], latest[NR_VIAS];

static int open_readers(void)
{
	for (enum via via = 0; via < NR_VIAS; via++) {
		int err = reader_open(&readers[via], via, WANT(.interval_ns = 20 * TEST_MSEC));

		err = err ?: reader_catch_up(&readers[via], &first[via]);
		if (err)
			return err;
		sample_copy(&latest[via], &first[via]);
	}
	return 0;
}

/* Whether every reader comes to see each event of @cpu in @state, with no total falling. */
static bool readers_see(uint32_t cpu, uint32_t state)
{
	struct sample sample;

	for (int i = 0; i < NR_VIAS * NR_EVENTS; i++) {
		const enum via via = i / NR_EVENTS;

		if (!reader_sees_state(&readers[via], cpu, i % NR_EVENTS, state, &sample) ||
		    !sample_follows(&latest[via], &sample))
			return false;
		sample_copy(&latest[via], &sample);
	}
	return true;
}

/* Whether each total of @cpu grows, with no gap, while this process sleeps and wakes there. */
static bool counts_again(uint32_t cpu)
{
	struct sample before, after;

	if (test_pin(cpu) || reader_next(&readers[VIA_IOCTL], &before))
		return false;
	test_sleep_ns(10 * TEST_MSEC);
	if (reader_next(&readers[VIA_IOCTL], &after) || test_unpin())
		return false;
	for (int event = 0; event < NR_EVENTS; event++) {
		if (after.cpus[cpu].values[event].count <= before.cpus[cpu].values[event].count ||
		    sample_gap_ns(&before.cpus[cpu], &after.cpus[cpu], event))
			return false;
	}
	return true;
}

static uint64_t gap_ns(enum via via, uint32_t cpu, int event)
{
	return sample_gap_ns(&first[via].cpus[cpu], &latest[via].cpus[cpu], event);
}

BARE_FIXTURE(machine);

TEST_F_TIMEOUT(machine, offline_cpu_says_so_and_counts_again, 120)
{
	SKIP_UNLESS_CPUS(2);
	ASSERT_EQ(0, machine_load(WITH_SOFTWARE_EVENT));
	ASSERT_EQ(0, open_readers());
	for (int round = 0; round < 2; round++) {
		ASSERT_EQ(0, test_cpu_set_online(1, false));
		ASSERT_TRUE(readers_see(1, PMUCNT_CTR_STATE_OFFLINE));
		test_sleep_ns(AWAY_NS);
		ASSERT_EQ(0, test_cpu_set_online(1, true));
		ASSERT_TRUE(readers_see(1, PMUCNT_CTR_STATE_OK));
		EXPECT_TRUE(counts_again(1));
	}
	for (enum via via = VIA_IOCTL; via < NR_VIAS; via++) {
		for (int event = 0; event < NR_EVENTS; event++) {
			EXPECT_LE(2 * AWAY_NS, gap_ns(via, 1, event));
			EXPECT_EQ(0, gap_ns(via, 0, event));
		}
	}
}

TEST_F_TIMEOUT(machine, cpu_that_was_offline_at_load_joins_in, 120)
{
	const struct pmucnt_ev_desc desc = event_desc("faults", PERF_TYPE_SOFTWARE,
						      PERF_COUNT_SW_PAGE_FAULTS);
	struct want want = { .cpus = CPU_BIT(1), .nr_ids = 1 };
	struct sample sample;
	struct reader leased;

	SKIP_UNLESS_CPUS(2);
	ASSERT_EQ(0, test_cpu_set_online(1, false));
	ASSERT_EQ(0, machine_load(WITH_SOFTWARE_EVENT));
	ASSERT_EQ(0, open_readers());
	for (enum via via = 0; via < NR_VIAS; via++) {
		ASSERT_EQ(self->nr_cpus, first[via].head.nr_cpus);
		EXPECT_EQ(PMUCNT_CTR_STATE_OFFLINE, first[via].cpus[1].values[CYCLES].state);
		EXPECT_EQ(0, first[via].cpus[1].values[CYCLES].running_ns);
	}
	want.ids[0] = device_lease(readers[VIA_IOCTL].fd, &desc, 0);
	ASSERT_EQ(0, reader_open(&leased, VIA_STREAM, &want));

	ASSERT_EQ(0, test_cpu_set_online(1, true));
	ASSERT_TRUE(readers_see(1, PMUCNT_CTR_STATE_OK));
	EXPECT_TRUE(counts_again(1));
	EXPECT_TRUE(reader_sees_state(&leased, 1, 0, PMUCNT_CTR_STATE_OK, &sample));
}

/* Whichever CPU has the sampler's timer and thread, it is among those that go. */
TEST_F_TIMEOUT(machine, subscription_outlives_each_cpu, 120)
{
	struct sample sample;
	struct reader reader;

	SKIP_UNLESS_CPUS(2);
	ASSERT_EQ(0, machine_load(""));
	ASSERT_EQ(0, reader_open(&reader, VIA_STREAM, WANT_DEFAULTS));
	for (unsigned int cpu = 1; cpu < self->nr_cpus && cpu < 4; cpu++) {
		ASSERT_EQ(0, test_cpu_set_online(cpu, false));
		EXPECT_EQ(0, reader_catch_up(&reader, &sample));
	}
	reader_close(&reader);
	EXPECT_EQ(0, test_module_unload("pmucnt"));
}

TEST_F_TIMEOUT(machine, suspend_is_a_marked_gap, 120)
{
	if (access("/sys/power/pm_test", W_OK))
		SKIP(return, "needs CONFIG_PM_DEBUG");
	ASSERT_EQ(0, machine_load(WITH_SOFTWARE_EVENT));
	ASSERT_EQ(0, open_readers());
	ASSERT_EQ(0, test_suspend());
	for (unsigned int cpu = 0; cpu < self->nr_cpus; cpu++) {
		ASSERT_TRUE(readers_see(cpu, PMUCNT_CTR_STATE_OK));
		EXPECT_TRUE(counts_again(cpu));
		for (enum via via = VIA_IOCTL; via < NR_VIAS; via++) {
			const struct sample_cpu *old = &first[via].cpus[cpu];
			const struct sample_cpu *new = &latest[via].cpus[cpu];

			for (int event = 0; event < NR_EVENTS; event++) {
				EXPECT_LT(0, gap_ns(via, cpu, event));
				EXPECT_GT(MAX_RATE, (long)sample_rate(old, new, event) / 1000);
			}
		}
	}
}

TEST_F(machine, unloading_is_refused_while_the_device_is_in_use)
{
	static const enum via pinning[] = { VIA_IOCTL, VIA_STREAM, VIA_MAP };
	struct reader reader;

	ASSERT_EQ(0, machine_load(WITH_SOFTWARE_EVENT));
	for (size_t i = 0; i < ARRAY_SIZE(pinning); i++) {
		ASSERT_EQ(0, reader_open(&reader, pinning[i], WANT_DEFAULTS));
		if (reader.map) {
			close(reader.fd);
			reader.fd = -1;
		}
		ASSERT_EQ(-EAGAIN, test_module_unload("pmucnt"));
		reader_close(&reader);
	}
	EXPECT_EQ(0, test_module_unload("pmucnt"));
	EXPECT_EQ(-ENOENT, device_open());
	EXPECT_EQ(-ENOENT, reader_open(&reader, VIA_DUMP, WANT_DEFAULTS));
	if (machine_is_simulated())
		EXPECT_EQ(0, test_sim_get("events"));
}

KMOD_TEST_MAIN
