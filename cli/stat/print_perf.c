// SPDX-License-Identifier: GPL-2.0-only
/* -x and -j, byte for byte as perf 6.1 writes them. */
#include <math.h>

#include "session.h"

/* perf stops at the first CPU of a group that has no count. */
static unsigned int cpus_of(const struct stat_line *line)
{
	return pmucnt_row_event_cpus(line->row, line->event) ?: 1;
}

static bool is_interval(const struct stat_session *session, const struct stat_line *line)
{
	return line->period == &session->interval;
}

static void put_count(struct cli_buffer *out, const struct stat_event *event,
		      const struct stat_line *line, bool json)
{
	const char *missing = stat_missing_text(line);
	const bool whole = event->scale == (double)(uint64_t)event->scale;

	if (missing) {
		cli_put(out, missing);
	} else if (event->scale == 1 && line->runs == 1) {
		cli_put_number(out, line->count);
		cli_put(out, json ? ".000000" : "");
	} else {
		cli_put_fixed(out, (double)line->count / line->runs * event->scale,
			      json  ? 6 :
			      whole ? 0 :
				      2);
	}
}

static void put_noise(struct stat_session *session, const struct stat_line *line)
{
	struct stat_spread spread = { 0 };

	if (!is_interval(session, line))
		spread = stat_spread(session, line->group, line->event);
	cli_put_fixed(&session->buffer, stat_spread_error(&spread), 2);
}

static void put_running(struct cli_buffer *out, const struct stat_line *line)
{
	cli_put_number(out, line->running_ns / line->period->nr_runs);
}

/* perf divides integers here, so its decimals are always zero. */
static void put_percent(struct cli_buffer *out, const struct stat_line *line)
{
	unsigned int percent;

	if (line->running_ns >= line->wanted_ns) {
		cli_put(out, "100.00");
		return;
	}
	percent = (unsigned int)(100 * (double)line->running_ns / (double)line->wanted_ns);
	cli_put_number(out, MIN(percent, 99U));
	cli_put(out, ".00");
}

static void csv_start(struct stat_session *session, const struct stat_line *line, bool first)
{
	const struct stat_options *options = &session->options;
	struct cli_buffer *out = &session->buffer;

	if (is_interval(session, line))
		cli_put_buffer(out, &session->opening);
	else if (first && options->summary && !options->no_csv_summary)
		cli_put_format(out, "%16s%s", "summary", options->separator);
	if (options->level == PMUCNT_LEVEL_MACHINE)
		return;
	cli_put(out, line->group->printed ?: line->group->name);
	cli_put(out, options->separator);
	if (options->level == PMUCNT_LEVEL_CPU)
		return;
	cli_put_number(out, cpus_of(line));
	cli_put(out, options->separator);
}

static void csv_end(struct cli_buffer *out, const char *separator, const struct stat_figure *metric)
{
	cli_put(out, separator);
	if (!isnan(metric->value))
		cli_put_fixed(out, metric->value, metric->decimals);
	cli_put(out, separator);
	if (!isnan(metric->value))
		cli_put(out, metric->unit);
	cli_put(out, "\n");
}

/* How many empty fields perf puts before a metric that has a line to itself. */
static unsigned int csv_padding(enum pmucnt_level level)
{
	if (level == PMUCNT_LEVEL_MACHINE)
		return 3;
	return level == PMUCNT_LEVEL_CPU || level == PMUCNT_LEVEL_NODE ? 4 : 5;
}

static void csv_line(struct stat_session *session, const struct stat_line *line)
{
	const struct stat_event *event = &session->events[line->event];
	const char *separator = session->options.separator;
	const char *cgroup = line->group->cgroup ? line->group->printed : NULL;
	struct cli_buffer *out = &session->buffer;
	unsigned int cursor;
	struct stat_figure metric = stat_first_figure(session, line, &cursor);

	csv_start(session, line, true);
	put_count(out, event, line, false);
	cli_put(out, separator);
	cli_put(out, event->unit);
	cli_put(out, separator);
	cli_put(out, line->label);
	cli_put(out, separator);
	if (cgroup) {
		cli_put(out, cgroup);
		cli_put(out, separator);
	}
	if (session->options.repeat > 1) {
		put_noise(session, line);
		cli_put(out, "%");
		cli_put(out, separator);
	}
	put_running(out, line);
	cli_put(out, separator);
	put_percent(out, line);
	csv_end(out, separator, &metric);

	while (stat_next_figure(session, line, &cursor, &metric)) {
		csv_start(session, line, false);
		for (unsigned int i = 0; i < csv_padding(session->options.level) + !!cgroup; i++)
			cli_put(out, separator);
		csv_end(out, separator, &metric);
	}
}

static void csv_heading(struct stat_session *session)
{
	static const char *const keys[] = {
		[PMUCNT_LEVEL_CPU] = "cpu",   [PMUCNT_LEVEL_CORE] = "core",
		[PMUCNT_LEVEL_DIE] = "die",   [PMUCNT_LEVEL_SOCKET] = "socket",
		[PMUCNT_LEVEL_NODE] = "node",
	};
	const struct stat_options *options = &session->options;
	const char *separator = options->separator;
	struct cli_buffer *out = &session->buffer;

	if (options->cli.interval_ns)
		cli_put_format(out, " time%s", separator);
	if (options->level != PMUCNT_LEVEL_MACHINE)
		cli_put_format(out, "%s%s", options->per_thread ? "comm-pid" : keys[options->level],
			       separator);
	if (options->level != PMUCNT_LEVEL_MACHINE && options->level != PMUCNT_LEVEL_CPU)
		cli_put_format(out, "cpus%s", separator);
	if (stat_counts_cgroups(options))
		cli_put_format(out, "cgroup%s", separator);
	for (unsigned int i = 0; i < session->nr_columns; i++)
		cli_put_format(out, "%s%s", session->columns[i].title, separator);
	cli_put(out, "\n");
	session->has_heading = true;
}

static void csv_row(struct stat_session *session, const struct stat_line *line)
{
	struct cli_buffer *out = &session->buffer;

	if (!session->has_heading)
		csv_heading(session);
	csv_start(session, line, true);
	if (line->group->cgroup)
		cli_put_format(out, "%s%s", line->group->printed, session->options.separator);
	for (unsigned int i = 0; i < session->nr_columns; i++) {
		const struct stat_figure figure = stat_column_figure(&session->columns[i], line);

		if (!isnan(figure.value))
			cli_put_fixed(out, figure.value, figure.decimals);
		cli_put(out, session->options.separator);
	}
	cli_put(out, "\n");
}

static void json_start(struct stat_session *session, const struct stat_line *line)
{
	static const char *const keys[] = {
		[PMUCNT_LEVEL_CPU] = "\"cpu\" : \"",   [PMUCNT_LEVEL_CORE] = "\"core\" : \"",
		[PMUCNT_LEVEL_DIE] = "\"die\" : \"",   [PMUCNT_LEVEL_SOCKET] = "\"socket\" : \"",
		[PMUCNT_LEVEL_NODE] = "\"node\" : \"",
	};
	const enum pmucnt_level level = session->options.level;
	struct cli_buffer *out = &session->buffer;

	cli_put(out, "{");
	if (is_interval(session, line))
		cli_put_buffer(out, &session->opening);
	if (level == PMUCNT_LEVEL_MACHINE)
		return;
	if (session->options.per_thread) {
		cli_put_format(out, "\"thread\" : %s, ", line->group->printed);
		return;
	}
	cli_put(out, keys[level]);
	if (level == PMUCNT_LEVEL_CPU) {
		cli_put_number(out, line->group->ids[0]);
		cli_put(out, "\", ");
		return;
	}
	cli_put(out, line->group->name);
	cli_put(out, "\", \"aggregate-number\" : ");
	cli_put_number(out, cpus_of(line));
	cli_put(out, ", ");
}

static void json_end(struct cli_buffer *out, const struct stat_figure *metric)
{
	cli_put(out, "\"metric-value\" : ");
	cli_put_fixed(out, isnan(metric->value) ? 0 : metric->value, MAX(metric->decimals, 6));
	cli_put(out, ", \"metric-unit\" : \"");
	cli_put(out, metric->unit);
	cli_put(out, "\"}\n");
}

static void json_line(struct stat_session *session, const struct stat_line *line)
{
	const struct stat_event *event = &session->events[line->event];
	struct cli_buffer *out = &session->buffer;
	unsigned int cursor;
	struct stat_figure metric = stat_first_figure(session, line, &cursor);

	json_start(session, line);
	cli_put(out, "\"counter-value\" : \"");
	put_count(out, event, line, true);
	cli_put(out, "\", \"unit\" : ");
	cli_put_escaped(out, PMUCNT_FORMAT_JSON, event->unit);
	cli_put(out, ", \"event\" : ");
	cli_put_escaped(out, PMUCNT_FORMAT_JSON, line->label);
	if (line->group->cgroup) {
		cli_put(out, ", \"cgroup\" : ");
		cli_put(out, line->group->printed);
	}
	if (session->options.repeat > 1) {
		cli_put(out, ", \"variance\" : ");
		put_noise(session, line);
	}
	cli_put(out, ", \"event-runtime\" : ");
	put_running(out, line);
	cli_put(out, ", \"pcnt-running\" : ");
	put_percent(out, line);
	cli_put(out, ", ");
	json_end(out, &metric);

	while (stat_next_figure(session, line, &cursor, &metric)) {
		json_start(session, line);
		json_end(out, &metric);
	}
}

/* An object for each row, with a key for each column. */
static void json_row(struct stat_session *session, const struct stat_line *line)
{
	struct cli_buffer *out = &session->buffer;

	json_start(session, line);
	if (line->group->cgroup)
		cli_put_format(out, "\"cgroup\" : %s, ", line->group->printed);
	for (unsigned int i = 0; i < session->nr_columns; i++) {
		const struct stat_figure figure = stat_column_figure(&session->columns[i], line);

		cli_put_format(out, "\"%s\" : \"", figure.unit);
		if (isnan(figure.value))
			cli_put(out, "none");
		else
			cli_put_fixed(out, figure.value, figure.decimals);
		cli_put(out, "\", ");
	}
	if (out->data[out->len - 1] == ' ')
		out->len -= strlen(", ");
	cli_put(out, "}\n");
}

static void print_period(struct stat_session *session, const struct stat_period *period)
{
	if (session->options.metric_only)
		stat_walk_rows(session, period, session->options.json ? json_row : csv_row);
	else
		stat_walk_lines(session, period, session->options.json ? json_line : csv_line);
	stat_output_flush(session);
}

static void print_interval(struct stat_session *session)
{
	const struct stat_options *options = &session->options;
	struct cli_buffer *opening = &session->opening;

	opening->len = 0;
	cli_put(opening, options->json ? "\"interval\" : " : "");
	cli_put_seconds(opening, session->interval.end_ns, options->json ? 0 : 6);
	cli_put(opening, options->json ? ", " : options->separator);
	print_period(session, &session->interval);
}

static void print_sum(struct stat_session *session)
{
	print_period(session, &session->sum);
}

const struct stat_printer stat_perf_printer = {
	.interval = print_interval,
	.sum = print_sum,
};
