// SPDX-License-Identifier: GPL-2.0-only
/*
 * frameless STEPS WAY...: burn STEPS at the end of each of these chains of calls. It is built
 * without frame pointers, so only unwind tables can follow them.
 *
 *	plain	main -> plain -> sized -> worker -> outer (inlined) -> inner (inlined)
 *	library	main -> library -> qsort -> compare -> worker ...
 *	signal	main -> signalled -> raise -> handler -> worker ...
 *	thread	threaded -> worker ..., in a thread that is called "helper"
 *	clock	main -> timed -> clock_gettime, in the vDSO
 *	deep	main -> deep, 24 times with 1 KiB each -> worker ...
 */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define OWN_FRAME __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))
/* Keeps the call before it from becoming a jump, and @memory from being dropped. */
#define KEEP(memory) __asm__ __volatile__("" : : "r"(memory) : "memory")

static unsigned long steps;

static INLINED void inner(void)
{
	for (unsigned long left = steps; left; left--)
		__asm__ __volatile__("nop" : "+r"(left));
}

static INLINED void outer(void)
{
	inner(); /* the call in outer */
}

static OWN_FRAME void worker(void)
{
	outer(); /* the call in worker */
}

/* Its frame is found from a register that its callee need not have saved. */
static OWN_FRAME void sized(void)
{
	char *const memory = alloca(steps % 256 + 1);

	worker();
	KEEP(memory);
}

static OWN_FRAME void plain(void)
{
	sized();
	KEEP(0);
}

static int compare(const void *left, const void *right)
{
	worker();
	KEEP(0);
	return 0;
}

static OWN_FRAME void library(void)
{
	int pair[2] = { 1, 2 };

	qsort(pair, 2, sizeof(*pair), compare);
}

static void handler(int number)
{
	worker();
	KEEP(0);
}

static OWN_FRAME void signalled(void)
{
	signal(SIGUSR1, handler);
	raise(SIGUSR1);
	KEEP(0);
}

static void *threaded(void *unused)
{
	pthread_setname_np(pthread_self(), "helper");
	worker();
	KEEP(0);
	return NULL;
}

static OWN_FRAME void timed(void)
{
	struct timespec now;

	for (unsigned long left = steps / 8; left; left--)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

static OWN_FRAME void deep(int levels)
{
	char memory[1024];

	if (levels > 1)
		deep(levels - 1);
	else
		worker();
	KEEP(memory);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	for (int i = 1; i < argc; i++) {
		if (i == 1)
			steps = strtoul(argv[i], NULL, 10);
		else if (!strcmp(argv[i], "plain"))
			plain();
		else if (!strcmp(argv[i], "library"))
			library();
		else if (!strcmp(argv[i], "signal"))
			signalled();
		else if (!strcmp(argv[i], "clock"))
			timed();
		else if (!strcmp(argv[i], "deep"))
			deep(24);
		else if (strcmp(argv[i], "thread") != 0 ||
			 pthread_create(&thread, NULL, threaded, NULL) ||
			 pthread_join(thread, NULL))
			return 2;
	}
	return 0;
}
