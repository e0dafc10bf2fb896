// SPDX-License-Identifier: GPL-2.0-only
/* -x and -j, byte for byte as perf 6.1 writes them. */
#include <math.h>

#include "stat.h"

static void put_time(struct stat_buffer *out, uint64_t ns, unsigned int width)
{
	stat_put_number(out, ns / CLI_NS_PER_S, width, ' ');
	stat_put(out, ".");
	stat_put_number(out, ns % CLI_NS_PER_S, 9, '0');
}

/* perf stops at the first CPU of a group that has no count. */
static unsigned int cpus_of(const struct stat_line *line)
{
	return line->cell->cpus ? line->cell->cpus : 1;
}

static bool is_interval(const struct stat_session *session, const struct stat_line *line)
{
	return line->tally == &session->interval;
}

static void put_count(struct stat_buffer *out, const struct stat_event *event,
		      const struct stat_cell *cell, bool json)
{
	const char *missing = stat_missing_text(cell);
	const bool whole = event->scale == (double)(uint64_t)event->scale;

	if (missing) {
		stat_put(out, missing);
	} else if (event->scale == 1 && cell->runs == 1) {
		stat_put_number(out, cell->sum.count, 0, ' ');
		stat_put(out, json ? ".000000" : "");
	} else {
		stat_put_fixed(out, stat_cell_mean(cell) * event->scale, json ? 6 : whole ? 0 : 2);
	}
}

static void put_noise(struct stat_session *session, const struct stat_line *line)
{
	struct stat_spread spread = { 0 };

	if (!is_interval(session, line))
		spread = stat_spread(session, line->group->row, (int)line->event);
	stat_put_fixed(&session->buffer, stat_spread_error(&spread), 2);
}

static void put_running(struct stat_buffer *out, const struct stat_line *line)
{
	stat_put_number(out, line->cell->sum.running_ns / line->tally->nr_runs, 0, ' ');
}

/* perf divides integers here, so its decimals are always zero. */
static void put_percent(struct stat_buffer *out, const struct stat_value *sum)
{
	unsigned int percent = 100;

	if (sum->running_ns < sum->enabled_ns) {
		percent = (unsigned int)(100 * (double)sum->running_ns / (double)sum->enabled_ns);
		percent = percent < 100 ? percent : 99;
	}
	stat_put_number(out, percent, 0, ' ');
	stat_put(out, ".00");
}

static void csv_start(struct stat_session *session, const struct stat_line *line, bool first)
{
	const struct stat_options *options = &session->options;
	struct stat_buffer *out = &session->buffer;

	if (is_interval(session, line)) {
		put_time(out, line->tally->end_ns, 6);
		stat_put(out, options->separator);
	} else if (first && options->summary && !options->no_csv_summary) {
		stat_printf(out, "%16s%s", "summary", options->separator);
	}
	if (options->aggregation == STAT_GLOBAL)
		return;
	stat_put(out, line->group->name);
	stat_put(out, options->separator);
	if (options->aggregation == STAT_PER_CPU)
		return;
	stat_put_number(out, cpus_of(line), 0, ' ');
	stat_put(out, options->separator);
}

static void csv_end(struct stat_buffer *out, const char *separator,
		    const struct stat_figure *metric)
{
	stat_put(out, separator);
	if (!isnan(metric->value))
		stat_put_fixed(out, metric->value, metric->decimals);
	stat_put(out, separator);
	if (!isnan(metric->value))
		stat_put(out, metric->unit);
	stat_put(out, "\n");
}

/* How many empty fields perf puts before a metric that has a line to itself. */
static unsigned int csv_padding(enum stat_aggregation aggregation)
{
	if (aggregation == STAT_GLOBAL)
		return 3;
	return aggregation == STAT_PER_CPU || aggregation == STAT_PER_NODE ? 4 : 5;
}

static void csv_line(struct stat_session *session, const struct stat_line *line)
{
	const struct stat_event *event = &session->events[line->event];
	const char *separator = session->options.separator;
	struct stat_buffer *out = &session->buffer;
	const unsigned int row = line->group->row;
	struct stat_figure metric = stat_metric_get(session, line->tally, row, line->event);

	csv_start(session, line, true);
	put_count(out, event, line->cell, false);
	stat_put(out, separator);
	stat_put(out, event->unit);
	stat_put(out, separator);
	stat_put(out, event->label);
	stat_put(out, separator);
	if (session->options.repeat > 1) {
		put_noise(session, line);
		stat_put(out, "%");
		stat_put(out, separator);
	}
	put_running(out, line);
	stat_put(out, separator);
	put_percent(out, &line->cell->sum);
	csv_end(out, separator, &metric);

	if (!stat_metric_get_stalls(session, line->tally, row, line->event, &metric))
		return;
	csv_start(session, line, false);
	for (unsigned int i = 0; i < csv_padding(session->options.aggregation); i++)
		stat_put(out, separator);
	csv_end(out, separator, &metric);
}

static void json_start(struct stat_session *session, const struct stat_line *line)
{
	static const char *const keys[] = {
		[STAT_PER_CPU] = "\"cpu\" : \"",   [STAT_PER_CORE] = "\"core\" : \"",
		[STAT_PER_DIE] = "\"die\" : \"",   [STAT_PER_SOCKET] = "\"socket\" : \"",
		[STAT_PER_NODE] = "\"node\" : \"",
	};
	const enum stat_aggregation aggregation = session->options.aggregation;
	struct stat_buffer *out = &session->buffer;

	stat_put(out, "{");
	if (is_interval(session, line)) {
		stat_put(out, "\"interval\" : ");
		put_time(out, line->tally->end_ns, 0);
		stat_put(out, ", ");
	}
	if (aggregation == STAT_GLOBAL)
		return;
	stat_put(out, keys[aggregation]);
	if (aggregation == STAT_PER_CPU) {
		stat_put_number(out, line->group->ids[0], 0, ' ');
		stat_put(out, "\", ");
		return;
	}
	stat_put(out, line->group->name);
	stat_put(out, "\", \"aggregate-number\" : ");
	stat_put_number(out, cpus_of(line), 0, ' ');
	stat_put(out, ", ");
}

static void json_end(struct stat_buffer *out, const struct stat_figure *metric)
{
	stat_put(out, "\"metric-value\" : ");
	stat_put_fixed(out, isnan(metric->value) ? 0 : metric->value, 6);
	stat_put(out, ", \"metric-unit\" : \"");
	stat_put(out, metric->unit);
	stat_put(out, "\"}\n");
}

static void json_line(struct stat_session *session, const struct stat_line *line)
{
	const struct stat_event *event = &session->events[line->event];
	struct stat_buffer *out = &session->buffer;
	const unsigned int row = line->group->row;
	struct stat_figure metric = stat_metric_get(session, line->tally, row, line->event);

	json_start(session, line);
	stat_put(out, "\"counter-value\" : \"");
	put_count(out, event, line->cell, true);
	stat_put(out, "\", \"unit\" : ");
	stat_put_escaped(out, PMUCNT_FORMAT_JSON, event->unit);
	stat_put(out, ", \"event\" : ");
	stat_put_escaped(out, PMUCNT_FORMAT_JSON, event->label);
	if (session->options.repeat > 1) {
		stat_put(out, ", \"variance\" : ");
		put_noise(session, line);
	}
	stat_put(out, ", \"event-runtime\" : ");
	put_running(out, line);
	stat_put(out, ", \"pcnt-running\" : ");
	put_percent(out, &line->cell->sum);
	stat_put(out, ", ");
	json_end(out, &metric);

	if (!stat_metric_get_stalls(session, line->tally, row, line->event, &metric))
		return;
	json_start(session, line);
	json_end(out, &metric);
}

static void print_tally(struct stat_session *session, const struct stat_tally *tally)
{
	stat_walk_lines(session, tally, session->options.json ? json_line : csv_line);
	stat_output_flush(session);
}

static void print_interval(struct stat_session *session)
{
	print_tally(session, &session->interval);
}

const struct stat_printer stat_perf_printer = {
	.interval = print_interval,
	.summary = print_tally,
};
