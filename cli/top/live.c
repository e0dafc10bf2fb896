// SPDX-License-Identifier: GPL-2.0-only
/* Following a live source, through pauses and a reload of the module. */
#include <errno.h>
#include <time.h>

#include "feed.h"

/* The length of a first interval that gives the user something to see at once. */
#define GLANCE_NS (100 * CLI_NS_PER_MS)
#define RETRY_NS CLI_NS_PER_S
#define PATIENCE_NS (2 * CLI_NS_PER_S)

static void push(struct feed *feed, bool baseline)
{
	model_push(feed->model, feed->snapshot, baseline);
	feed->due_ns = cli_now_ns() + 2 * feed->interval_ns + PATIENCE_NS;
	feed->trouble[0] = '\0';
}

static int read_fresh(struct feed *feed, bool baseline)
{
	const int err = pmucnt_source_read(feed->source, feed->snapshot);

	if (!err)
		push(feed, baseline);
	return err;
}

int live_start(struct feed *feed)
{
	const struct pmucnt_subscription_options options = {
		.size = sizeof(options),
		.interval_ns = feed->interval_ns,
	};
	const struct timespec glance = { .tv_nsec = GLANCE_NS };
	int err = read_fresh(feed, true);

	if (err)
		return err;
	nanosleep(&glance, NULL);
	err = read_fresh(feed, false);
	return err ? err : pmucnt_subscription_open(feed->source, &options, &feed->subscription);
}

/* The first deadline can come just after the glance, and a sliver of an interval is only noise. */
static bool is_too_soon(const struct feed *feed)
{
	const struct pmucnt_snapshot *latest = model_latest(feed->model);

	return pmucnt_snapshot_time_ns(feed->snapshot) <
	       pmucnt_snapshot_time_ns(latest) + feed->interval_ns / 2;
}

static int drain(struct feed *feed)
{
	for (;;) {
		const int err = pmucnt_subscription_read(feed->subscription, feed->snapshot, 0);

		if (err)
			return err == -EAGAIN || err == -EINTR ? 0 : err;
		if (!is_too_soon(feed))
			push(feed, false);
	}
}

void live_run(struct feed *feed)
{
	int err = 0;

	if (feed->subscription)
		err = drain(feed);
	else if (cli_now_ns() >= feed->due_ns)
		err = live_start(feed);

	if (err) {
		feed_fail(feed);
		feed->due_ns = cli_now_ns() + RETRY_NS;
	} else if (cli_now_ns() >= feed->due_ns) {
		snprintf(feed->trouble, sizeof(feed->trouble),
			 "Stopped: no samples are coming. Was the module unloaded?");
		feed->due_ns = NEVER;
	}
}
