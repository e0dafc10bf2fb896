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

enum way {
	LOCAL,
	HANDLE,
	MACRO,
	NR_WAYS
};

/* The thread's own time, so that waiting for a CPU is not taken for the cost of an add. */
static uint64_t thread_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * TEST_SEC + now.tv_nsec;
}

#define TIME_ADDS(ns, add)                                \
	do {                                              \
		const uint64_t start_ = thread_ns();      \
		for (unsigned int i = 0; i < ADDS; i++) { \
			add;                              \
			CLOBBER();                        \
		}                                         \
		(ns) = thread_ns() - start_;              \
	} while (0)

static void *add_each_way(void *arg)
{
	const struct pmucnt_counter *const handle = counter;
	uint64_t *const ns = arg;

	TIME_ADDS(ns[LOCAL], local++);
	TIME_ADDS(ns[HANDLE], pmucnt_counter_add(handle, 1));
	TIME_ADDS(ns[MACRO], PMUCNT_COUNT("bench", "adds", 1));
	return NULL;
}

static void bench_threads(unsigned int nr)
{
	static const char *const names[NR_WAYS] = { "local", "handle", "macro" };
	uint64_t sums[NR_WAYS][BENCH_BATCHES] = {}, ns[MAX_THREADS][NR_WAYS];
	pthread_t threads[MAX_THREADS];

	for (int batch = 0; batch < BENCH_BATCHES; batch++) {
		for (unsigned int i = 0; i < nr; i++) {
			if (pthread_create(&threads[i], NULL, add_each_way, ns[i]))
				errx(1, "cannot start a thread");
		}
		for (unsigned int i = 0; i < nr; i++) {
			pthread_join(threads[i], NULL);
			for (enum way way = 0; way < NR_WAYS; way++)
				sums[way][batch] += ns[i][way];
		}
	}
	for (enum way way = 0; way < NR_WAYS; way++)
		printf("%s-%u %.3f\n", names[way], nr, median(sums[way]) / nr / ADDS);
}

/* Several at a time, so that the loop hardly counts. */
#define TWICE(statement)   \
	({                 \
		statement; \
		CLOBBER(); \
		statement; \
		CLOBBER(); \
	})
#define EIGHT_TIMES(add) TWICE(TWICE(TWICE(add)))

/* Under emulation, where threads would only take turns. */
static void bench_alone(void)
{
	BENCH("local", 1000, EIGHT_TIMES(local++));
	BENCH("macro", 1000, EIGHT_TIMES(PMUCNT_COUNT("bench", "adds", 1)));
}

int main(int argc, char **argv)
{
	must(pmucnt_counter_register("bench", "adds", NULL, &counter));
	if (argc > 1) {
		bench_alone();
		return 0;
	}
	for (unsigned int nr = 1; nr <= MAX_THREADS; nr *= 4)
		bench_threads(nr);
	return 0;
}
