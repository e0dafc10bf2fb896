// SPDX-License-Identifier: GPL-2.0-only
/* An add to a named counter, beside a thread-local increment, in each of several threads at once. */
#include <pthread.h>
#include <time.h>

#include "bench.h"

#define MAX_THREADS 16
#define ADDS 20000000

/* Makes the compiler do each add in memory, as it must in a program that does other things too. */
#define CLOBBER() __asm__ volatile("" ::: "memory")

static __thread uint64_t local __attribute__((used));
static struct pmucnt_counter *counter;

struct result {
	uint64_t local_ns;
	uint64_t named_ns;
};

/* The thread's own time, so that waiting for a CPU is not taken for the cost of an add. */
static uint64_t thread_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * TEST_SEC + now.tv_nsec;
}

static void *add_both_ways(void *arg)
{
	const struct pmucnt_counter *const handle = counter;
	struct result *const result = arg;
	uint64_t start = thread_ns();

	for (unsigned int i = 0; i < ADDS; i++) {
		local++;
		CLOBBER();
	}
	result->local_ns = thread_ns() - start;

	start = thread_ns();
	for (unsigned int i = 0; i < ADDS; i++) {
		pmucnt_counter_add(handle, 1);
		CLOBBER();
	}
	result->named_ns = thread_ns() - start;
	return NULL;
}

static void bench_threads(unsigned int nr)
{
	uint64_t local_ns[BENCH_BATCHES] = {}, named_ns[BENCH_BATCHES] = {};
	struct result results[MAX_THREADS];
	pthread_t threads[MAX_THREADS];

	for (int batch = 0; batch < BENCH_BATCHES; batch++) {
		for (unsigned int i = 0; i < nr; i++) {
			if (pthread_create(&threads[i], NULL, add_both_ways, &results[i]))
				errx(1, "cannot start a thread");
		}
		for (unsigned int i = 0; i < nr; i++) {
			pthread_join(threads[i], NULL);
			local_ns[batch] += results[i].local_ns;
			named_ns[batch] += results[i].named_ns;
		}
	}
	printf("local-%u %.2f\n", nr, median(local_ns) / nr / ADDS);
	printf("named-%u %.2f\n", nr, median(named_ns) / nr / ADDS);
}

int main(void)
{
	must(pmucnt_counter_register("bench", "adds", NULL, &counter));
	for (unsigned int nr = 1; nr <= MAX_THREADS; nr *= 4)
		bench_threads(nr);
	return 0;
}
