// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>

#include "feed.h"
#include "util/cgroup.h"
#include "util/file.h"

/* Asking for what the module has refused may lease events, which interrupts every CPU. */
#define RETRY_REFUSED_NS (60 * NS_PER_S)

static bool module_tracks(void)
{
	char track[64];

	pmucnt_read_line("/sys/module/pmucnt/parameters/track", track, sizeof(track));
	return strcasestr(track, "cgroups") || strcasestr(track, "processes");
}

/* Only the module counts every cgroup, so perf does without. */
static int open_kind(const struct feed *feed, enum pmucnt_source_kind kind)
{
	const bool cgroups = feed->wants_cgroups && kind != PMUCNT_SOURCE_PERF &&
			     (!feed->only_if_tracked ||
			      (module_tracks() && !pmucnt_cgroups_are_v1()));
	int err;

	feed->cli->kind = kind;
	feed->cli->owners = cgroups ? PMUCNT_SOURCE_CGROUPS : 0;
	err = cli_source_try_open(feed->cli);
	if (err != -EOPNOTSUPP || !cgroups || !feed->only_if_tracked)
		return err;
	/* Workloads that nobody asked for give way to an event that has to be leased. */
	feed->cli->owners = 0;
	return cli_source_try_open(feed->cli);
}

/* Netlink lets the module be unloaded, but answers only in the host's network namespace. */
static int open_module(struct feed *feed)
{
	int err = open_kind(feed, PMUCNT_SOURCE_NETLINK);

	if (err == -ENOENT)
		err = open_kind(feed, PMUCNT_SOURCE_DEVICE);
	feed->retry_ns = !err || err == -ENOENT ? 0 : clock_ns(CLOCK_MONOTONIC) + RETRY_REFUSED_NS;
	return err;
}

static int fall_back(struct feed *feed, int refusal)
{
	char reason[PMUCNT_ERROR_SIZE];
	int err;

	pmucnt_text_copy(reason, sizeof(reason), pmucnt_last_error());
	err = open_kind(feed, PMUCNT_SOURCE_PERF);
	if (err)
		return pmucnt_set_error(err, "%s, and %s", reason, pmucnt_last_error());
	if (feed->refusal != refusal)
		cli_warn("%s; using perf_event_open%s", reason,
			 feed->wants_cgroups && !feed->only_if_tracked ?
				 ", which gives no workloads" :
				 "");
	feed->refusal = refusal;
	return 0;
}

int feed_open(struct feed *feed)
{
	int err;

	if (feed->asked != PMUCNT_SOURCE_AUTO)
		return open_kind(feed, feed->asked);
	err = open_module(feed);
	if (err)
		return feed->may_fall_back ? fall_back(feed, err) : err;
	if (feed->refusal)
		cli_warn("moved to the module");
	feed->refusal = 0;
	return 0;
}

bool feed_reads_module(const struct feed *feed)
{
	return pmucnt_source_get_kind(feed->cli->source) != PMUCNT_SOURCE_PERF;
}

bool feed_can_move(struct feed *feed)
{
	struct pmucnt_source *const present = feed->cli->source;
	int err;

	if (feed->asked != PMUCNT_SOURCE_AUTO || feed_reads_module(feed) ||
	    clock_ns(CLOCK_MONOTONIC) < feed->retry_ns)
		return false;
	err = open_module(feed);
	if (!err)
		pmucnt_source_close(feed->cli->source);
	feed->cli->source = present;
	return !err;
}

void feed_close(struct feed *feed)
{
	pmucnt_source_close(feed->cli->source);
	feed->cli->source = NULL;
}
