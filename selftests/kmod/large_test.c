// SPDX-License-Identifier: GPL-2.0-only
/*
 * Samples that are too large for one message. A machine with few CPUs needs many events for that.
 * guests: arm64-64 x86_64 ppc64le debug-sim
 */
#include <sys/socket.h>

#include "fixtures.h"

/* Fewer than a value takes in a message. */
#define VALUE_BYTES 32

/* Leases events until a sample fills more than a message. They need not be countable. */
static int enlarge(int fd, struct want *want)
{
	*want = (struct want){ .interval_ns = 50 * TEST_MSEC, .nr_ids = 2, .ids = { 1, 2 } };
	while (want->nr_ids < SAMPLE_MAX_EVENTS &&
	       want->nr_ids * test_nr_cpus() * VALUE_BYTES < PMUCNT_MAX_MESSAGE_SIZE) {
		struct pmucnt_ev_desc desc = event_desc("filler", PERF_TYPE_RAW, want->nr_ids);
		int64_t id;

		strcpy(desc.encodings[0].core_type, "absent");
		id = device_lease(fd, &desc, 0);
		if (id < 0)
			return id;
		want->ids[want->nr_ids++] = id;
	}
	return 0;
}

LOADED_FIXTURE(large);

TEST_F_TIMEOUT(large, sample_arrives_whole, 120)
{
	struct sample before, sample;
	struct want want;

	SKIP_UNLESS_CPUS(4);
	ASSERT_EQ(0, enlarge(self->fd, &want));
	ASSERT_EQ(0, device_snapshot(self->fd, &want, &before));
	for (enum via via = 0; via < NR_VIAS; via++) {
		ASSERT_EQ(0, read_once(via, &want, &sample));
		ASSERT_EQ(self->nr_cpus, sample.head.nr_cpus);
		EXPECT_EQ(via == VIA_TEXT ? 2 : want.nr_ids, sample.head.nr_events);
		EXPECT_TRUE(sample_follows(&before, &sample));
		for (unsigned int i = 0; i < self->nr_cpus; i++)
			EXPECT_LT(before.cpus[i].values[CYCLES].count,
				  sample.cpus[i].values[CYCLES].count);
		if (via == VIA_DUMP || via == VIA_NETLINK)
			EXPECT_LT(1, sample.nr_parts);
	}
}

TEST_F_TIMEOUT(large, announced_buffer_size_holds_a_sample, 120)
{
	struct sample sample;
	struct reader reader;
	struct genl genl;
	struct want want;
	uint64_t drained_from;
	int half;

	SKIP_UNLESS_CPUS(4);
	ASSERT_EQ(0, enlarge(self->fd, &want));
	ASSERT_EQ(0, reader_open(&reader, VIA_NETLINK, &want));
	half = (span_number(reader.genl.reply, PMUCNT_A_MSG_BUFFER_SIZE) + 1) / 2;
	ASSERT_EQ(0, genl_open(&genl));
	ASSERT_EQ(0, setsockopt(genl.fd, SOL_SOCKET, SO_RCVBUFFORCE, &half, sizeof(half)));
	ASSERT_EQ(0, genl_subscribe(&genl, &want));
	/* Nothing drains the socket while the parts are sent. */
	for (int i = 0; i < 4; i++)
		ASSERT_EQ(0, reader_catch_up(&reader, &sample));
	drained_from = sample.head.time_ns;
	ASSERT_EQ(0, genl_next_sample(&genl, &sample));
	EXPECT_EQ(self->nr_cpus, sample.head.nr_cpus);
	EXPECT_GT(drained_from, sample.head.time_ns);
}

KMOD_TEST_MAIN
