/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The intervals of a source, one after the other. Every command gets its samples through this,
 * whether they are fresh, subscribed to or recorded.
 */
#ifndef CLI_COMMON_INTERVALS_H
#define CLI_COMMON_INTERVALS_H

#include "cli.h"

struct cli_intervals {
	struct pmucnt_source *source;
	struct pmucnt_subscription *subscription; /* or NULL */

	/* The latest sample is @to. From the second on, @from is the one before it. */
	struct pmucnt_snapshot *from;
	struct pmucnt_snapshot *to;
	/* What is read into, so that a failure leaves those two as they were. */
	struct pmucnt_snapshot *spare;
	uint64_t nr_samples;

	/* Of the latest interval: the samples lost in it, and whether counting began anew in it. */
	uint64_t lost;
	bool broken;
	/* The losses, summed. Samples that were lost in a break have taken their counts with them. */
	uint64_t nr_lost;
	uint64_t nr_lost_in_breaks;
};

void cli_intervals_open(struct cli_intervals *intervals, struct pmucnt_source *source);
void cli_intervals_close(struct cli_intervals *intervals);

/* Take a fresh sample. Returns 0, or a negative errno that pmucnt_last_error() explains. */
int cli_intervals_read(struct cli_intervals *intervals);

/* In place of any earlier subscription. The arguments and the result are the library's. */
int cli_intervals_subscribe(struct cli_intervals *intervals, uint64_t interval_ns,
			    uint64_t phase_ns, unsigned int batch);
/*
 * Subscribe to a live source so that the first sample comes within a second, or exit. Deadlines are
 * the ones that all readers share, unless the interval is longer than that.
 */
void cli_intervals_start(struct cli_intervals *intervals, uint64_t interval_ns, unsigned int batch);
void cli_intervals_unsubscribe(struct cli_intervals *intervals);

/* For an event loop: a descriptor that is readable when cli_intervals_poll() has work, or -1. */
int cli_intervals_fd(const struct cli_intervals *intervals);
/* Take a subscribed sample without waiting. Returns 1, 0 if there is none yet, or a negative errno. */
int cli_intervals_poll(struct cli_intervals *intervals);
/* Wait for a whole interval, or exit. False when a stop is asked for, or a recording has ended. */
bool cli_intervals_next(struct cli_intervals *intervals);

/* Make @rows those of the latest interval. */
void cli_intervals_rows(const struct cli_intervals *intervals, struct pmucnt_rows *rows);

#endif /* CLI_COMMON_INTERVALS_H */
