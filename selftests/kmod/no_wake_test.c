// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading without waking idle CPUs.
 * guests: x86_64 arm64 ppc64le debug-sim
 */
#include <glob.h>
#include <sched.h>

#include "fixtures.h"

#define QUIET_CPU 1
#define WANT_NO_WAKE WANT(.flags = PMUCNT_REQ_NO_WAKE)

/* Moves this test and the sampler's thread, either of which would keep waking the quiet CPU. */
static int work_on_first_cpu(void)
{
	int err = -ESRCH;
	cpu_set_t first;
	glob_t names;

	CPU_ZERO(&first);
	CPU_SET(0, &first);
	if (glob("/proc/[0-9]*/comm", 0, NULL, &names))
		return err;

	/* A kernel thread has no command line, which tells it from our program of the same name. */
	for (size_t i = 0; i < names.gl_pathc; i++) {
		const pid_t pid = (pid_t)strtol(names.gl_pathv[i] + strlen("/proc/"), NULL, 10);
		char path[64], text[32];

		snprintf(path, sizeof(path), "/proc/%d/cmdline", pid);
		if (test_read_file(names.gl_pathv[i], text, sizeof(text)) > 0 &&
		    !strcmp(text, "pmucnt\n") && !test_read_file(path, text, sizeof(text)))
			err = sched_setaffinity(pid, sizeof(first), &first);
	}
	globfree(&names);
	return err ?: test_pin(0);
}

/* Reads until the quiet CPU has slept from one sample to the next. */
static bool sees_it_asleep(struct reader *reader, struct sample *sample)
{
	const struct sample_cpu *cpu = &sample->cpus[QUIET_CPU];
	struct sample before;

	if (reader_next(reader, sample))
		return false;
	for (int try = 0; try < 1000; try++) {
		sample_copy(&before, sample);
		if (reader_next(reader, sample) || !sample_continues(&before, sample))
			return false;
		if (cpu->flags == PMUCNT_REC_CPU_IDLE &&
		    cpu->time_ns == before.cpus[QUIET_CPU].time_ns)
			return true;
	}
	return false;
}

/* Makes the quiet CPU go idle @count times, and returns how often its counters were read. */
static int64_t samples_over_naps(int fd, int count)
{
	const int64_t before = device_nr_samples(fd, QUIET_CPU);

	test_pin(QUIET_CPU);
	while (count--)
		test_sleep_ns(2 * TEST_MSEC);
	test_pin(0);
	return device_nr_samples(fd, QUIET_CPU) - before;
}

LOADED_FIXTURE(no_wake);
VIA_VARIANTS(no_wake);
VIA_VARIANT(no_wake, ioctl, VIA_IOCTL);
VIA_VARIANT(no_wake, stream, VIA_STREAM);
VIA_VARIANT(no_wake, map, VIA_MAP);
VIA_VARIANT(no_wake, netlink, VIA_NETLINK);

TEST_F(no_wake, idle_cpu_keeps_the_time_at_which_it_slept)
{
	struct sample sample, fresh;
	struct reader reader;

	SKIP_UNLESS_CPUS(2);
	ASSERT_EQ(0, work_on_first_cpu());
	ASSERT_EQ(0, reader_open(&reader, variant->via, WANT_NO_WAKE));
	ASSERT_TRUE(sees_it_asleep(&reader, &sample));
	EXPECT_GT(sample.head.time_ns, sample.cpus[QUIET_CPU].time_ns);

	/* Other readers still get what they ask for. */
	ASSERT_EQ(0, device_snapshot(self->fd, WANT_DEFAULTS, &fresh));
	EXPECT_EQ(0, fresh.cpus[QUIET_CPU].flags);
	EXPECT_LE(fresh.head.time_ns, fresh.cpus[QUIET_CPU].time_ns);
	EXPECT_TRUE(sample_continues(&sample, &fresh));
}

TEST_F(no_wake, busy_cpu_is_read_afresh)
{
	struct sample sample;
	struct reader reader;
	uint64_t start;

	SKIP_UNLESS_CPUS(2);
	ASSERT_EQ(0, work_on_first_cpu());
	ASSERT_EQ(0, reader_open(&reader, variant->via, WANT_NO_WAKE));
	ASSERT_TRUE(sees_it_asleep(&reader, &sample));
	ASSERT_LT(0, machine_start_busy(QUIET_CPU));
	start = test_now_ns();
	ASSERT_TRUE(WAIT_FOR(!reader_next(&reader, &sample) && sample.head.time_ns > start &&
			     !sample.cpus[QUIET_CPU].flags));
	EXPECT_LE(sample.head.time_ns, sample.cpus[QUIET_CPU].time_ns);
}

TEST_F(no_wake, cpus_publish_only_while_it_is_asked_for)
{
	const struct want want = { .flags = PMUCNT_REQ_NO_WAKE, .interval_ns = 3600 * TEST_SEC };
	struct sample sample;
	struct reader reader;

	SKIP_UNLESS_CPUS(2);
	ASSERT_TRUE(WAIT_FOR(samples_over_naps(self->fd, 10) == 0));
	ASSERT_EQ(0, reader_open(&reader, variant->via, &want));
	if (variant->via == VIA_IOCTL)
		ASSERT_EQ(0, reader_next(&reader, &sample));
	EXPECT_TRUE(WAIT_FOR(samples_over_naps(self->fd, 10) >= 5));
	reader_close(&reader);
	EXPECT_TRUE(WAIT_FOR(samples_over_naps(self->fd, 10) == 0));
}

LOADED_FIXTURE(idle);

TEST_F(idle, dump_spares_idle_cpus_only_beside_a_subscription)
{
	struct reader reader;
	struct sample sample;
	struct attrs attrs;

	SKIP_UNLESS_CPUS(2);
	ASSERT_EQ(0, work_on_first_cpu());
	ASSERT_TRUE(WAIT_FOR(samples_over_naps(self->fd, 10) == 0));
	ASSERT_EQ(0, reader_open(&reader, VIA_DUMP, WANT_NO_WAKE));
	ASSERT_EQ(0, reader_next(&reader, &sample));
	EXPECT_LE(sample.head.time_ns, sample.cpus[QUIET_CPU].time_ns);

	attrs.len = 0;
	attrs_put_want(&attrs, WANT_NO_WAKE, false);
	ASSERT_EQ(0, genl_do(&reader.genl, PMUCNT_CMD_SUBSCRIBE, &attrs));
	EXPECT_TRUE(sees_it_asleep(&reader, &sample));
}

TEST_F(idle, sleeping_cpu_is_not_stale_about_hotplug_or_new_events)
{
	const struct pmucnt_ev_desc desc = event_desc("faults", PERF_TYPE_SOFTWARE,
						      PERF_COUNT_SW_PAGE_FAULTS);
	struct want want = { .flags = PMUCNT_REQ_NO_WAKE, .nr_ids = 1 };
	struct reader reader;
	struct sample sample;

	SKIP_UNLESS_DISRUPTIVE();
	SKIP_UNLESS_CPUS(2);
	ASSERT_EQ(0, work_on_first_cpu());
	ASSERT_EQ(0, reader_open(&reader, VIA_IOCTL, WANT_NO_WAKE));
	ASSERT_TRUE(sees_it_asleep(&reader, &sample));
	want.ids[0] = device_lease(self->fd, &desc, 0);
	ASSERT_EQ(0, device_snapshot(self->fd, &want, &sample));
	EXPECT_EQ(PMUCNT_CTR_STATE_OK, sample.cpus[QUIET_CPU].values[0].state);

	ASSERT_EQ(0, test_cpu_set_online(QUIET_CPU, false));
	EXPECT_EQ(0, reader_next(&reader, &sample));
	EXPECT_EQ(PMUCNT_CTR_STATE_OFFLINE, sample.cpus[QUIET_CPU].values[CYCLES].state);
	ASSERT_EQ(0, test_cpu_set_online(QUIET_CPU, true));
	ASSERT_TRUE(WAIT_FOR(!reader_next(&reader, &sample) &&
			     sample.cpus[QUIET_CPU].values[INSTRUCTIONS].state ==
				     PMUCNT_CTR_STATE_OK));
	EXPECT_TRUE(sees_it_asleep(&reader, &sample));
}

KMOD_TEST_MAIN
