// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who may read, and how finely.
 * guests: x86_64 arm64 ppc64le debug-sim
 */
#include <grp.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/syscall.h>

#include "fixtures.h"

#define SLOT_NS (10 * TEST_MSEC)
#define MAX_SEEN 1024

static int refusal(enum via via)
{
	return via == VIA_DUMP || via == VIA_NETLINK ? -EPERM : -EACCES;
}

static int keep_only_perfmon(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct data[2] = {};

	data[CAP_TO_INDEX(CAP_PERFMON)].effective = CAP_TO_MASK(CAP_PERFMON);
	data[CAP_TO_INDEX(CAP_PERFMON)].permitted = CAP_TO_MASK(CAP_PERFMON);
	return syscall(SYS_capset, &header, data) ? -errno : 0;
}

LOADED_FIXTURE(every);
ALL_VARIANTS(every);

TEST_F(every, refuses_other_users)
{
	struct sample sample;

	ASSERT_EQ(0, act_as(TEST_UID, TEST_GID_OTHER));
	EXPECT_EQ(refusal(variant->via), read_once(variant->via, WANT_DEFAULTS, &sample));
}

TEST_F(every, admits_the_group)
{
	struct sample sample;

	ASSERT_EQ(0, test_become(TEST_UID, TEST_GID_READER));
	ASSERT_EQ(0, read_once(variant->via, WANT_DEFAULTS, &sample));
	EXPECT_EQ(self->nr_cpus, sample.head.nr_cpus);
	EXPECT_LT(0, sample.cpus[0].values[CYCLES].count);
}

TEST_F(every, refuses_root_of_a_user_namespace)
{
	struct sample sample;

	if (unshare(CLONE_NEWUSER))
		SKIP(return, "no user namespaces: %m");
	EXPECT_EQ(refusal(variant->via), read_once(variant->via, WANT_DEFAULTS, &sample));
}

LOADED_FIXTURE(rights);

TEST_F(rights, supplementary_group_is_enough)
{
	struct sample sample;

	ASSERT_EQ(0, setgroups(1, &(gid_t){ TEST_GID_READER }));
	ASSERT_EQ(0, setgid(TEST_GID_OTHER) || setuid(TEST_UID));
	EXPECT_EQ(0, read_once(VIA_IOCTL, WANT_DEFAULTS, &sample));
	EXPECT_EQ(0, read_once(VIA_DUMP, WANT_DEFAULTS, &sample));
}

/* Debian's perf_event_paranoid would refuse this process a counter of its own. */
TEST_F(rights, cap_perfmon_is_enough_for_everything)
{
	const struct pmucnt_ev_desc desc = event_desc("cs", PERF_TYPE_SOFTWARE,
						      PERF_COUNT_SW_CONTEXT_SWITCHES);
	struct want want = { .interval_ns = TEST_MSEC, .nr_ids = 1 };
	struct sample sample;
	int64_t id;

	ASSERT_EQ(0, act_as(TEST_UID, TEST_GID_OTHER));
	ASSERT_EQ(0, keep_only_perfmon());
	id = device_lease(device_open(), &desc, 0);
	ASSERT_LT(0, id);
	want.ids[0] = id;
	for (enum via via = VIA_IOCTL; via < NR_VIAS; via++) {
		ASSERT_EQ(0, read_once(via, &want, &sample));
		EXPECT_EQ(PMUCNT_CTR_STATE_OK, sample.cpus[0].values[0].state);
	}
}

TEST_F(rights, of_a_file_are_fixed_at_open)
{
	struct pmucnt_ioc_info info;
	struct sample sample;
	int fd;

	ASSERT_EQ(0, act_as_reader());
	fd = device_open();
	ASSERT_EQ(0, act_as_root());
	ASSERT_EQ(0, device_info(fd, &info));
	EXPECT_EQ(0, info.flags);
	EXPECT_EQ(SLOT_NS, info.min_interval_ns);

	ASSERT_EQ(0, test_become(TEST_UID, TEST_GID_OTHER));
	ASSERT_EQ(0, device_info(self->fd, &info));
	EXPECT_EQ(PMUCNT_INFO_PRIVILEGED, info.flags);
	EXPECT_EQ(0, device_snapshot(self->fd, WANT_DEFAULTS, &sample));
}

static bool refuses_every_operation(struct genl *genl)
{
	struct attrs attrs;

	attrs.len = 0;
	attrs_put_u32(&attrs, PMUCNT_A_MSG_SUBSCRIPTION, 1);
	return genl_do(genl, PMUCNT_CMD_INFO_GET, NULL) == -EPERM &&
	       genl_dump(genl, PMUCNT_CMD_CPU_GET, NULL) == -EPERM &&
	       genl_dump(genl, PMUCNT_CMD_EVENT_GET, NULL) == -EPERM &&
	       genl_dump(genl, PMUCNT_CMD_SNAPSHOT_GET, NULL) == -EPERM &&
	       genl_subscribe(genl, WANT_DEFAULTS) == -EPERM &&
	       genl_do(genl, PMUCNT_CMD_UNSUBSCRIBE, &attrs) == -EPERM;
}

TEST_F(rights, of_a_socket_are_the_lesser_of_opener_and_sender)
{
	struct genl of_root, of_reader, of_other;

	ASSERT_EQ(0, genl_open(&of_root));
	ASSERT_EQ(0, act_as_reader());
	ASSERT_EQ(0, genl_open(&of_reader));
	EXPECT_EQ(-EPERM, genl_subscribe(&of_root, WANT(.interval_ns = TEST_MSEC)));
	EXPECT_EQ(0, genl_subscribe(&of_root, WANT(.interval_ns = 3600 * TEST_SEC)));

	ASSERT_EQ(0, act_as(TEST_UID, TEST_GID_OTHER));
	ASSERT_EQ(0, genl_open(&of_other));
	EXPECT_TRUE(refuses_every_operation(&of_root));

	ASSERT_EQ(0, act_as_root());
	EXPECT_TRUE(refuses_every_operation(&of_other));
	EXPECT_EQ(-EPERM, genl_subscribe(&of_reader, WANT(.interval_ns = TEST_MSEC)));
}

TEST_F(rights, other_network_namespace_has_no_family)
{
	struct genl outside, inside;
	struct sample sample;

	ASSERT_EQ(0, genl_open(&outside));
	if (unshare(CLONE_NEWNET))
		SKIP(return, "no network namespaces: %m");
	EXPECT_EQ(-ENOENT, genl_open(&inside));
	inside.family = outside.family;
	EXPECT_EQ(-ENOENT, genl_snapshot(&inside, NULL, &sample));
	EXPECT_EQ(-ENOENT, genl_subscribe(&inside, WANT_DEFAULTS));
}

TEST_F(rights, group_keeps_to_whole_slots)
{
	struct reader reader;

	ASSERT_EQ(0, act_as_reader());
	for (enum via via = VIA_STREAM; via < NR_VIAS; via++) {
		EXPECT_EQ(-ERANGE, reader_open(&reader, via, WANT(.interval_ns = TEST_USEC)));
		EXPECT_EQ(-EPERM, reader_open(&reader, via, WANT(.interval_ns = SLOT_NS / 2)));
		EXPECT_EQ(-EPERM, reader_open(&reader, via, WANT(.interval_ns = SLOT_NS + 1)));
		EXPECT_EQ(-EPERM, reader_open(&reader, via, WANT(.phase_ns = SLOT_NS / 2)));
		EXPECT_EQ(0, reader_open(&reader, via,
					 WANT(.interval_ns = 2 * SLOT_NS, .phase_ns = SLOT_NS)));
	}
}

TEST_F(rights, group_cannot_ask_for_no_wake)
{
	struct sample sample;

	ASSERT_EQ(0, act_as_reader());
	for (enum via via = VIA_IOCTL; via < NR_VIAS; via++)
		EXPECT_EQ(-EPERM, read_once(via, WANT(.flags = PMUCNT_REQ_NO_WAKE), &sample));
}

TEST_F(rights, group_neither_takes_nor_sees_leases)
{
	const struct pmucnt_ev_desc desc = event_desc("faults", PERF_TYPE_SOFTWARE,
						      PERF_COUNT_SW_PAGE_FAULTS);
	const int64_t id = device_lease(self->fd, &desc, 0);
	struct pmucnt_ioc_event event = { .size = sizeof(event), .id = 3 };
	struct sample sample;
	struct attrs attrs;
	struct genl genl;
	int fd;

	ASSERT_LT(0, id);
	ASSERT_EQ(0, act_as_reader());
	fd = device_open();
	ASSERT_EQ(0, genl_open(&genl));
	EXPECT_EQ(-EPERM, device_lease(fd, &desc, 0));
	attrs.len = 0;
	attrs_put_event(&attrs, &desc);
	EXPECT_EQ(-EPERM, genl_do(&genl, PMUCNT_CMD_SUBSCRIBE, &attrs));
	EXPECT_EQ(-ENOENT, device_ioctl(fd, PMUCNT_IOC_NEXT_EVENT, &event));
	EXPECT_EQ(2, genl_dump(&genl, PMUCNT_CMD_EVENT_GET, NULL));
	for (enum via via = VIA_IOCTL; via < NR_VIAS; via++)
		EXPECT_EQ(-ENOENT, read_once(via, WANT(.nr_ids = 1, .ids = { id }), &sample));
}

TEST_F(rights, group_does_not_see_how_often_others_read)
{
	struct sample sample;
	struct genl genl;

	ASSERT_EQ(0, read_once(VIA_IOCTL, WANT_DEFAULTS, &sample));
	ASSERT_EQ(0, act_as_reader());
	EXPECT_EQ(0, device_nr_samples(device_open(), 0));
	ASSERT_EQ(0, genl_open(&genl));
	ASSERT_LT(0, genl_dump(&genl, PMUCNT_CMD_CPU_GET, NULL));
	EXPECT_EQ(NULL, span_find(genl.reply, PMUCNT_A_CPUINFO_NR_SAMPLES));
}

struct sighting {
	uint64_t time_ns;
	uint64_t cycles;
};

/* Adds a sighting. Returns false if an earlier one is from the same slot and differs. */
static bool is_only_one_in_slot(struct sighting *seen, int count, const struct sample_cpu *cpu)
{
	seen[count] = (struct sighting){ cpu->time_ns, cpu->values[CYCLES].count };
	for (int i = 0; i < count; i++) {
		if (seen[i].time_ns / SLOT_NS == cpu->time_ns / SLOT_NS &&
		    memcmp(&seen[i], &seen[count], sizeof(*seen)))
			return false;
	}
	return true;
}

TEST_F_TIMEOUT(rights, group_sees_one_sample_a_slot_while_root_samples_faster, 120)
{
	static struct sighting seen[MAX_SEEN];
	struct reader fast, readers[NR_VIAS];
	struct sample sample;
	int count = 0;

	ASSERT_EQ(0, reader_open(&fast, VIA_MAP, WANT(.interval_ns = TEST_MSEC)));
	ASSERT_EQ(0, act_as_reader());
	for (enum via via = 0; via < NR_VIAS; via++)
		ASSERT_EQ(0, reader_open(&readers[via], via, WANT_DEFAULTS));

	for (int round = 0; round < 30; round++) {
		/* Subscriptions first, and then the fresh reads twice, to fall in the same slot. */
		for (int i = 0; i < NR_VIAS + VIA_STREAM; i++) {
			ASSERT_EQ(0, reader_next(&readers[(i + VIA_STREAM) % NR_VIAS], &sample));
			ASSERT_TRUE(is_only_one_in_slot(seen, count++, &sample.cpus[0]));
			ASSERT_EQ(0, read_once(VIA_IOCTL, WANT(.cpus = CPU_BIT(0)), &sample));
			ASSERT_TRUE(is_only_one_in_slot(seen, count++, &sample.cpus[0]));
		}
		/* A new mapping starts with a sample of its own. */
		ASSERT_EQ(0, read_once(VIA_MAP, WANT_DEFAULTS, &sample));
		ASSERT_TRUE(is_only_one_in_slot(seen, count++, &sample.cpus[0]));
	}
	EXPECT_LT(seen[0].time_ns, seen[count - 1].time_ns);
}

KMOD_TEST_MAIN
