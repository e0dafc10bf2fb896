// SPDX-License-Identifier: GPL-2.0-only
/* Playing a recording, one interval at a time. */
#include <errno.h>

#include "feed.h"

#define MAX_SPEED 64.0
#define MIN_SPEED (1 / 64.0)

/* Read the sample that is nearest to one interval after the model's latest, or else the last. */
static int read_interval(struct feed *feed, bool *got_any)
{
	const struct pmucnt_snapshot *latest = model_latest(feed->model);
	const uint64_t start = pmucnt_snapshot_time_ns(latest);
	const uint64_t instance = pmucnt_snapshot_instance(latest);

	for (;;) {
		const int err = pmucnt_subscription_read(feed->subscription, feed->next, 0);
		struct pmucnt_snapshot *sample = feed->next;

		if (err)
			return err;
		feed->next = feed->snapshot;
		feed->snapshot = sample;
		*got_any = true;
		if (pmucnt_snapshot_instance(sample) != instance ||
		    pmucnt_snapshot_time_ns(sample) - start + feed->spacing_ns / 2 >=
			    feed->interval_ns)
			return 0;
	}
}

void replay_step(struct feed *feed)
{
	/* However long the intervals, a replay at normal speed moves on at least once a second. */
	const uint64_t shown = feed_shown_interval_ns(feed);
	const double delay_ns = (double)(shown < CLI_NS_PER_S ? shown : CLI_NS_PER_S) / feed->speed;
	bool got_any = false;
	int err;

	if (feed->ended)
		return;
	err = read_interval(feed, &got_any);
	if (got_any)
		model_push(feed->model, feed->snapshot, false);
	if (err && err != -ENODATA)
		feed_fail(feed);
	feed->ended = err;
	feed->due_ns = err ? NEVER : cli_now_ns() + (uint64_t)delay_ns;
}

int replay_rewind(struct feed *feed)
{
	const struct pmucnt_subscription_options options = {
		.size = sizeof(options),
		.interval_ns = feed->interval_ns,
	};
	int err;

	pmucnt_subscription_close(feed->subscription);
	feed->subscription = NULL;
	err = pmucnt_subscription_open(feed->source, &options, &feed->subscription);
	if (!err)
		err = pmucnt_subscription_read(feed->subscription, feed->snapshot, 0);
	feed->ended = err;
	feed->due_ns = NEVER;
	if (err) {
		feed_fail(feed);
		return err;
	}
	feed->trouble[0] = '\0';
	model_clear(feed->model);
	model_push(feed->model, feed->snapshot, true);
	replay_step(feed);
	return 0;
}

void replay_change_speed(struct feed *feed, bool faster)
{
	if (faster ? feed->speed < MAX_SPEED : feed->speed > MIN_SPEED)
		feed->speed *= faster ? 2 : 0.5;
	if (!feed->ended)
		feed->due_ns = 0;
}
