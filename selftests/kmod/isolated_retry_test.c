// SPDX-License-Identifier: GPL-2.0-only
/*
 * Starved counters on an isolated CPU, on the simulated PMU.
 * guests: isolated
 */
#include "fixtures.h"

#define WANT_NAMED WANT(.cpus = CPU_BIT(3))
#define TWO_RETRIES_NS (2500 * TEST_MSEC)

#define SKIP_UNLESS_ISOLATED()                                                 \
	do {                                                                   \
		if (test_read_number("/sys/devices/system/cpu/isolated") != 3) \
			SKIP(return, "needs isolcpus=3");                      \
	} while (0)

SIMULATED_FIXTURE(isolated);

TEST_F(isolated, is_retried_only_when_root_names_it)
{
	const struct pmucnt_ev_desc desc = event_desc("r1", PERF_TYPE_RAW, 1);
	struct sample sample;

	SKIP_UNLESS_ISOLATED();
	ASSERT_EQ(0, machine_load_simulated("counters=2", "cpus=3"));
	/* This is from before there was anything to retry, and so asks for nothing. */
	ASSERT_EQ(0, read_once(VIA_IOCTL, WANT_NAMED, &sample));
	ASSERT_LT(0, device_lease(device_open(), &desc, CPU_BIT(3)));
	ASSERT_EQ(0, test_sim_set("counters", 3));
	for (const uint64_t end = test_now_ns() + TWO_RETRIES_NS; test_now_ns() < end;)
		ASSERT_EQ(0, read_once(VIA_IOCTL, WANT_DEFAULTS, &sample));
	EXPECT_EQ(2, test_sim_get("in_use"));

	EXPECT_TRUE(WAIT_FOR(!read_once(VIA_IOCTL, WANT_NAMED, &sample) &&
			     test_sim_get("in_use") == 3));
}

TEST_F(isolated, gets_the_counters_whose_creation_failed)
{
	SKIP_UNLESS_ISOLATED();
	ASSERT_EQ(0, machine_load_simulated("fail_nth=1", "cpus=3"));
	EXPECT_TRUE(WAIT_FOR(test_sim_get("in_use") == 2));
}

KMOD_TEST_MAIN
