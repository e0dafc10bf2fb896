// SPDX-License-Identifier: GPL-2.0-only
/* --format csv and json: a row for each run and group, then rows of statistics. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "stat.h"

/* An event that was asked for twice has one column, since keys must differ. */
static bool has_column(const struct stat_session *session, unsigned int event)
{
	for (unsigned int i = 0; i < event; i++) {
		if (!strcmp(session->events[i].name, session->events[event].name))
			return false;
	}
	return true;
}

/* Made on first use, because the events' names can change as they are opened. */
static struct pmucnt_table *get_table(struct stat_session *session)
{
	static const char *const keys[] = { "kind",   "run",	     "name",	   "state",
					    "end_ns", "exit_status", "duration_ns" };

	if (session->table)
		return session->table;
	session->stream = fdopen(fcntl(session->fd, F_DUPFD_CLOEXEC, 0), "w");
	if (!session->stream)
		cli_write_failed(session->output_name, errno);
	if (pmucnt_table_new(session->stream, session->options.format, &session->table))
		cli_die("out of memory");
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		pmucnt_table_add_column(session->table, keys[i], NULL, 0, 0);
	for (unsigned int i = 0; i < session->nr_events; i++) {
		if (has_column(session, i))
			pmucnt_table_add_column(session->table, session->events[i].name, NULL, 0,
						0);
	}
	pmucnt_table_add_column(session->table, "ipc", NULL, 0, 0);
	return session->table;
}

static void flush(struct stat_session *session)
{
	const int err = pmucnt_table_flush(get_table(session));

	if (err)
		cli_write_failed(session->output_name, -err);
}

static void put_state(struct stat_session *session, const struct stat_tally *tally,
		      unsigned int row)
{
	enum pmucnt_state state = PMUCNT_STATE_OK;

	for (unsigned int i = 0; i < session->nr_events && state == PMUCNT_STATE_OK; i++) {
		if (stat_cell_applies(session, tally, row, i))
			state = stat_cell_state(stat_cell(session, tally, row, i));
	}
	pmucnt_table_text(session->table, pmucnt_state_name(state));
}

static void put_counts(struct stat_session *session, const struct stat_tally *tally,
		       unsigned int row)
{
	for (unsigned int i = 0; i < session->nr_events; i++) {
		const struct stat_cell *cell = stat_cell(session, tally, row, i);

		if (!has_column(session, i))
			continue;
		if (cell->sum.running_ns)
			pmucnt_table_u64(session->table, cell->sum.count);
		else
			pmucnt_table_missing(session->table);
	}
	pmucnt_table_double(session->table, stat_tally_figure(session, tally, row, STAT_FIGURE_IPC),
			    4);
}

static void print_tally(struct stat_session *session, const char *kind,
			const struct stat_tally *tally, int status)
{
	struct pmucnt_table *table = get_table(session);

	for (unsigned int i = 0; i < session->nr_groups; i++) {
		const struct stat_group *group = &session->groups[i];

		pmucnt_table_text(table, kind);
		pmucnt_table_u64(table, session->run_number);
		pmucnt_table_text(table, group->name);
		put_state(session, tally, group->row);
		pmucnt_table_u64(table, tally->end_ns);
		if (status < 0)
			pmucnt_table_missing(table);
		else
			pmucnt_table_u64(table, status);
		pmucnt_table_u64(table, tally->duration_ns);
		put_counts(session, tally, group->row);
		pmucnt_table_end_row(table);
	}
	flush(session);
}

static void print_interval(struct stat_session *session)
{
	print_tally(session, "interval", &session->interval, -1);
}

static void print_run(struct stat_session *session)
{
	const struct stat_run *run = &session->runs[session->nr_runs - 1];

	print_tally(session, "run", &run->tally, run->status);
}

enum statistic {
	MEAN,
	MEDIAN,
	MINIMUM,
	MAXIMUM,
	DEVIATION,
	NR_STATISTICS
};

static void put_figure(struct stat_session *session, enum statistic statistic, unsigned int row,
		       int figure)
{
	const struct stat_spread s = stat_spread(session, row, figure);
	const double values[] = { s.mean, s.median, s.min, s.max, s.deviation };
	const bool whole = figure != STAT_FIGURE_IPC &&
			   (statistic == MINIMUM || statistic == MAXIMUM);

	pmucnt_table_double(session->table, values[statistic], whole ? 0 : 4);
}

static void put_statistic(struct stat_session *session, const struct stat_tally *sum,
			  const struct stat_group *group, enum statistic statistic)
{
	static const char *const kinds[] = { "mean", "median", "min", "max", "deviation_pct" };
	struct pmucnt_table *table = get_table(session);

	pmucnt_table_text(table, kinds[statistic]);
	pmucnt_table_missing(table);
	pmucnt_table_text(table, group->name);
	put_state(session, sum, group->row);
	pmucnt_table_missing(table);
	pmucnt_table_missing(table);
	put_figure(session, statistic, group->row, STAT_FIGURE_DURATION);
	for (unsigned int i = 0; i < session->nr_events; i++) {
		if (has_column(session, i))
			put_figure(session, statistic, group->row, (int)i);
	}
	put_figure(session, statistic, group->row, STAT_FIGURE_IPC);
	pmucnt_table_end_row(table);
}

static void print_statistics(struct stat_session *session, const struct stat_tally *sum)
{
	if (session->options.repeat < 2)
		return;
	for (int statistic = 0; statistic < NR_STATISTICS; statistic++) {
		for (unsigned int i = 0; i < session->nr_groups; i++)
			put_statistic(session, sum, &session->groups[i], statistic);
	}
	flush(session);
}

const struct stat_printer stat_table_printer = {
	.interval = print_interval,
	.run = print_run,
	.summary = print_statistics,
};
