/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One thread's reader of one instrument. The fast path is inline: regions read twice a call. */
#ifndef PMUCNT_LIB_APP_WRITE_METER_H
#define PMUCNT_LIB_APP_WRITE_METER_H

#include <linux/perf_event.h>

#include "util/clock.h"
#include "util/macros.h"
#include "choice.h"

/* No clock or counter gets this far. */
#define METER_NO_READING UINT64_MAX

struct app_meter {
	/* Set if the event's counter may be read from user space. It may then have no descriptor. */
	const volatile struct perf_event_mmap_page *page;
	/* The sum of the self counts of all finished calls; a call's children add to it. */
	uint64_t attributed;
	uint64_t reading; /* at the last end */
	uint32_t offset; /* of the instrument's slots among a region's, in bytes */
	uint32_t index; /* of the instrument */
	unsigned int unused_bits; /* above the width of the hardware counter */
	enum app_source source;
	unsigned int nr_types; /* of cores */
	unsigned int lacking; /* a bit for each core type that was offline, and has no descriptor */
	int64_t missed_ns; /* the thread's time on those, as last seen */
	unsigned int nr_fds;
	int fds[PMUCNT_CORE_TYPES_MAX];
	uint64_t ids[PMUCNT_CORE_TYPES_MAX]; /* perf's, by which to know the descriptors again */
};

/* False with PMUCNT_RDPMC=0. Set before any meter opens. */
extern bool pmucnt__user_reads __attribute__((visibility("hidden")));

/* Under the lock. A meter that did not open is left closed, and its metric says why. */
bool pmucnt__meter_open(struct app_meter *meter, unsigned int index);
void pmucnt__meter_close(struct app_meter *meter);

uint64_t pmucnt__meter_read_slowly(struct app_meter *meter);

#if defined(__x86_64__)

#define METER_USER_READS true

static inline bool read_pmc(uint32_t index, uint64_t *value)
{
	uint32_t low, high;

	if (!index)
		return false;
	__asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index - 1));
	*value = (uint64_t)high << 32 | low;
	return true;
}

#elif defined(__aarch64__)

#define METER_USER_READS true
#define CYCLE_COUNTER_INDEX 32

/* clang-format off */
#define PMC(n) case (n) + 1: __asm__ volatile("mrs %0, pmevcntr" #n "_el0" : "=r"(*value)); break

/* The register is named in the instruction, so each needs its own. */
static ALWAYS_INLINE bool read_pmc(uint32_t index, uint64_t *value)
{
	if (index == CYCLE_COUNTER_INDEX) {
		__asm__ volatile("mrs %0, pmccntr_el0" : "=r"(*value));
		return true;
	}
	switch (index) {
	PMC(0); PMC(1); PMC(2); PMC(3); PMC(4); PMC(5); PMC(6); PMC(7);
	PMC(8); PMC(9); PMC(10); PMC(11); PMC(12); PMC(13); PMC(14); PMC(15);
	PMC(16); PMC(17); PMC(18); PMC(19); PMC(20); PMC(21); PMC(22); PMC(23);
	PMC(24); PMC(25); PMC(26); PMC(27); PMC(28); PMC(29); PMC(30);
	default:
		return false;
	}
	return true;
}

/* clang-format on */

#else

#define METER_USER_READS false

static inline bool read_pmc(uint32_t index __attribute__((unused)), uint64_t *value)
{
	*value = 0;
	return false;
}

#endif

/*
 * The kernel updates the page on this thread's own CPU, so volatile is all the ordering needed. The
 * index is 0 whenever the counter cannot be read here, and can change at any preemption.
 */
static ALWAYS_INLINE bool meter_read(struct app_meter *meter, uint64_t *reading)
{
	const volatile struct perf_event_mmap_page *page = meter->page;

	while (METER_USER_READS && page) {
		const unsigned int shift = meter->unused_bits;
		const uint32_t sequence = page->lock;
		uint64_t count;

		if (!read_pmc(page->index, &count))
			break;
		*reading = (uint64_t)((int64_t)(count << shift) >> shift) + page->offset;
		if (__builtin_expect(page->lock == sequence, 1))
			return true;
	}
	if (meter->source == SOURCE_CLOCK) {
		*reading = clock_ns(CLOCK_MONOTONIC);
		return true;
	}
	*reading = pmucnt__meter_read_slowly(meter);
	return *reading != METER_NO_READING;
}

#endif /* PMUCNT_LIB_APP_WRITE_METER_H */
