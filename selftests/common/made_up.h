/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A made-up machine for tests of recordings. It has two sockets, with two threads a core. Without
 * jitter, CPU n runs n % 4 + 1 cycles a nanosecond, at an IPC of 2 on socket 0 and 0.5 on socket 1.
 */
#ifndef SELFTESTS_MADE_UP_H
#define SELFTESTS_MADE_UP_H

#include <pmucnt-extra.h>

/* The wall-clock time of the first sample, 2026-01-31T08:00:00Z. */
#define MADE_UP_START_NS 1769846400000000000LL

#define MADE_UP_MAX_CPUS 1024

struct made_up {
	/* Set by the caller. A @seed other than 0 adds the jitter of a busy machine. */
	unsigned int nr_cpus;
	uint64_t interval_ns;
	uint64_t seed;

	/* The caller may change these between samples. */
	uint64_t instance;
	uint64_t tick;
	uint64_t lost;
	int64_t realtime_offset_ns;
	struct made_up_cpu {
		bool offline;
		uint64_t time_ns;
		uint64_t running_ns;
		uint64_t counts[2];
	} cpus[MADE_UP_MAX_CPUS];

	struct pmucnt_source *source;
	struct pmucnt_snapshot *snapshot;
};

/* All of these abort if they fail. */
void made_up_open(struct made_up *machine);
/* Move on by an interval, and fill ->snapshot. */
const struct pmucnt_snapshot *made_up_next(struct made_up *machine);
/* Write a file of @count samples, in blocks of @per_block. */
void made_up_record(struct made_up *machine, int fd, unsigned int count, unsigned int per_block);
void made_up_close(struct made_up *machine);

/* Abort with the library's reason if @result is negative, or else return it. */
int made_up_check(int result);

#endif /* SELFTESTS_MADE_UP_H */
