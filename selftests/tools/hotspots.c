// SPDX-License-Identifier: GPL-2.0-only
/*
 * hotspots ROUNDS [STEPS]: spend 60, 30 and 10% in three functions, for profiles to find, and
 * print the source line of each one's loop. With 0 rounds, run until killed.
 *
 *	main -> heavy -> sixty, thirty
 *	main -> light -> ten
 */
#include <stdio.h>
#include <stdlib.h>

/* A macro, so that the whole loop is on the line that uses it. The asm keeps the count opaque. */
#define BURN(steps)                                               \
	({                                                        \
		for (unsigned long left = (steps); left; left--)  \
			__asm__ __volatile__("nop" : "+r"(left)); \
		__LINE__;                                         \
	})

static int lines[3];

/* Aligned alike, so that the three loops run equally fast on real processors. */
static __attribute__((noinline, aligned(64))) void sixty(unsigned long steps)
{
	lines[0] = BURN(steps);
}

static __attribute__((noinline, aligned(64))) void thirty(unsigned long steps)
{
	lines[1] = BURN(steps);
}

static __attribute__((noinline, aligned(64))) void ten(unsigned long steps)
{
	lines[2] = BURN(steps);
}

/* The asm statements keep the last calls from becoming jumps. */
static __attribute__((noinline)) void heavy(unsigned long steps)
{
	sixty(6 * steps);
	thirty(3 * steps);
	__asm__ __volatile__("");
}

static __attribute__((noinline)) void light(unsigned long steps)
{
	ten(steps);
	__asm__ __volatile__("");
}

int main(int argc, char **argv)
{
	unsigned long rounds, steps;

	if (argc < 2) {
		fputs("usage: hotspots ROUNDS [STEPS]\n", stderr);
		return 2;
	}
	rounds = strtoul(argv[1], NULL, 10);
	steps = argc > 2 ? strtoul(argv[2], NULL, 10) : 1000000;
	for (unsigned long round = 0; !rounds || round < rounds; round++) {
		heavy(steps);
		light(steps);
	}
	printf("sixty %d\nthirty %d\nten %d\n", lines[0], lines[1], lines[2]);
	return 0;
}
