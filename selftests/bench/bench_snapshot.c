// SPDX-License-Identifier: GPL-2.0-only
/* The cost of one snapshot of every CPU, with so many CPUs busy, this program's own among them. */
#include <pthread.h>
#include <sched.h>

#include "bench.h"

#define REFRESH_NS (100 * TEST_MSEC)

static _Atomic uintptr_t nr_running = 1;

static void *stay_busy(void *cpu)
{
	test_pin((uintptr_t)cpu);
	nr_running++;
	for (;;)
		test_relax();
	return NULL;
}

/* The source stays open: closing a no-wake one waits for RCU, which is slow beside busy CPUs. */
static void bench_fresh(const char *name, unsigned int flags)
{
	struct pmucnt_source *const source = open_device(flags);
	struct pmucnt_snapshot *const snapshot = new_snapshot();

	BENCH(name, 5, must(pmucnt_source_read(source, snapshot)));
	pmucnt_snapshot_free(snapshot);
}

static void bench_mapped(void)
{
	struct pmucnt_source *const source = open_device(0);
	struct pmucnt_snapshot *const snapshot = new_snapshot();
	struct pmucnt_mapping *mapping;

	must(pmucnt_mapping_open(source, REFRESH_NS, &mapping));
	BENCH("mapped", 100, must(pmucnt_mapping_read(mapping, snapshot)));
	pmucnt_mapping_close(mapping);
	pmucnt_snapshot_free(snapshot);
	pmucnt_source_close(source);
}

int main(int argc, char **argv)
{
	const int floor = open_floor();
	struct plain_reader plain;
	uintptr_t nr_busy;
	pthread_t thread;

	if (argc != 2)
		errx(2, "usage: bench_snapshot BUSY_CPUS");

	nr_busy = strtoul(argv[1], NULL, 10);
	test_pin(0);
	for (uintptr_t cpu = 1; cpu < nr_busy; cpu++) {
		if (pthread_create(&thread, NULL, stay_busy, (void *)cpu))
			errx(1, "cannot start a thread");
	}
	while (nr_running < nr_busy)
		sched_yield();

	bench_fresh("fresh", 0);
	bench_mapped();
	plain = plain_open();
	BENCH("plain", 5, plain_read(&plain));
	free(plain.leaders);
	if (floor >= 0)
		BENCH("floor", 5, interrupt_every_cpu(floor));
	BENCH("call", 100, getppid());

	/* Last, so that the others are measured with the idle probe off. */
	bench_fresh("no-wake", PMUCNT_SOURCE_NO_WAKE);
	return 0;
}
