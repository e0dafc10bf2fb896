// SPDX-License-Identifier: GPL-2.0-only
/* What live and replayed feeds share: pausing, the interval and the timeout. */
#include "feed.h"

/* Also bounds the wait if a signal comes just before poll(). */
#define MAX_TIMEOUT_MS 1000

static const uint64_t intervals_ms[] = { 1,    2,    5,	   10,	  20,	 50,	100,	200,   500,
					 1000, 2000, 5000, 10000, 30000, 60000, 300000, 900000 };

/* Drawing faster than this would only measure top itself. */
#define MIN_LIVE_INTERVAL_NS (50 * CLI_NS_PER_MS)

void feed_start(struct feed *feed)
{
	feed->speed = 1;
	cli_check(pmucnt_snapshot_new(&feed->snapshot));
	cli_check(pmucnt_snapshot_new(&feed->next));
	cli_check(feed->file ? replay_rewind(feed) : live_start(feed));
}

void feed_stop(struct feed *feed)
{
	pmucnt_subscription_close(feed->subscription);
	pmucnt_snapshot_free(feed->snapshot);
	pmucnt_snapshot_free(feed->next);
}

void feed_fail(struct feed *feed)
{
	snprintf(feed->trouble, sizeof(feed->trouble), "Stopped: %s", pmucnt_last_error());
	pmucnt_subscription_close(feed->subscription);
	feed->subscription = NULL;
}

int feed_fd(const struct feed *feed)
{
	return feed->subscription ? pmucnt_subscription_fd(feed->subscription) : -1;
}

int feed_timeout_ms(const struct feed *feed)
{
	const uint64_t now = cli_now_ns();

	if (feed->paused || feed->due_ns > now + MAX_TIMEOUT_MS * CLI_NS_PER_MS)
		return MAX_TIMEOUT_MS;
	return feed->due_ns > now ? (int)((feed->due_ns - now) / CLI_NS_PER_MS) + 1 : 0;
}

void feed_run(struct feed *feed)
{
	if (feed->paused)
		return;
	if (!feed->file)
		live_run(feed);
	else if (cli_now_ns() >= feed->due_ns)
		replay_step(feed);
}

/* A live feed drops its subscription, so that a paused top costs the machine nothing. */
static void restart(struct feed *feed)
{
	if (!feed->file) {
		pmucnt_subscription_close(feed->subscription);
		feed->subscription = NULL;
	}
	if (!feed->ended)
		feed->due_ns = 0;
}

void feed_pause(struct feed *feed, bool paused)
{
	feed->paused = paused;
	restart(feed);
}

void feed_change_interval(struct feed *feed, bool longer)
{
	const uint64_t least = feed->file ? feed->spacing_ns * 9 / 10 : MIN_LIVE_INTERVAL_NS;
	const uint64_t shown = feed_shown_interval_ns(feed);
	const size_t count = ARRAY_SIZE(intervals_ms);

	for (size_t i = 0; i < count; i++) {
		const uint64_t ns = intervals_ms[longer ? i : count - 1 - i] * CLI_NS_PER_MS;

		if (ns >= least && (longer ? ns > shown : ns < shown)) {
			feed->interval_ns = ns;
			restart(feed);
			return;
		}
	}
}

uint64_t feed_shown_interval_ns(const struct feed *feed)
{
	return feed->spacing_ns > feed->interval_ns ? feed->spacing_ns : feed->interval_ns;
}

const char *feed_notice(const struct feed *feed)
{
	if (feed->trouble[0])
		return feed->trouble;
	if (feed->ended)
		return "End of the recording. Press b to begin again.";
	return feed->paused ? "Paused." : NULL;
}
