// SPDX-License-Identifier: GPL-2.0-only
/* The output for people, laid out as perf's is, with the locale's digits. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "session.h"

#define METRIC_WIDTH 35
#define THREAD_WIDTH 24
#define COLUMN_WIDTH 20
#define BAR_PERCENT 5
#define HEADING_EVERY 25

static const struct {
	const char *heading;
	int width;
} groupings[] = {
	[PMUCNT_LEVEL_MACHINE] = { "", 0 },
	[PMUCNT_LEVEL_CPU] = { " CPU       ", 10 },
	[PMUCNT_LEVEL_CORE] = { " core            cpus", 15 },
	[PMUCNT_LEVEL_DIE] = { " die          cpus", 12 },
	[PMUCNT_LEVEL_SOCKET] = { " socket cpus", 6 },
	[PMUCNT_LEVEL_NODE] = { " node   cpus", 6 },
};

static int unit_width(const struct stat_session *session)
{
	size_t width = strlen("unit");

	for (unsigned int i = 0; i < session->nr_items; i++)
		width = MAX(width, strlen(session->events[session->items[i].event].unit));
	return (int)width;
}

static void put_amount(struct stat_session *session, double count, double scale)
{
	const int decimals = scale == (double)(uint64_t)scale ? 0 : decimals_for(count * scale, 2);

	if (session->options.no_big_num)
		cli_put_format(&session->buffer, "%18.*f", decimals, count * scale);
	else
		cli_put_format(&session->buffer, "%'18.*f", decimals, count * scale);
}

static void put_start(struct stat_session *session, const struct stat_line *line)
{
	const enum pmucnt_level level = session->options.level;
	struct cli_buffer *out = &session->buffer;

	if (line->period == &session->interval)
		cli_put_format(out, "%6" PRIu64 ".%09" PRIu64 " ", line->period->end_ns / NS_PER_S,
			       line->period->end_ns % NS_PER_S);
	if (session->options.per_thread)
		cli_put_format(out, "%*s ", THREAD_WIDTH, line->group->printed);
	else if (level != PMUCNT_LEVEL_MACHINE)
		cli_put_format(out, "%-*s ", groupings[level].width, line->group->name);
	if (level != PMUCNT_LEVEL_MACHINE && level != PMUCNT_LEVEL_CPU)
		cli_put_format(out, "%4u ",
			       stat_is_tool(session, line->event) ?
				       1 :
				       pmucnt_row_event_cpus(line->row, line->event));
}

static void put_metric(struct cli_buffer *out, const struct stat_figure *metric)
{
	const size_t start = out->len;

	if (!isnan(metric->value))
		cli_put_format(out, " # %*.*f%s %s", 5 + metric->decimals, metric->decimals,
			       metric->value,
			       metric->decimals == 2 ? (metric->percent ? "%" : " ") :
						       (metric->percent ? " %" : ""),
			       metric->unit);
	while (out->len - start < METRIC_WIDTH)
		cli_put(out, " ");
}

static void end_line(struct cli_buffer *out)
{
	while (out->data[out->len - 1] == ' ')
		out->len--;
	cli_put(out, "\n");
}

static void put_remarks(struct stat_session *session, const struct stat_line *line)
{
	struct cli_buffer *out = &session->buffer;

	if (line->runs > 1 && !line->idle) {
		const struct stat_spread spread = stat_spread(session, line->group, line->event);

		cli_put_format(out, "  ( +-%6.2f%% )", stat_spread_error(&spread));
	}
	if (line->state == PMUCNT_STATE_PARTIAL)
		cli_put_format(out, "  (%.2f%%)",
			       100 * (double)line->running_ns / (double)line->wanted_ns);
	else if (!line->runs && line->state != PMUCNT_STATE_UNSUPPORTED &&
		 line->state != PMUCNT_STATE_STALE)
		cli_put_format(out, "  (%s)", pmucnt_state_name(line->state));
}

static void put_line(struct stat_session *session, const struct stat_line *line)
{
	const struct stat_event *event = &session->events[line->event];
	const char *missing = stat_missing_text(line);
	struct cli_buffer *out = &session->buffer;
	unsigned int cursor;
	struct stat_figure metric = stat_first_figure(session, line, &cursor);

	put_start(session, line);
	if (missing)
		cli_put_format(out, "%18s", missing);
	else
		put_amount(session, (double)line->count / line->runs, event->scale);
	cli_put_format(out, " %-*s %-32s", unit_width(session), event->unit, line->label);
	if (line->group->cgroup) {
		cli_put(out, " ");
		cli_put(out, line->group->printed);
	}
	put_metric(out, &metric);
	put_remarks(session, line);
	end_line(out);

	while (stat_next_figure(session, line, &cursor, &metric)) {
		put_start(session, line);
		cli_put_format(out, "%*s", 52 + unit_width(session), "");
		put_metric(out, &metric);
		end_line(out);
	}
}

static int column_width(const struct stat_column *column)
{
	return MAX((int)strlen(column->title), COLUMN_WIDTH);
}

static void put_row(struct stat_session *session, const struct stat_line *line)
{
	struct cli_buffer *out = &session->buffer;
	const size_t start = out->len;

	/* The titles go above the first row, and start where its figures do. */
	if (!session->has_heading) {
		put_start(session, line);
		if (out->len > start)
			memset(out->data + start, ' ', out->len - start);
		for (unsigned int i = 0; i < session->nr_columns; i++)
			cli_put_format(out, "%*s ", column_width(&session->columns[i]),
				       session->columns[i].title);
		cli_put(out, "\n");
		session->has_heading = true;
	}
	put_start(session, line);
	for (unsigned int i = 0; i < session->nr_columns; i++) {
		const struct stat_figure figure = stat_column_figure(&session->columns[i], line);
		const int width = column_width(&session->columns[i]);

		if (isnan(figure.value))
			cli_put_format(out, "%*s ", width, "-");
		else
			cli_put_format(out, "%*.*f ", width, figure.decimals, figure.value);
	}
	cli_put_format(out, "%s\n", line->group->cgroup ? line->group->printed : "");
}

static void put_period(struct stat_session *session, const struct stat_period *period)
{
	if (session->options.metric_only)
		stat_walk_rows(session, period, put_row);
	else
		stat_walk_lines(session, period, put_line);
}

static void print_interval(struct stat_session *session)
{
	session->has_heading = session->nr_intervals % HEADING_EVERY;
	if (!session->has_heading && !session->options.metric_only)
		cli_put_format(&session->buffer,
			       "#           time%s             counts %*s events\n",
			       session->options.per_thread ?
				       "                 comm-pid" :
				       groupings[session->options.level].heading,
			       unit_width(session), "unit");
	put_period(session, &session->interval);
	stat_output_flush(session);
}

static void put_title(struct stat_session *session)
{
	const struct stat_options *options = &session->options;
	struct cli_buffer *out = &session->buffer;

	cli_put(out, "\n Performance counter stats for ");
	if (options->cli.cpu_list) {
		cli_put(out, "'CPU(s) ");
		cli_put_escaped(out, PMUCNT_FORMAT_TABLE, options->cli.cpu_list);
	} else if (options->all_cpus || options->every_thread) {
		cli_put(out, "'system wide");
	} else if (session->pids.count) {
		cli_put(out, options->tid_list ? "thread id '" : "process id '");
		for (unsigned int i = 0; i < session->pids.count; i++)
			cli_put_format(out, "%s%d", i ? "," : "", session->pids.ids[i]);
	} else {
		for (char **word = options->command; *word; word++) {
			cli_put(out, word == options->command ? "'" : " ");
			cli_put_escaped(out, PMUCNT_FORMAT_TABLE, *word);
		}
	}
	cli_put(out, "'");
	if (session->sum.nr_runs > 1)
		cli_put_format(out, " (%u runs)", session->sum.nr_runs);
	cli_put(out, session->nr_items ? ":\n\n" : ":\n");
}

static void put_times(struct stat_session *session)
{
	const uint64_t *usage_ns = session->sum.usage_ns;
	struct cli_buffer *out = &session->buffer;

	cli_put_format(out, "\n %17.9f seconds time elapsed\n\n",
		       (double)pmucnt_rows_duration_ns(session->sum.rows) / 1e9);
	if (stat_counts_cpus(&session->options) || session->pids.count ||
	    session->options.every_thread)
		return;
	cli_put_format(out, " %17.9f seconds user\n %17.9f seconds sys\n\n",
		       (double)usage_ns[0] / 1e9, (double)usage_ns[1] / 1e9);
}

static void put_spread(struct stat_session *session, const struct stat_spread *spread, double scale)
{
	put_amount(session, spread->mean, scale);
	put_amount(session, spread->median, scale);
	put_amount(session, spread->min, scale);
	put_amount(session, spread->max, scale);
	cli_put_format(&session->buffer, " %8.2f%%  ", spread->deviation);
}

/* These lines start with '#' so that scripts which pick a count by its event's name can skip them. */
static void put_spread_line(struct stat_session *session, const struct stat_line *line)
{
	const struct stat_spread spread = stat_spread(session, line->group, line->event);
	const struct stat_event *event = &session->events[line->event];

	if (spread.count < 2 || line->idle)
		return;
	cli_put(&session->buffer, "#");
	put_spread(session, &spread, event->scale);
	if (session->options.level != PMUCNT_LEVEL_MACHINE)
		cli_put_format(&session->buffer, "%s ", line->group->printed ?: line->group->name);
	if (line->group->cgroup && *line->group->cgroup) {
		cli_put(&session->buffer, line->group->printed);
		cli_put(&session->buffer, " ");
	}
	cli_put_format(&session->buffer, *event->unit ? "%s (%s)\n" : "%s%s\n", line->label,
		       event->unit);
}

/* A run's bar grows with its distance from the mean. */
static void put_each_time(struct stat_session *session, double mean_ns)
{
	const struct stat_group *const group = session->groups;
	struct cli_buffer *out = &session->buffer;

	cli_put_format(out, "\n%10s# Table of individual measurements:\n", "");
	for (unsigned int run = 0; run < group->nr_runs; run++) {
		const double ns = stat_figure_in_run(session, group, STAT_FIGURE_DURATION(session),
						     run);
		const double percent = ns ? MIN(100 * fabs(ns - mean_ns) / ns, 100) : 0;

		cli_put_format(out, " %17.6f (%+.6f) ", ns / 1e9, (ns - mean_ns) / 1e9);
		for (int i = 0; i <= (int)percent / BAR_PERCENT; i++)
			cli_put(out, "#");
		cli_put(out, "\n");
	}
	cli_put_format(out, "\n%10s# Final result:", "");
}

static void put_repeats(struct stat_session *session)
{
	const struct stat_spread time = stat_spread(session, session->groups,
						    STAT_FIGURE_DURATION(session));
	const double error = stat_spread_error(&time);
	struct cli_buffer *out = &session->buffer;

	if (session->options.table)
		put_each_time(session, time.mean);
	cli_put_format(out, "\n %17.6f +- %.6f seconds time elapsed  ( +-%6.2f%% )\n\n",
		       time.mean / 1e9, time.mean * error / 1e11, error);
	if (session->options.as_perf || session->options.metric_only)
		return;
	cli_put_format(out, "#%18s%18s%18s%18s %9s\n", "mean", "median", "minimum", "maximum",
		       "deviation");
	stat_walk_lines(session, &session->sum, put_spread_line);
	cli_put(out, "#");
	put_spread(session, &time, 1e-6);
	cli_put(out, "duration (msec)\n\n");
}

static void print_sum(struct stat_session *session)
{
	put_title(session);
	session->has_heading = false;
	put_period(session, &session->sum);
	if (session->sum.nr_runs > 1)
		put_repeats(session);
	else
		put_times(session);
	stat_output_flush(session);
}

const struct stat_printer stat_human_printer = {
	.interval = print_interval,
	.sum = print_sum,
};
