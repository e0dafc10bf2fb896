// SPDX-License-Identifier: GPL-2.0-only
/* Work for bench_meter: processes that each read every CPU at each of so many 10 ms ticks. */
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include "bench.h"

#define TICK_NS (10 * TEST_MSEC)

static struct plain_reader shared;

static void sleep_to_next_tick(void)
{
	const uint64_t ns = (test_now_ns() / TICK_NS + 1) * TICK_NS;
	const struct timespec deadline = { ns / TEST_SEC, ns % TEST_SEC };

	clock_nanosleep(CLOCK_BOOTTIME, TIMER_ABSTIME, &deadline, NULL);
}

static void read_plainly(unsigned int ticks)
{
	if (!shared.leaders)
		shared = plain_open();
	while (ticks--) {
		sleep_to_next_tick();
		plain_read(&shared);
	}
}

static void subscribe_in_batches(unsigned int ticks, unsigned int batch)
{
	const struct pmucnt_subscription_options options = {
		.size = sizeof(options),
		.interval_ns = TICK_NS,
		.batch = batch,
	};
	struct pmucnt_snapshot *const snapshot = new_snapshot();
	struct pmucnt_subscription *subscription;

	must(pmucnt_subscription_open(open_device(0), &options, &subscription));
	while (ticks--)
		must(pmucnt_subscription_read(subscription, snapshot, -1));
	if (pmucnt_snapshot_lost(snapshot))
		errx(1, "samples were lost");
}

/* Each sample is taken as it comes, as the plain readers do. */
static void subscribe(unsigned int ticks)
{
	subscribe_in_batches(ticks, 1);
}

static void subscribe_by_tens(unsigned int ticks)
{
	subscribe_in_batches(ticks, 10);
}

static void hold_mapping(unsigned int ticks)
{
	struct pmucnt_mapping *mapping;

	must(pmucnt_mapping_open(open_device(0), TICK_NS, &mapping));
	test_sleep_ns(ticks * TICK_NS);
}

/* One entry into idle a tick, and nothing else. */
static void nap(unsigned int ticks)
{
	while (ticks--)
		sleep_to_next_tick();
}

static void nap_with_probe(unsigned int ticks)
{
	must(pmucnt_source_read(open_device(PMUCNT_SOURCE_NO_WAKE), new_snapshot()));
	nap(ticks);
}

static const struct {
	const char *name;
	void (*run)(unsigned int ticks);
} kinds[] = {
	{ "plain", read_plainly },	   { "plain-shared", read_plainly },
	{ "subscribe", subscribe },	   { "map", hold_mapping },
	{ "batches", subscribe_by_tens },  { "nap", nap },
	{ "nap-no-wake", nap_with_probe },
};

int main(int argc, char **argv)
{
	size_t kind = 0;
	int status;

	if (argc != 4)
		errx(2, "usage: bench_readers KIND READERS TICKS");
	while (strcmp(kinds[kind].name, argv[1]) != 0) {
		if (++kind == sizeof(kinds) / sizeof(*kinds))
			errx(2, "no kind %s", argv[1]);
	}

	/* Readers that inherit one set of events have no counters to compete for. */
	if (!strcmp(argv[1], "plain-shared"))
		shared = plain_open();

	for (unsigned long nr = strtoul(argv[2], NULL, 10); nr; nr--) {
		const pid_t pid = fork();

		if (pid < 0)
			err(1, "fork");
		if (!pid) {
			kinds[kind].run(strtoul(argv[3], NULL, 10));
			return 0;
		}
	}
	while (wait(&status) > 0) {
		if (status)
			return 1;
	}
	return 0;
}
