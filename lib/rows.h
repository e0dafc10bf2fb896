/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The inside of rows. Intervals are summed for each CPU; a row is only a list of its CPUs, and sums
 * them when it is asked.
 */
#ifndef PMUCNT_LIB_ROWS_H
#define PMUCNT_LIB_ROWS_H

#include <pmucnt/rows.h>

#include "snapshot.h"

/* One event on one CPU. */
struct event_sum {
	uint64_t count;
	uint64_t running_ns;
	/* Why it was last not counted. */
	enum pmucnt_state reason;
	bool has_gap;
	bool overflowed;
};

/* One CPU. All from @intervals on is zeroed by pmucnt_rows_clear(). */
struct cpu_sum {
	unsigned int cpu;
	/* Whether the rows were made with this CPU, and in which group; negative if unknown. */
	bool grouped;
	int group;

	uint64_t intervals;
	uint64_t elapsed_ns;
	/* From the intervals in which both were counted alike. */
	double paired_cycles;
	double paired_instructions;
	struct event_sum events[];
};

struct pmucnt_row {
	const struct pmucnt_rows *rows;
	struct cpu_sum *const *cpus;
	unsigned int nr_cpus;
	int id;
	char name[PMUCNT_SET_NAME_SIZE];
};

struct pmucnt_rows {
	struct pmucnt_topology *topology;
	const struct pmucnt_sets *sets;
	enum pmucnt_level level;
	unsigned int nr_events;
	/* Indices of events, or -1. */
	int cycles;
	int instructions;

	uint64_t intervals;
	uint64_t duration_ns;
	int64_t realtime_ns;

	/* Indexed by CPU number; NULL for a CPU that has never been seen. */
	struct cpu_sum **sums;
	unsigned int nr_sums;

	/* The lists of the total and of each row, end to end. */
	struct cpu_sum **members;
	struct pmucnt_row *list;
	unsigned int count;
	struct pmucnt_row total;
};

static inline uint64_t add_saturating(uint64_t a, uint64_t b)
{
	return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

/*
 * Whether a ratio of two events means anything. Events that start and stop together, as at hotplug,
 * still differ by the time that it takes to create one.
 */
static inline bool counted_alike(uint64_t a_ns, uint64_t b_ns)
{
	const uint64_t longer = a_ns > b_ns ? a_ns : b_ns;
	const uint64_t shorter = a_ns > b_ns ? b_ns : a_ns;

	return shorter && longer - shorter <= longer / 100;
}

/* Make the rows anew from the CPUs that have intervals. On failure there are none. */
int pmucnt_rows_group(struct pmucnt_rows *rows);

#endif /* PMUCNT_LIB_ROWS_H */
