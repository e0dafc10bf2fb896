// SPDX-License-Identifier: GPL-2.0-only
/*
 * The limits on subscriptions, and who is charged for them.
 * guests: x86_64 arm64 ppc64le debug-sim
 */
#include <sched.h>

#include "fixtures.h"

#define SLOW_NS (3600 * TEST_SEC)

LOADED_FIXTURE(quota);

TEST_F(quota, one_user_cannot_use_up_the_subscriptions)
{
	const struct want want = { .interval_ns = SLOW_NS, .ring_records = 1 };
	struct pmucnt_ioc_subscribe arg;
	struct pmucnt_ioc_info info;
	struct reader reader;
	int fd, last = -1;

	ASSERT_EQ(0, act_as_reader());
	fd = device_open();
	ASSERT_EQ(0, device_info(fd, &info));
	for (uint32_t i = 0; i < info.max_user_subscriptions; i++) {
		last = device_subscribe(fd, PMUCNT_IOC_STREAM, &want, &arg);
		ASSERT_LE(0, last);
	}
	for (enum via via = VIA_STREAM; via < NR_VIAS; via++)
		EXPECT_EQ(-EDQUOT, reader_open(&reader, via, &want));
	EXPECT_STRNE("", reader.genl.ack);

	ASSERT_EQ(0, act_as(TEST_UID + 1, TEST_GID_READER));
	EXPECT_EQ(0, reader_open(&reader, VIA_NETLINK, &want));
	EXPECT_EQ(1, device_nr_subscriptions(device_open()));
	EXPECT_EQ(info.max_user_subscriptions + 1, device_nr_subscriptions(self->fd));

	ASSERT_EQ(0, act_as_reader());
	close(last);
	EXPECT_TRUE(WAIT_FOR(device_subscribe(fd, PMUCNT_IOC_STREAM, &want, &arg) >= 0));
}

TEST_F(quota, one_user_cannot_use_up_the_memory)
{
	struct want want = { .interval_ns = SLOW_NS };
	struct pmucnt_ioc_info info;
	struct reader small, big, more;

	ASSERT_EQ(0, device_info(self->fd, &info));
	ASSERT_EQ(0, act_as_reader());
	ASSERT_EQ(0, reader_open(&small, VIA_STREAM, &want));
	want.ring_records = info.max_user_bytes / small.reply.record_size * 6 / 10;
	ASSERT_EQ(0, reader_open(&big, VIA_STREAM, &want));
	EXPECT_EQ(-EDQUOT, reader_open(&more, VIA_STREAM, &want));

	ASSERT_EQ(0, act_as(TEST_UID + 1, TEST_GID_READER));
	EXPECT_EQ(0, reader_open(&more, VIA_STREAM, &want));
	reader_close(&more);

	ASSERT_EQ(0, act_as_reader());
	reader_close(&big);
	EXPECT_TRUE(WAIT_FOR(!reader_open(&more, VIA_STREAM, &want)));
}

/* Subscribes with more than half of the memory that one account may have. */
static int take_most(void)
{
	struct want want = { .interval_ns = SLOW_NS };
	struct pmucnt_ioc_subscribe arg;
	struct pmucnt_ioc_info info;
	int fd = device_open();

	if (device_info(fd, &info) || device_subscribe(fd, PMUCNT_IOC_STREAM, &want, &arg) < 0)
		return -EIO;
	want.ring_records = info.max_user_bytes / arg.record_size * 6 / 10;
	fd = device_subscribe(fd, PMUCNT_IOC_STREAM, &want, &arg);
	return fd < 0 ? fd : 0;
}

/* The same in a child with a user namespace of its own, which keeps what it gets. */
static int take_most_in_a_namespace(void)
{
	int ends[2], err = -EIO;

	if (pipe(ends))
		return -errno;
	if (!machine_fork()) {
		err = unshare(CLONE_NEWUSER) ? -ENOSYS : take_most();
		if (write(ends[1], &err, sizeof(err)) > 0)
			pause();
		_exit(1);
	}
	return read(ends[0], &err, sizeof(err)) > 0 ? err : -EIO;
}

TEST_F(quota, a_user_pays_for_its_namespaces)
{
	int err;

	ASSERT_EQ(0, act_as_reader());
	err = take_most_in_a_namespace();
	if (err == -ENOSYS)
		SKIP(return, "no user namespaces");
	ASSERT_EQ(0, err);
	EXPECT_EQ(-EDQUOT, take_most_in_a_namespace());
	EXPECT_EQ(-EDQUOT, take_most());
}

TEST_F(quota, containers_that_root_made_pay_for_themselves)
{
	int err;

	ASSERT_EQ(0, act_as(0, TEST_GID_READER));
	err = take_most_in_a_namespace();
	if (err == -ENOSYS)
		SKIP(return, "no user namespaces");
	ASSERT_EQ(0, err);
	EXPECT_EQ(0, take_most_in_a_namespace());
	EXPECT_EQ(0, take_most());
	EXPECT_EQ(-EDQUOT, take_most());
}

KMOD_TEST_MAIN
