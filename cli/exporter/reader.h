/* SPDX-License-Identifier: GPL-2.0-only */
/* The latest snapshot, what is summed from the intervals before it, and how reading has gone. */
#ifndef EXPORTER_READER_H
#define EXPORTER_READER_H

#include "feed.h"
#include "groups.h"
#include "intervals.h"
#include "workloads.h"

/* What to serve. */
struct reader_wishes {
	enum pmucnt_level level; /* of the CPUs */
	unsigned int kinds; /* of workload */
	uint64_t limit;
};

struct reader {
	struct feed feed;
	struct reader_wishes wishes;
	struct cli_intervals intervals;
	struct pmucnt_snapshot *baseline; /* to take off the totals; usually NULL */
	struct groups *groups; /* or NULL, to serve each CPU */
	struct workloads *workloads; /* or NULL */
	struct pmucnt_rows *rows; /* with -M, those of the CPUs between the last two reads */
	bool up; /* the last read worked; if not, ignore the latest sample */

	uint64_t reads;
	uint64_t errors;
	uint64_t reloads;
	uint64_t module_instance; /* as last seen, or 0 */

	uint64_t next_ns; /* by CLOCK_MONOTONIC: the earliest time for the next read */
	int last_error;
};

/* @reader is zero but for its feed and its wishes. */
void reader_init(struct reader *reader);
void reader_free(struct reader *reader);
/* Read, unless that was done within the last second. Returns whether it tried. */
bool reader_refresh(struct reader *reader);

/* On how many CPUs @event is in @state. One that could not be sampled anew is stale. */
unsigned int reader_count_cpus(const struct reader *reader, unsigned int event,
			       enum pmucnt_state state);
enum pmucnt_state reader_state(const struct reader *reader, unsigned int index, unsigned int event);

#endif /* EXPORTER_READER_H */
