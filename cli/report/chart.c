// SPDX-License-Identifier: GPL-2.0-only
/* Resampling a recording into the columns of a chart. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "chart.h"

#define MAX_COLUMNS 440
#define MAX_BANDS 128

/* Stands for IPC where an event's index would be. */
#define IPC PMUCNT_MAX_EVENTS

struct builder {
	struct chart *chart;
	/* The columns from @first to @last have the intervals that are in the rows. */
	unsigned int first;
	unsigned int last;
	struct pmucnt_rows *rows;
	/* The row of each of the chart's groups, or NULL if it is missing from these columns. */
	const struct pmucnt_row **members;
	bool line_per_group;
};

static double measure(const struct pmucnt_row *row, unsigned int event)
{
	if (!row)
		return NAN;
	return event == IPC ? pmucnt_row_ipc(row) : pmucnt_row_rate(row, event);
}

static void add_panel(struct chart *chart, struct panel *panel, unsigned int nr_series,
		      unsigned int stride)
{
	panel->nr_series = nr_series;
	panel->series = cli_check_alloc(calloc(nr_series, sizeof(*panel->series)));
	for (unsigned int i = 0; i < nr_series; i++) {
		struct series *series = &panel->series[i];

		series->name = pmucnt_row_name(stride ? pmucnt_rows_get(chart->groups, i * stride) :
							pmucnt_rows_total(chart->groups));
		series->values = cli_check_alloc(calloc(chart->nr_columns, sizeof(double)));
		for (unsigned int column = 0; column < chart->nr_columns; column++)
			series->values[column] = NAN;
	}
}

static void add_panels(const struct builder *builder, const struct pmucnt_source *source)
{
	struct chart *chart = builder->chart;
	const unsigned int nr_events = MIN(pmucnt_source_nr_events(source), CHART_MAX_EVENTS);
	const unsigned int nr_groups = pmucnt_rows_count(chart->groups);
	const bool has_ipc = !isnan(pmucnt_row_ipc(pmucnt_rows_total(chart->groups)));

	if (pmucnt_source_nr_events(source) > CHART_MAX_EVENTS)
		cli_warn("drawing only the first %d events; choose with -e", CHART_MAX_EVENTS);
	chart->nr_lines = nr_events + has_ipc;
	for (unsigned int i = 0; i < chart->nr_lines; i++) {
		chart->lines[i].event = i < nr_events ? pmucnt_source_event_name(source, i) : NULL;
		add_panel(chart, &chart->lines[i], builder->line_per_group ? nr_groups : 1,
			  builder->line_per_group);
	}

	chart->groups_per_band = howmany(nr_groups, MAX_BANDS);
	chart->nr_maps = 1 + has_ipc;
	chart->maps[0].event = pmucnt_source_event_name(source, 0);
	for (unsigned int i = 0; i < chart->nr_maps; i++)
		add_panel(chart, &chart->maps[i], howmany(nr_groups, chart->groups_per_band),
			  chart->groups_per_band);
}

/* Both lists are in order of id, with the unknown group, whose id is -1, last. */
static void match_groups(const struct builder *builder)
{
	const struct pmucnt_rows *groups = builder->chart->groups;
	unsigned int next = 0;

	for (unsigned int i = 0; i < pmucnt_rows_count(groups); i++) {
		const unsigned int id = pmucnt_row_id(pmucnt_rows_get(groups, i));
		const struct pmucnt_row *row = pmucnt_rows_get(builder->rows, next);

		while (row && (unsigned int)pmucnt_row_id(row) < id)
			row = pmucnt_rows_get(builder->rows, ++next);
		builder->members[i] = row && (unsigned int)pmucnt_row_id(row) == id ? row : NULL;
	}
}

/* Set each series to the mean of its @stride groups, or to the total if that is 0. */
static void fill_panel(const struct builder *builder, const struct panel *panel, unsigned int event,
		       unsigned int stride)
{
	const unsigned int nr_groups = pmucnt_rows_count(builder->chart->groups);

	for (unsigned int i = 0; i < panel->nr_series; i++) {
		double sum = 0, counted = 0;

		for (unsigned int j = i * stride; j < MIN((i + 1) * stride, nr_groups); j++) {
			const double value = measure(builder->members[j], event);

			sum += isnan(value) ? 0 : value;
			counted += !isnan(value);
		}
		if (stride)
			sum = counted ? sum / counted : NAN;
		else
			sum = measure(pmucnt_rows_total(builder->rows), event);
		for (unsigned int column = builder->first; column <= builder->last; column++)
			panel->series[i].values[column] = sum;
	}
}

static void fill_columns(const struct builder *builder)
{
	const struct chart *chart = builder->chart;

	match_groups(builder);
	for (unsigned int i = 0; i < chart->nr_lines; i++)
		fill_panel(builder, &chart->lines[i], chart->lines[i].event ? i : IPC,
			   builder->line_per_group);
	for (unsigned int i = 0; i < chart->nr_maps; i++)
		fill_panel(builder, &chart->maps[i], chart->maps[i].event ? 0 : IPC,
			   chart->groups_per_band);
}

/* An interval that is longer than a column, as after lost samples, colours all that it spans. */
static void resample(struct builder *builder, const struct range *range)
{
	const struct chart *chart = builder->chart;
	struct timeline timeline;

	timeline_open(&timeline, range);
	while (timeline_next(&timeline)) {
		const uint64_t column = timeline_bucket(&timeline, chart->column_ns);

		/* The file may have grown since the first pass. */
		if (column >= chart->nr_columns)
			break;
		if (timeline.nr_intervals > 1 && column != builder->last) {
			fill_columns(builder);
			pmucnt_rows_clear(builder->rows);
			builder->first = builder->last + 1;
		}
		builder->last = column;
		cli_check(pmucnt_rows_add(builder->rows, timeline.from, timeline.to));
	}
	fill_columns(builder);
	timeline_close(&timeline);
}

static void choose_columns(struct chart *chart, const struct report *report)
{
	const uint64_t span_ns = MAX(chart->totals.end_ns - chart->totals.start_ns, 1);
	const uint64_t unit_ns = report->source.interval_ns ? report->source.interval_ns :
							      MAX(report->info->interval_ns, 1);

	chart->column_ns = unit_ns * howmany(howmany(span_ns, unit_ns), MAX_COLUMNS);
	chart->nr_columns = (span_ns - 1) / chart->column_ns + 1;
}

void chart_build(struct chart *chart, struct report *report)
{
	const enum pmucnt_level level = report->print.level;
	struct builder builder = { .chart = chart };
	unsigned int nr_groups;

	*chart = (struct chart){};
	chart->groups = report_sum(report, level, &chart->totals);
	nr_groups = pmucnt_rows_count(chart->groups);
	if (!nr_groups)
		cli_die("there is nothing to draw: no group has a CPU that was recorded");
	choose_columns(chart, report);

	builder.line_per_group = level != PMUCNT_LEVEL_CPU && nr_groups <= CHART_MAX_LINES;
	builder.rows = cli_rows_new(&report->source, level);
	builder.members = cli_check_alloc(calloc(nr_groups, sizeof(const struct pmucnt_row *)));
	add_panels(&builder, report->source.source);
	resample(&builder, &report->range);
	free(builder.members);
	pmucnt_rows_free(builder.rows);
}

static void free_panels(struct panel *panels, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		for (unsigned int j = 0; j < panels[i].nr_series; j++)
			free(panels[i].series[j].values);
		free(panels[i].series);
	}
}

void chart_free(struct chart *chart)
{
	free_panels(chart->lines, chart->nr_lines);
	free_panels(chart->maps, chart->nr_maps);
	pmucnt_rows_free(chart->groups);
}
