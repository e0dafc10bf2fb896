// SPDX-License-Identifier: GPL-2.0-only
/* The output for people, laid out as perf's is, with the locale's digits. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "stat.h"

#define METRIC_WIDTH 35
#define HEADING_EVERY 25

/* Indexed by enum stat_aggregation. */
static const struct {
	const char *heading;
	int width;
} groupings[] = {
	{ "", 0 },
	{ " CPU       ", 10 },
	{ " core            cpus", 15 },
	{ " die          cpus", 12 },
	{ " socket cpus", 6 },
	{ " node   cpus", 6 },
};

static int unit_width(const struct stat_session *session)
{
	size_t width = strlen("unit");

	for (unsigned int i = 0; i < session->nr_events; i++) {
		if (strlen(session->events[i].unit) > width)
			width = strlen(session->events[i].unit);
	}
	return (int)width;
}

static void put_amount(struct stat_session *session, double count, double scale)
{
	const int decimals = scale == (double)(uint64_t)scale ? 0 : 2;

	if (session->options.no_big_num)
		stat_printf(&session->buffer, "%18.*f", decimals, count * scale);
	else
		stat_printf(&session->buffer, "%'18.*f", decimals, count * scale);
}

static void put_start(struct stat_session *session, const struct stat_line *line)
{
	const enum stat_aggregation aggregation = session->options.aggregation;
	struct stat_buffer *out = &session->buffer;

	if (line->tally == &session->interval)
		stat_printf(out, "%6" PRIu64 ".%09" PRIu64 " ", line->tally->end_ns / CLI_NS_PER_S,
			    line->tally->end_ns % CLI_NS_PER_S);
	if (aggregation != STAT_GLOBAL)
		stat_printf(out, "%-*s ", groupings[aggregation].width, line->group->name);
	if (aggregation != STAT_GLOBAL && aggregation != STAT_PER_CPU)
		stat_printf(out, "%4u ", line->cell->cpus);
}

static void put_metric(struct stat_buffer *out, const struct stat_figure *metric)
{
	const size_t start = out->len;

	if (!isnan(metric->value))
		stat_printf(out, " # %*.*f%s %s", 5 + metric->decimals, metric->decimals,
			    metric->value,
			    metric->decimals == 2 ? (metric->percent ? "%" : " ") :
						    (metric->percent ? " %" : ""),
			    metric->unit);
	while (out->len - start < METRIC_WIDTH)
		stat_put(out, " ");
}

static void end_line(struct stat_buffer *out)
{
	while (out->data[out->len - 1] == ' ')
		out->len--;
	stat_put(out, "\n");
}

static void put_remarks(struct stat_session *session, const struct stat_line *line)
{
	const struct stat_value *sum = &line->cell->sum;
	struct stat_buffer *out = &session->buffer;

	if (line->cell->runs > 1) {
		const struct stat_spread spread = stat_spread(session, line->group->row,
							      (int)line->event);

		stat_printf(out, "  ( +-%6.2f%% )", stat_spread_error(&spread));
	}
	if (sum->running_ns && sum->running_ns < sum->enabled_ns)
		stat_printf(out, "  (%.2f%%)",
			    100 * (double)sum->running_ns / (double)sum->enabled_ns);
	else if (!sum->running_ns && sum->state != PMUCNT_STATE_UNSUPPORTED &&
		 sum->state != PMUCNT_STATE_STALE)
		stat_printf(out, "  (%s)", pmucnt_state_name(sum->state));
}

static void put_line(struct stat_session *session, const struct stat_line *line)
{
	const struct stat_event *event = &session->events[line->event];
	const char *missing = stat_missing_text(line->cell);
	struct stat_buffer *out = &session->buffer;
	const unsigned int row = line->group->row;
	struct stat_figure metric = stat_metric_get(session, line->tally, row, line->event);

	put_start(session, line);
	if (missing)
		stat_printf(out, "%18s", missing);
	else
		put_amount(session, stat_cell_mean(line->cell), event->scale);
	stat_printf(out, " %-*s %-32s", unit_width(session), event->unit, event->label);
	put_metric(out, &metric);
	put_remarks(session, line);
	end_line(out);

	if (!stat_metric_get_stalls(session, line->tally, row, line->event, &metric))
		return;
	put_start(session, line);
	stat_printf(out, "%*s", 52 + unit_width(session), "");
	put_metric(out, &metric);
	end_line(out);
}

static void print_interval(struct stat_session *session)
{
	if (session->nr_intervals % HEADING_EVERY == 0)
		stat_printf(&session->buffer, "#           time%s             counts %*s events\n",
			    groupings[session->options.aggregation].heading, unit_width(session),
			    "unit");
	stat_walk_lines(session, &session->interval, put_line);
	stat_output_flush(session);
}

static void put_title(struct stat_session *session)
{
	const struct stat_options *options = &session->options;
	struct stat_buffer *out = &session->buffer;

	stat_put(out, "\n Performance counter stats for ");
	if (options->cli.cpu_list) {
		stat_put(out, "'CPU(s) ");
		stat_put_escaped(out, PMUCNT_FORMAT_TABLE, options->cli.cpu_list);
	} else if (options->all_cpus) {
		stat_put(out, "'system wide");
	} else if (session->pids.count) {
		for (unsigned int i = 0; i < session->pids.count; i++)
			stat_printf(out, "%s%d", i ? "," : "process id '", session->pids.ids[i]);
	} else {
		for (char **word = options->command; *word; word++) {
			stat_put(out, word == options->command ? "'" : " ");
			stat_put_escaped(out, PMUCNT_FORMAT_TABLE, *word);
		}
	}
	stat_put(out, "'");
	if (session->nr_runs > 1)
		stat_printf(out, " (%u runs)", session->nr_runs);
	stat_put(out, ":\n\n");
}

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void put_times(struct stat_session *session)
{
	const struct stat_run *run = &session->runs[0];
	struct stat_buffer *out = &session->buffer;

	stat_printf(out, "\n %17.9f seconds time elapsed\n\n",
		    (double)run->tally.duration_ns / 1e9);
	if (stat_counts_cpus(&session->options) || session->pids.count)
		return;
	stat_printf(out, " %17.9f seconds user\n %17.9f seconds sys\n\n",
		    seconds(run->usage.ru_utime), seconds(run->usage.ru_stime));
}

static void put_spread(struct stat_session *session, const struct stat_spread *spread, double scale)
{
	put_amount(session, spread->mean, scale);
	put_amount(session, spread->median, scale);
	put_amount(session, spread->min, scale);
	put_amount(session, spread->max, scale);
	stat_printf(&session->buffer, " %8.2f%%  ", spread->deviation);
}

/* These lines start with '#' so that scripts which pick a count by its event's name can skip them. */
static void put_spread_line(struct stat_session *session, const struct stat_line *line)
{
	const struct stat_spread spread = stat_spread(session, line->group->row, (int)line->event);
	const struct stat_event *event = &session->events[line->event];

	if (spread.count < 2)
		return;
	stat_put(&session->buffer, "#");
	put_spread(session, &spread, event->scale);
	if (session->options.aggregation != STAT_GLOBAL)
		stat_printf(&session->buffer, "%s ", line->group->name);
	stat_printf(&session->buffer, *event->unit ? "%s (%s)\n" : "%s%s\n", event->label,
		    event->unit);
}

static void put_repeats(struct stat_session *session, const struct stat_tally *sum)
{
	const struct stat_spread time = stat_spread(session, 0, STAT_FIGURE_DURATION);
	const double error = stat_spread_error(&time);
	struct stat_buffer *out = &session->buffer;

	stat_printf(out, "\n %17.6f +- %.6f seconds time elapsed  ( +-%6.2f%% )\n\n",
		    time.mean / 1e9, time.mean * error / 1e11, error);
	stat_printf(out, "#%18s%18s%18s%18s %9s\n", "mean", "median", "minimum", "maximum",
		    "deviation");
	stat_walk_lines(session, sum, put_spread_line);
	stat_put(out, "#");
	put_spread(session, &time, 1e-6);
	stat_put(out, "duration (msec)\n\n");
}

static void print_summary(struct stat_session *session, const struct stat_tally *sum)
{
	put_title(session);
	stat_walk_lines(session, sum, put_line);
	if (session->nr_runs > 1)
		put_repeats(session, sum);
	else
		put_times(session);
	stat_output_flush(session);
}

const struct stat_printer stat_human_printer = {
	.interval = print_interval,
	.summary = print_summary,
};
