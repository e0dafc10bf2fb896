// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <time.h>

#include "reader.h"

/* Whoever can reach the port sees the counts, and finer ones would be a better side channel. */
#define READ_PERIOD_NS CLI_NS_PER_S
/*
 * A scraper with a period of one second comes a little early half of the time. The old sample would
 * give it a rate of nothing and then a double one, so it waits for the new.
 */
#define MAX_WAIT_NS (100 * CLI_NS_PER_MS)

static void close_source(struct reader *reader)
{
	pmucnt_source_close(reader->cli->source);
	reader->cli->source = NULL;
}

static int open_and_read(struct reader *reader)
{
	const int err = reader->cli->source ? 0 : cli_source_try_open(reader->cli);

	return err ? err : pmucnt_source_read(reader->cli->source, reader->snapshot);
}

static bool is_reloaded(const struct reader *reader)
{
	return reader->has_instance &&
	       pmucnt_snapshot_instance(reader->snapshot) != reader->instance;
}

/* A source keeps the events that it opened with, and a new load of the module may have others. */
static int read_snapshot(struct reader *reader)
{
	const bool was_open = reader->cli->source;
	int err = open_and_read(reader);

	if (was_open && (err || is_reloaded(reader))) {
		close_source(reader);
		err = open_and_read(reader);
	}
	if (err) {
		close_source(reader);
		return err;
	}
	reader->reloads += is_reloaded(reader);
	reader->instance = pmucnt_snapshot_instance(reader->snapshot);
	reader->has_instance = true;
	return 0;
}

static bool take_turn(struct reader *reader)
{
	uint64_t now = cli_now_ns();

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
		cli_warn("reading the module again");
	reader->last_error = err;
	return true;
}

void reader_init(struct reader *reader, struct cli_source *cli)
{
	*reader = (struct reader){ .cli = cli };
	cli_check(pmucnt_snapshot_new(&reader->snapshot));
}

void reader_free(struct reader *reader)
{
	pmucnt_snapshot_free(reader->snapshot);
}
