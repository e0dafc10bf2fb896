// SPDX-License-Identifier: GPL-2.0-only
/* Work for bench_meter: processes that each read every CPU at each of so many ticks. */
#include <inttypes.h>
#include <linux/pmucnt.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include "bench.h"

static uint64_t tick_ns;
static bool is_last_reader;
static struct plain_reader shared;

static void sleep_to_next_tick(void)
{
	const uint64_t ns = (test_now_ns() / tick_ns + 1) * tick_ns;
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
		.interval_ns = tick_ns,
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

	must(pmucnt_mapping_open(open_device(0), tick_ns, &mapping));
	test_sleep_ns(ticks * tick_ns);
}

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

/* The least that a tick takes: each reader wakes, and one of them interrupts every CPU. */
static void do_the_least(unsigned int ticks)
{
	const int floor = open_floor();

	while (ticks--) {
		sleep_to_next_tick();
		if (is_last_reader)
			interrupt_every_cpu(floor);
	}
}

static uint64_t nr_samples(void)
{
	struct pmucnt_ioc_cpu cpu = { .size = sizeof(cpu) };
	const int fd = open("/dev/pmucnt", O_RDONLY);
	uint64_t sum = 0;

	for (; !ioctl(fd, PMUCNT_IOC_NEXT_CPU, &cpu); cpu.cpu++)
		sum += cpu.nr_samples;
	close(fd);
	return sum;
}

/* A tick leads to several entries into idle, and each of those takes a sample. */
static void print_idle_entries(unsigned int ticks)
{
	uint64_t before;

	nap_with_probe(1);
	before = nr_samples();
	nap(ticks);
	printf("%.3f\n", (double)(nr_samples() - before) / ticks);
}

static const struct {
	const char *name;
	void (*run)(unsigned int ticks);
} kinds[] = {
	{ "plain", read_plainly },	   { "plain-shared", read_plainly },
	{ "subscribe", subscribe },	   { "map", hold_mapping },
	{ "batches", subscribe_by_tens },  { "nap", nap },
	{ "nap-no-wake", nap_with_probe }, { "floor", do_the_least },
	{ "entries", print_idle_entries },
};

int main(int argc, char **argv)
{
	size_t kind = 0;
	int status;

	if (argc != 5)
		errx(2, "usage: bench_readers KIND READERS MILLISECONDS TICKS");
	tick_ns = strtoul(argv[3], NULL, 10) * TEST_MSEC;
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
			is_last_reader = nr == 1;
			kinds[kind].run(strtoul(argv[4], NULL, 10));
			return 0;
		}
	}
	while (wait(&status) > 0) {
		if (status)
			return 1;
	}
	return 0;
}
