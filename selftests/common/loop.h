/* SPDX-License-Identifier: GPL-2.0-only */
/* Loops of a known number of instructions. Inline, so that tools can use them without linking. */
#ifndef SELFTESTS_LOOP_H
#define SELFTESTS_LOOP_H

#include <stdint.h>

/* Instructions in one turn: a long body spends little time in an emulator's timer ticks. */
#define TEST_LOOP_STEP 100
#define TEST_LOOP_BODY "1:\n.rept 98\nnop\n.endr\n"

/* Executes @instructions, rounded down to a multiple of TEST_LOOP_STEP, and a handful to begin. */
static inline void test_loop(uint64_t instructions)
{
	unsigned long turns = instructions / TEST_LOOP_STEP;

	if (!turns)
		return;
#if defined(__x86_64__) || defined(__i386__)
	__asm__ volatile(TEST_LOOP_BODY "dec %0\njnz 1b" : "+r"(turns) : : "cc");
#elif defined(__aarch64__) || defined(__arm__)
	__asm__ volatile(TEST_LOOP_BODY "subs %0, %0, #1\nbne 1b" : "+r"(turns) : : "cc");
#elif defined(__powerpc__)
	/* QEMU does not count a loop that crosses into another page, so this one can't. */
	__asm__ volatile("b 1f\n.balign 512\n" TEST_LOOP_BODY "addic. %0, %0, -1\nbne 1b"
			 : "+r"(turns)
			 :
			 : "cc", "xer");
#else
#error "no known loop for this architecture"
#endif
}

/* Keeps the CPU busy, but lets an emulator that runs CPUs in turn go on to the next. */
static inline void test_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__asm__ volatile("pause" : : : "memory");
#elif defined(__aarch64__) || defined(__arm__)
	__asm__ volatile("yield" : : : "memory");
#else
	__asm__ volatile("or 27, 27, 27" : : : "memory");
#endif
}

#endif /* SELFTESTS_LOOP_H */
