// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "print.h"
#include "reader.h"
#include "syntax.h"

/* Whoever can reach the port sees the counts, and finer ones would be a better side channel. */
#define READ_PERIOD_NS NS_PER_S
/*
 * A scraper with a period of one second comes a little early half of the time. The old sample would
 * give it a rate of nothing and then a double one, so it waits for the new.
 */
#define MAX_WAIT_NS (100 * NS_PER_MS)

static void close_source(struct reader *reader)
{
	workloads_free(reader->workloads);
	reader->workloads = NULL;
	groups_free(reader->groups);
	reader->groups = NULL;
	pmucnt_rows_free(reader->rows);
	reader->rows = NULL;
	feed_close(&reader->feed);
}

static int open_source(struct reader *reader)
{
	const struct reader_wishes *const wishes = &reader->wishes;
	struct cli_source *const cli = reader->feed.cli;
	const int err = feed_open(&reader->feed);

	if (err)
		return err;
	if (cli->owners)
		reader->workloads = workloads_new(cli, wishes->kinds, wishes->limit);
	if (wishes->level != PMUCNT_LEVEL_CPU)
		reader->groups = groups_new(cli, wishes->level);
	return 0;
}

static int open_and_read(struct reader *reader)
{
	const int err = reader->feed.cli->source ? 0 : open_source(reader);

	reader->intervals.source = reader->feed.cli->source;
	return err ?: cli_intervals_read(&reader->intervals);
}

/*
 * Totals that began since the last read are taken for a reset, which loses nothing. But the module
 * may have been out of reach for long, and its older counts would then all fall in one scrape.
 */
static void set_baseline(struct reader *reader)
{
	const struct pmucnt_snapshot *const from = reader->intervals.from,
					    *to = reader->intervals.to;
	const uint64_t since_ns = pmucnt_snapshot_realtime_ns(to) -
				  pmucnt_snapshot_realtime_ns(from);
	uint64_t running_ns;

	for (unsigned int i = 0; i < pmucnt_snapshot_nr_cpus(to) && !reader->baseline; i++) {
		pmucnt_snapshot_value(to, i, CYCLES, NULL, &running_ns);
		if (running_ns <= since_ns + MAX_WAIT_NS)
			continue;
		cli_check(pmucnt_snapshot_new(&reader->baseline));
		cli_check(pmucnt_snapshot_copy(reader->baseline, to));
	}
}

/* It outlives a failed read, after which the same totals go on. */
static void drop_old_baseline(struct reader *reader)
{
	if (reader->baseline && pmucnt_snapshot_instance(reader->baseline) ==
					pmucnt_snapshot_instance(reader->intervals.to))
		return;
	pmucnt_snapshot_free(reader->baseline);
	reader->baseline = NULL;
}

/* The first read of a source ends no interval. */
static void take_snapshot(struct reader *reader, bool is_first)
{
	const struct cli_intervals *const intervals = &reader->intervals;
	const struct pmucnt_snapshot *const from = is_first ? intervals->to : intervals->from;
	const uint64_t instance = pmucnt_snapshot_instance(intervals->to);

	if (feed_reads_module(&reader->feed)) {
		reader->reloads += reader->module_instance && reader->module_instance != instance;
		reader->module_instance = instance;
	}
	if (reader->rows)
		cli_intervals_rows(intervals, reader->rows);
	else if (reader->feed.cli->metric_list)
		reader->rows = cli_rows_new(reader->feed.cli, reader->wishes.level);
	if (reader->groups)
		groups_update(reader->groups, from, intervals->to);
	if (reader->workloads)
		workloads_update(reader->workloads, from, intervals->to);
}

/* A source keeps the events that it opened with, and a new load of the module may have others. */
static int read_snapshot(struct reader *reader)
{
	const bool moves = reader->feed.cli->source && feed_can_move(&reader->feed);
	bool is_first = moves || !reader->feed.cli->source;
	int err;

	if (moves)
		close_source(reader);
	err = open_and_read(reader);
	if (!is_first && (err || reader->intervals.broken)) {
		close_source(reader);
		err = open_and_read(reader);
		is_first = true;
	}
	if (err) {
		close_source(reader);
		return err;
	}
	drop_old_baseline(reader);
	if (moves)
		set_baseline(reader);
	take_snapshot(reader, is_first);
	return 0;
}

static bool take_turn(struct reader *reader)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);

	if (now + MAX_WAIT_NS < reader->next_ns)
		return false;
	if (now < reader->next_ns) {
		const struct timespec wait = { .tv_nsec = (long)(reader->next_ns - now) };

		if (nanosleep(&wait, NULL))
			return false;
		now = reader->next_ns;
	}
	reader->next_ns = now + READ_PERIOD_NS;
	return true;
}

bool reader_refresh(struct reader *reader)
{
	int err;

	if (!take_turn(reader))
		return false;
	err = read_snapshot(reader);
	reader->up = !err;
	reader->reads++;
	reader->errors += !reader->up;

	/* Only changes are logged, so that scraping cannot fill the log. */
	if (err != reader->last_error && err)
		cli_warn("no counts: %s", pmucnt_last_error());
	else if (err != reader->last_error)
		cli_warn("reading %s again",
			 feed_reads_module(&reader->feed) ? "the module" : "perf");
	reader->last_error = err;
	return true;
}

enum pmucnt_state reader_state(const struct reader *reader, unsigned int index, unsigned int event)
{
	const struct pmucnt_snapshot *const snapshot = reader->intervals.to;
	const enum pmucnt_state state = pmucnt_snapshot_value(snapshot, index, event, NULL, NULL);

	if (state == PMUCNT_STATE_OK && pmucnt_snapshot_cpu_flags(snapshot, index))
		return PMUCNT_STATE_STALE;
	return state;
}

unsigned int reader_count_cpus(const struct reader *reader, unsigned int event,
			       enum pmucnt_state state)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < pmucnt_snapshot_nr_cpus(reader->intervals.to); i++)
		count += reader_state(reader, i, event) == state;
	return count;
}

void reader_init(struct reader *reader)
{
	cli_intervals_open(&reader->intervals, NULL);
}

void reader_free(struct reader *reader)
{
	close_source(reader);
	pmucnt_snapshot_free(reader->baseline);
	cli_intervals_close(&reader->intervals);
}
