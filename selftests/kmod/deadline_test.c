// SPDX-License-Identifier: GPL-2.0-only
/*
 * Deadlines are absolute. Under -icount the guest's time does not depend on the host's load, so
 * here no sample may be late or lost.
 * guests: arm64-icount
 */
#include "fixtures.h"

#define INTERVAL_NS (10 * TEST_MSEC)

LOADED_FIXTURE(deadline);

TEST_F_TIMEOUT(deadline, thousandth_sample_is_on_time_beside_stopped_subscribers, 120)
{
	struct reader stopped[2], readers[2];
	struct sample first[2], sample;

	for (int i = 0; i < 2; i++) {
		const enum via via = i ? VIA_NETLINK : VIA_STREAM;

		ASSERT_EQ(0, reader_open(&stopped[i], via, WANT(.ring_records = 2)));
		ASSERT_EQ(0, reader_open(&readers[i], via, WANT(.interval_ns = INTERVAL_NS)));
		ASSERT_EQ(0, reader_next(&readers[i], &first[i]));
	}
	for (uint64_t n = 1; n <= 1000; n++) {
		for (int i = 0; i < 2; i++) {
			const uint64_t due = first[i].head.time_ns + n * INTERVAL_NS;

			ASSERT_EQ(0, reader_next(&readers[i], &sample));
			ASSERT_EQ(0, sample.head.lost);
			ASSERT_EQ(first[i].head.tick + n, sample.head.tick);
			ASSERT_GT(INTERVAL_NS, llabs((int64_t)(sample.cpus[0].time_ns - due)));
		}
	}
	TH_LOG("sample 1000 came after %llu ns",
	       (unsigned long long)(sample.head.time_ns - first[1].head.time_ns));
	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, reader_catch_up(&stopped[i], &sample));
		EXPECT_LT(500, sample.head.lost);
	}
}

KMOD_TEST_MAIN
