// SPDX-License-Identifier: GPL-2.0-only
/* The cost of one snapshot of every CPU, with so many CPUs busy, this program's own among them. */
#include <pthread.h>
#include <string.h>

#include "bench.h"

#define REFRESH_NS (100 * TEST_MSEC)

static void *stay_busy(void *cpu)
{
	test_pin((uintptr_t)cpu);
	for (;;)
		test_relax();
	return NULL;
}

static void bench_fresh(const char *name, unsigned int flags)
{
	struct pmucnt_source *const source = open_device(flags);
	struct pmucnt_snapshot *const snapshot = new_snapshot();

	BENCH(name, 10, must(pmucnt_source_read(source, snapshot)));
	pmucnt_snapshot_free(snapshot);
	pmucnt_source_close(source);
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
	test_sleep_ns(10 * TEST_MSEC);

	bench_fresh("fresh", 0);
	bench_mapped();
	bench_fresh("no-wake", PMUCNT_SOURCE_NO_WAKE);

	/* Last, when the idle probe is off again. */
	plain = plain_open();
	BENCH("plain", 10, plain_read(&plain));
	free(plain.leaders);
	return 0;
}
