// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a sample holds, through every interface, and how subscriptions are scheduled.
 * guests: x86_64 arm64 ppc64le debug-sim
 */
#include <time.h>

#include "fixtures.h"

#define NR_SHARERS 100
#define SLOW_NS (3600 * TEST_SEC)

static int64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * (int64_t)TEST_SEC + now.tv_nsec;
}

static bool timer_is_armed(void)
{
	static char list[1 << 20];

	test_read_file("/proc/timer_list", list, sizeof(list));
	return strstr(list, "pmucnt_sampler");
}

LOADED_FIXTURE(every);
ALL_VARIANTS(every);

TEST_F(every, counts_on_every_cpu)
{
	struct sample before, after;
	struct reader reader;

	ASSERT_EQ(0, reader_open(&reader, variant->via, WANT_DEFAULTS));
	ASSERT_EQ(0, reader_catch_up(&reader, &before));
	ASSERT_EQ(0, reader_catch_up(&reader, &after));
	ASSERT_EQ(self->nr_cpus, after.head.nr_cpus);
	ASSERT_EQ(2, after.head.nr_events);
	EXPECT_EQ(PMUCNT_EV_ID_CYCLES, after.ids[CYCLES]);
	EXPECT_EQ(PMUCNT_EV_ID_INSTRUCTIONS, after.ids[INSTRUCTIONS]);
	EXPECT_TRUE(sample_continues(&before, &after));
	for (unsigned int i = 0; i < self->nr_cpus; i++) {
		EXPECT_GE(test_now_ns(), after.cpus[i].time_ns);
		EXPECT_EQ(0, after.cpus[i].flags);
		for (int event = CYCLES; event <= INSTRUCTIONS; event++)
			EXPECT_LT(before.cpus[i].values[event].count,
				  after.cpus[i].values[event].count);
	}
}

TEST_F(every, lies_between_two_ioctls)
{
	struct sample before, middle, after;
	struct reader reader;

	ASSERT_EQ(0, reader_open(&reader, variant->via, WANT_DEFAULTS));
	ASSERT_EQ(0, device_snapshot(self->fd, WANT_DEFAULTS, &before));
	ASSERT_EQ(0, reader_catch_up(&reader, &middle));
	ASSERT_EQ(0, device_snapshot(self->fd, WANT_DEFAULTS, &after));
	EXPECT_TRUE(sample_continues(&before, &middle));
	EXPECT_TRUE(sample_follows(&middle, &after));
}

LOADED_FIXTURE(binary);
BINARY_VARIANTS(binary);

TEST_F(binary, gives_the_chosen_cpus_and_events)
{
	const struct want want = { .cpus = CPU_BIT(1), .nr_ids = 2, .ids = { 2, 1 } };
	struct sample before, chosen, after;

	SKIP_UNLESS_CPUS(2);
	ASSERT_EQ(0, device_snapshot(self->fd, WANT_DEFAULTS, &before));
	ASSERT_EQ(0, read_once(variant->via, &want, &chosen));
	ASSERT_EQ(0, device_snapshot(self->fd, WANT_DEFAULTS, &after));
	ASSERT_EQ(1, chosen.head.nr_cpus);
	EXPECT_EQ(1, chosen.cpus[0].cpu);
	EXPECT_EQ(2, chosen.head.nr_events);
	EXPECT_EQ(PMUCNT_EV_ID_INSTRUCTIONS, chosen.ids[0]);
	EXPECT_EQ(PMUCNT_EV_ID_CYCLES, chosen.ids[1]);
	EXPECT_TRUE(sample_follows(&before, &chosen));
	EXPECT_TRUE(sample_follows(&chosen, &after));
}

TEST_F(binary, leaves_other_cpus_alone)
{
	const int64_t before = device_nr_samples(self->fd, 0);
	struct sample sample;

	SKIP_UNLESS_CPUS(2);
	ASSERT_EQ(0, read_once(variant->via, WANT(.cpus = CPU_BIT(1)), &sample));
	EXPECT_EQ(before, device_nr_samples(self->fd, 0));
}

TEST_F(binary, carries_its_instance_and_clocks)
{
	const int64_t monotonic = clock_ns(CLOCK_MONOTONIC), wall = clock_ns(CLOCK_REALTIME);
	const uint64_t start = test_now_ns();
	struct pmucnt_ioc_info info;
	struct sample sample;
	int64_t time;

	ASSERT_EQ(0, read_once(variant->via, WANT_DEFAULTS, &sample));
	ASSERT_EQ(0, device_info(self->fd, &info));
	EXPECT_EQ(info.instance, sample.head.instance);
	time = sample.head.time_ns;
	EXPECT_LE(start, time);
	EXPECT_GE(test_now_ns(), time);
	EXPECT_LE(monotonic, time + sample.head.monotonic_offset_ns);
	EXPECT_GE(clock_ns(CLOCK_MONOTONIC), time + sample.head.monotonic_offset_ns);
	EXPECT_LE(wall, time + sample.head.realtime_offset_ns);
	EXPECT_GE(clock_ns(CLOCK_REALTIME), time + sample.head.realtime_offset_ns);
}

LOADED_FIXTURE(subscription);
SUBSCRIPTION_VARIANTS(subscription);

TEST_F(subscription, is_never_sampled_before_its_deadline)
{
	const struct want want = { .interval_ns = 7 * TEST_MSEC, .phase_ns = 5 * TEST_MSEC };
	struct sample sample;
	struct reader reader;
	uint64_t tick;

	ASSERT_EQ(0, reader_open(&reader, variant->via, &want));
	ASSERT_EQ(0, reader_next(&reader, &sample));
	for (int i = 0; i < 10; i++) {
		tick = sample.head.tick;
		ASSERT_EQ(0, reader_next(&reader, &sample));
		EXPECT_LT(tick, sample.head.tick);
		/* A late sample takes the latest deadline that has passed. */
		EXPECT_EQ((sample.head.time_ns - want.phase_ns) / want.interval_ns,
			  sample.head.tick);
		EXPECT_LE(sample.head.time_ns, sample.cpus[0].time_ns);
	}
}

TEST_F(subscription, arms_a_timer_only_while_it_lasts)
{
	struct reader reader;
	int64_t samples;

	ASSERT_TRUE(WAIT_FOR(!timer_is_armed()));
	ASSERT_EQ(0, reader_open(&reader, variant->via, WANT(.interval_ns = SLOW_NS)));
	EXPECT_TRUE(WAIT_FOR(timer_is_armed()));
	reader_close(&reader);
	EXPECT_TRUE(WAIT_FOR(!timer_is_armed()));
	samples = device_nr_samples(self->fd, 0);
	test_sleep_ns(50 * TEST_MSEC);
	EXPECT_EQ(samples, device_nr_samples(self->fd, 0));
}

TEST_F(subscription, is_not_delayed_by_a_slower_one)
{
	struct reader slow, fast;
	struct sample sample;

	ASSERT_EQ(0, reader_open(&slow, variant->via, WANT(.interval_ns = SLOW_NS)));
	ASSERT_TRUE(WAIT_FOR(timer_is_armed()));
	ASSERT_EQ(0, reader_open(&fast, variant->via, WANT_DEFAULTS));
	EXPECT_EQ(0, reader_catch_up(&fast, &sample));
}

TEST_F(subscription, leaves_nothing_when_killed)
{
	struct reader reader;
	const pid_t child = fork();

	ASSERT_LE(0, child);
	if (!child) {
		if (!reader_open(&reader, variant->via, WANT_DEFAULTS))
			pause();
		_exit(1);
	}
	EXPECT_TRUE(WAIT_FOR(device_nr_subscriptions(self->fd) == 1));
	machine_stop_child(child);
	EXPECT_TRUE(WAIT_FOR(device_nr_subscriptions(self->fd) == 0));
	EXPECT_TRUE(WAIT_FOR(!timer_is_armed()));
}

LOADED_FIXTURE(sampler);

TEST_F(sampler, hundred_subscribers_share_each_sample)
{
	const struct want want = { .interval_ns = 100 * TEST_MSEC };
	static struct reader readers[NR_SHARERS];
	int64_t before[SAMPLE_MAX_CPUS];
	struct sample sample;
	uint64_t first;

	for (int i = 0; i < NR_SHARERS; i++)
		ASSERT_EQ(0, reader_open(&readers[i], VIA_STREAM + i % 3, &want));
	ASSERT_EQ(0, reader_catch_up(&readers[0], &sample));
	first = test_now_ns() / want.interval_ns;
	for (unsigned int i = 0; i < self->nr_cpus; i++)
		before[i] = device_nr_samples(self->fd, sample.cpus[i].cpu);
	for (int i = 0; i < 4; i++)
		ASSERT_EQ(0, reader_catch_up(&readers[0], &sample));
	for (unsigned int i = 0; i < self->nr_cpus; i++) {
		const int64_t taken = device_nr_samples(self->fd, sample.cpus[i].cpu) - before[i];

		EXPECT_LE(4, taken);
		EXPECT_GE(test_now_ns() / want.interval_ns - first + 1, taken);
	}
	for (int i = 0; i < NR_SHARERS; i++)
		EXPECT_EQ(0, reader_next(&readers[i], &sample));
}

static bool is_as_wanted(const struct sample *sample, const struct want *want, unsigned int nr_cpus)
{
	const bool has_busy = sample->head.values_offset > sizeof(struct pmucnt_rec_cpu);

	return sample->head.nr_cpus == (want->cpus ? 1 : nr_cpus) &&
	       (!want->cpus || CPU_BIT(sample->cpus[0].cpu) == want->cpus) &&
	       sample->head.nr_events == (want->nr_ids ?: 2) &&
	       sample->ids[0] == (want->ids[0] ?: PMUCNT_EV_ID_CYCLES) &&
	       has_busy == !!(want->flags & PMUCNT_REQ_BUSY);
}

/* Equal requests that are served in turn share a record. Each of these differs from the last. */
TEST_F(sampler, neighbours_each_get_what_they_asked_for)
{
	static const struct want wants[] = {
		{ .flags = 0 },
		{ .flags = PMUCNT_REQ_BUSY },
		{ .flags = 0 },
		{ .cpus = CPU_BIT(0) },
		{ .cpus = CPU_BIT(1) },
		{ .cpus = CPU_BIT(1), .nr_ids = 2, .ids = { 2, 1 } },
		{ .cpus = CPU_BIT(1), .nr_ids = 1, .ids = { 2 } },
	};
	static struct reader readers[2 * ARRAY_SIZE(wants)];
	struct sample sample;

	SKIP_UNLESS_CPUS(2);
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		ASSERT_EQ(0, reader_open(&readers[i], VIA_STREAM, &wants[i / 2]));
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++) {
		const uint64_t start_ns = test_now_ns();

		ASSERT_EQ(0, reader_catch_up(&readers[i], &sample));
		EXPECT_TRUE(is_as_wanted(&sample, &wants[i / 2], self->nr_cpus));
		EXPECT_LE(start_ns, sample.cpus[0].time_ns);
	}
}

TEST_F(sampler, a_shared_record_has_each_readers_own_tick)
{
	const uint64_t intervals_ns[] = { 50 * TEST_MSEC, 100 * TEST_MSEC, 200 * TEST_MSEC };
	struct reader readers[ARRAY_SIZE(intervals_ns)];
	struct sample sample;

	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		ASSERT_EQ(0, reader_open(&readers[i], i == 1 ? VIA_NETLINK : VIA_STREAM,
					 WANT(.interval_ns = intervals_ns[i])));
	for (size_t i = 0; i < 3 * ARRAY_SIZE(readers); i++) {
		const size_t which = i % ARRAY_SIZE(readers);

		ASSERT_EQ(0, reader_catch_up(&readers[which], &sample));
		EXPECT_EQ(sample.head.time_ns / intervals_ns[which], sample.head.tick);
	}
}

/* The one whose record is shared may close in the middle of a round. */
TEST_F(sampler, sharers_come_and_go)
{
	const struct want want = { .interval_ns = TEST_MSEC };
	static struct reader readers[NR_SHARERS / 4];
	struct sample sample;

	for (size_t i = 0; i < 8 * ARRAY_SIZE(readers); i++) {
		struct reader *const reader = &readers[i % ARRAY_SIZE(readers)];

		if (i >= ARRAY_SIZE(readers)) {
			ASSERT_EQ(0, reader_next(reader, &sample));
			ASSERT_TRUE(is_as_wanted(&sample, &want, self->nr_cpus));
			reader_close(reader);
		}
		ASSERT_EQ(0, reader_open(reader, VIA_STREAM, &want));
	}
}

static bool is_counted_throughout(enum via via)
{
	struct sample before, after;
	struct reader reader;

	if (reader_open(&reader, via, WANT_DEFAULTS) || reader_catch_up(&reader, &before))
		return false;
	for (int i = 0; i < 10; i++) {
		test_sleep_ns(20 * TEST_MSEC);
		if (reader_catch_up(&reader, &after) || !sample_continues(&before, &after))
			return false;
	}
	return true;
}

TEST_F(sampler, eight_readers_each_get_all_of_the_time)
{
	int status;

	for (int i = 0; i < 8; i++) {
		if (!fork())
			_exit(!is_counted_throughout(VIA_IOCTL + i % (NR_VIAS - VIA_IOCTL)));
	}
	for (int i = 0; i < 8; i++) {
		ASSERT_LT(0, wait(&status));
		EXPECT_EQ(0, status);
	}
}

KMOD_TEST_MAIN
