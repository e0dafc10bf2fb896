// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "intervals.h"

/* How far ahead to put the first deadline of a long interval. It is whole 10 ms slots. */
#define BASELINE_LEAD_NS (50 * NS_PER_MS)

void cli_intervals_open(struct cli_intervals *intervals, struct pmucnt_source *source)
{
	*intervals = (struct cli_intervals){ .source = source };
	cli_check(pmucnt_snapshot_new(&intervals->from));
	cli_check(pmucnt_snapshot_new(&intervals->to));
	cli_check(pmucnt_snapshot_new(&intervals->spare));
}

void cli_intervals_close(struct cli_intervals *intervals)
{
	cli_intervals_unsubscribe(intervals);
	pmucnt_snapshot_free(intervals->from);
	pmucnt_snapshot_free(intervals->to);
	pmucnt_snapshot_free(intervals->spare);
}

/* The spare snapshot has just been filled. */
static void advance(struct cli_intervals *intervals)
{
	struct pmucnt_snapshot *const from = intervals->to, *const to = intervals->spare;
	const uint64_t lost_before = pmucnt_snapshot_lost(from), lost = pmucnt_snapshot_lost(to);

	intervals->spare = intervals->from;
	intervals->from = from;
	intervals->to = to;
	if (!intervals->nr_samples++)
		return;
	intervals->lost = lost > lost_before ? lost - lost_before : 0;
	intervals->broken = pmucnt_snapshot_instance(from) != pmucnt_snapshot_instance(to);
	intervals->nr_lost += intervals->lost;
	intervals->nr_lost_in_breaks += intervals->broken ? intervals->lost : 0;
}

int cli_intervals_read(struct cli_intervals *intervals)
{
	const int err = pmucnt_source_read(intervals->source, intervals->spare);

	if (!err)
		advance(intervals);
	return err;
}

void cli_intervals_unsubscribe(struct cli_intervals *intervals)
{
	pmucnt_subscription_close(intervals->subscription);
	intervals->subscription = NULL;
}

int cli_intervals_subscribe(struct cli_intervals *intervals, uint64_t interval_ns,
			    uint64_t phase_ns, unsigned int batch)
{
	const struct pmucnt_subscription_options options = {
		.size = sizeof(options),
		.interval_ns = interval_ns,
		.phase_ns = phase_ns,
		.batch = batch,
	};

	cli_intervals_unsubscribe(intervals);
	return pmucnt_subscription_open(intervals->source, &options, &intervals->subscription);
}

/* The source's clock, which a time namespace can set apart from ours. */
static uint64_t source_time_ns(const struct cli_intervals *intervals)
{
	cli_check(pmucnt_source_read(intervals->source, intervals->spare));
	return pmucnt_snapshot_time_ns(intervals->spare);
}

void cli_intervals_start(struct cli_intervals *intervals, uint64_t interval_ns, unsigned int batch)
{
	if (interval_ns <= NS_PER_S) {
		cli_check(cli_intervals_subscribe(intervals, interval_ns, 0, batch));
		return;
	}
	/* If we are held up past the deadline, the first sample would be a whole interval away. */
	for (uint64_t lead = BASELINE_LEAD_NS;; lead *= 2) {
		const uint64_t deadline = (source_time_ns(intervals) / lead + 2) * lead;

		cli_check(cli_intervals_subscribe(intervals, interval_ns, deadline % interval_ns,
						  batch));
		if (lead > NS_PER_S / 4 || source_time_ns(intervals) < deadline)
			return;
	}
}

int cli_intervals_fd(const struct cli_intervals *intervals)
{
	return intervals->subscription ? pmucnt_subscription_fd(intervals->subscription) : -1;
}

int cli_intervals_poll(struct cli_intervals *intervals)
{
	const int err = pmucnt_subscription_read(intervals->subscription, intervals->spare, 0);

	if (err)
		return err == -EAGAIN || err == -EINTR ? 0 : err;
	advance(intervals);
	return 1;
}

bool cli_intervals_next(struct cli_intervals *intervals)
{
	while (!cli_stop_signal()) {
		const int result = cli_intervals_poll(intervals);

		if (result == -ENODATA)
			break;
		if (!cli_check(result))
			cli_wait(cli_intervals_fd(intervals), -1);
		else if (intervals->nr_samples > 1)
			return true;
	}
	return false;
}

void cli_intervals_rows(const struct cli_intervals *intervals, struct pmucnt_rows *rows)
{
	cli_check(pmucnt_rows_update(rows, intervals->from, intervals->to));
}
