// SPDX-License-Identifier: GPL-2.0-only
/* A region's begin and end, beside two reads of a perf group, and beside PAPI if it is installed. */
#include <dlfcn.h>
#include <string.h>
#include <time.h>

#include "bench.h"

static void bench_region(void)
{
	struct pmucnt_region *region;

	must(pmucnt_region_register("bench", "empty", &region));
	BENCH("region", 100, must(pmucnt_region_begin(region) | pmucnt_region_end(region)));
}

static void bench_reads(void)
{
	const int leader = open_pair(0, -1);

	BENCH("reads", 100, (read_pair(leader), read_pair(leader)));
}

/* A region is timed too, and the clock is the kernel's. */
static void bench_clock(void)
{
	struct timespec now;

	BENCH("clock", 100,
	      (clock_gettime(CLOCK_MONOTONIC, &now), clock_gettime(CLOCK_MONOTONIC, &now)));
}

/* Loaded at run time, so that building needs no PAPI. It prints nothing where PAPI cannot count. */
static void bench_papi(void)
{
	void *const papi = dlopen("libpapi.so.7.0", RTLD_NOW) ?: dlopen("libpapi.so", RTLD_NOW);
	int (*const begin)(const char *) = papi ? dlsym(papi, "PAPI_hl_region_begin") : NULL;
	int (*const end)(const char *) = papi ? dlsym(papi, "PAPI_hl_region_end") : NULL;

	setenv("PAPI_EVENTS", "PAPI_TOT_CYC,PAPI_TOT_INS", 1);
	if (begin && end && !begin("empty") && !end("empty"))
		BENCH("papi", 10, (begin("empty"), end("empty")));
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: bench_region region|reads|clock|papi");

	/* One a process, so that none finds the counters taken by another. */
	test_pin(0);
	if (!strcmp(argv[1], "region"))
		bench_region();
	else if (!strcmp(argv[1], "reads"))
		bench_reads();
	else if (!strcmp(argv[1], "clock"))
		bench_clock();
	else
		bench_papi();

	/* PAPI would write its report on exit. */
	fflush(stdout);
	_exit(0);
}
