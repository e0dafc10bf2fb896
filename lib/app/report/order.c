// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Rows are sorted so that those that can be compared come together in a run: a group's counters of
 * one kind and unit, a value and its buckets, or a group's regions under one instrument.
 * Percentages and totals are of the run.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "app/layout.h"
#include "app/read/watch.h"
#include "util/macros.h"
#include "order.h"

struct sorted {
	const struct app_row *own;
	enum app_section section;
	unsigned int run;
	double weight;
};

static enum app_section section_of(const struct pmucnt_app_row *row)
{
	if (row->type == PMUCNT_APP_COUNTER)
		return SECTION_COUNTERS;
	return row->type == PMUCNT_APP_REGION ? SECTION_REGIONS : SECTION_VALUES;
}

/* The row's part of its run, or NaN. Regions' totals overlap, so theirs is the self count. */
static double share_of(const struct pmucnt_app_row *row)
{
	if (row->flags & PMUCNT_APP_HAS_SELF)
		return (double)row->self;
	if (row->flags & PMUCNT_APP_HAS_VALUE)
		return (double)row->value;
	return row->flags & PMUCNT_APP_HAS_REAL ? row->real : NAN;
}

static int compare_runs(const struct sorted *a, const struct sorted *b)
{
	int order = COMPARE(a->section, b->section);

	if (!order)
		order = strcmp(a->own->row.group, b->own->row.group);
	return order ? order : COMPARE(a->run, b->run);
}

static int compare_sorted(const void *left, const void *right)
{
	const struct sorted *a = left, *b = right;
	int order = compare_runs(a, b);

	if (!order)
		order = COMPARE(a->own->row.flags & PMUCNT_APP_IS_TOTAL,
				b->own->row.flags & PMUCNT_APP_IS_TOTAL);
	if (!order)
		order = COMPARE(b->weight, a->weight);
	if (!order)
		order = strcmp(a->own->row.name, b->own->row.name);
	return order ? order : COMPARE(a->own, b->own);
}

static size_t sort_rows(const struct pmucnt_app_report *report, struct sorted *sorted)
{
	const struct pmucnt_app_snapshot *snapshot = report->snapshot;
	double weight = 0;
	size_t count = 0;

	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		const struct app_row *own = &snapshot->rows[i];
		const struct pmucnt_app_row *row = &own->row;

		if (report->group[0] && strcmp(report->group, row->group) != 0)
			continue;
		/* A bucket keeps the weight of its value. */
		if ((report->flags & PMUCNT_APP_REPORT_BY_VALUE) && row->type != PMUCNT_APP_BUCKET)
			weight = isnan(share_of(row)) ? -INFINITY : share_of(row);
		sorted[count] = (struct sorted){ own, section_of(row), 0, weight };
		if (row->type == PMUCNT_APP_COUNTER)
			sorted[count].run = row->kind * (PMUCNT_UNIT_RATIO + 1) + row->unit;
		else if (row->type == PMUCNT_APP_REGION)
			sorted[count].run = own->part;
		count++;
	}
	qsort(sorted, count, sizeof(*sorted), compare_sorted);
	return count;
}

static struct app_line line_of(const struct sorted *sorted)
{
	return (struct app_line){
		.row = sorted->own->row,
		.section = sorted->section,
		.scale = sorted->own->metric ? sorted->own->metric->scale : APP_SCALE_NONE,
		.percent = NAN,
	};
}

static void print_values(const struct pmucnt_app_report *report, const struct sorted *run,
			 size_t count)
{
	uint64_t samples = 0;

	for (size_t i = 0; i < count; i++) {
		struct app_line line = line_of(&run[i]);

		if (line.row.type == PMUCNT_APP_VALUE)
			samples = line.row.count;
		else if (samples)
			line.percent = 100 * (double)line.row.count / (double)samples;
		pmucnt__print_line(report, &line);
	}
}

static void add_to_sum(struct pmucnt_app_row *sum, const struct pmucnt_app_row *row)
{
	const int64_t integer = row->flags & PMUCNT_APP_HAS_SELF ? row->self : row->value;

	if (row->state != PMUCNT_APP_OK)
		sum->state = PMUCNT_APP_PARTIAL;
	if (isnan(share_of(row)))
		return;
	sum->flags |= row->flags &
		      (PMUCNT_APP_HAS_VALUE | PMUCNT_APP_HAS_REAL | PMUCNT_APP_HAS_OVERHEAD);
	sum->value = (int64_t)((uint64_t)sum->value + (uint64_t)integer);
	sum->real += share_of(row);
	sum->overhead = (int64_t)((uint64_t)sum->overhead + (uint64_t)row->overhead);
	/* Parts that cover different times have no common rate. */
	if (row->published_ns)
		sum->duration_ns = 0;
}

static struct app_line sum_of(const struct sorted *run, size_t count)
{
	struct app_line sum = line_of(run);

	sum.is_sum = true;
	sum.row = (struct pmucnt_app_row){
		.group = sum.row.group,
		.instrument = sum.row.instrument,
		.type = sum.row.type,
		.kind = sum.row.kind,
		.unit = sum.row.unit,
		.duration_ns = sum.row.duration_ns,
	};
	for (size_t i = 0; i < count; i++)
		add_to_sum(&sum.row, &run[i].own->row);
	if (sum.row.flags & PMUCNT_APP_HAS_REAL)
		sum.row.flags &= ~(uint64_t)PMUCNT_APP_HAS_VALUE;
	return sum;
}

static double percent_of(const struct pmucnt_app_row *row, double whole)
{
	return whole > 0 ? 100 * share_of(row) / whole : NAN;
}

static void print_run(const struct pmucnt_app_report *report, const struct sorted *run,
		      size_t count)
{
	const struct pmucnt_app_row *last = &run[count - 1].own->row;
	const bool named = last->flags & PMUCNT_APP_IS_TOTAL;
	/* The levels that regions saw are of the same memory. */
	const bool adds_up = last->unit != PMUCNT_UNIT_RATIO &&
			     last->kind != PMUCNT_COUNTER_CONSTANT &&
			     !(last->instrument && last->kind == PMUCNT_COUNTER_GAUGE);
	struct app_line sum = sum_of(run, count);
	const double whole = named ? share_of(last) : adds_up ? sum.row.real : NAN;

	for (size_t i = 0; i < count; i++) {
		struct app_line line = line_of(&run[i]);

		line.percent = percent_of(&line.row, whole);
		pmucnt__print_line(report, &line);
	}
	if (!named && adds_up && count > 1 && sum.row.flags) {
		sum.percent = percent_of(&sum.row, whole);
		pmucnt__print_line(report, &sum);
	}
}

static int print_sorted(struct pmucnt_app_report *report, const struct sorted *sorted, size_t count)
{
	int err = 0;

	pmucnt__print_begin(report);
	for (size_t start = 0, end = 1; start < count && !err; start = end++) {
		const enum app_section section = sorted[start].section;

		while (end < count && !compare_runs(&sorted[start], &sorted[end]))
			end++;
		if (section == SECTION_VALUES)
			print_values(report, sorted + start, end - start);
		else
			print_run(report, sorted + start, end - start);
		if (end == count || sorted[end].section != section)
			err = pmucnt__print_section(report, section);
	}
	return err ? err : pmucnt__print_end(report);
}

static int print_snapshot(struct pmucnt_app_report *report,
			  const struct pmucnt_app_snapshot *snapshot)
{
	struct sorted *sorted = calloc(snapshot->nr_rows + 1, sizeof(*sorted));
	int err = -ENOMEM;

	report->snapshot = snapshot;
	if (sorted)
		err = print_sorted(report, sorted, sort_rows(report, sorted));
	free(sorted);
	return err ? pmucnt_set_error(err, "cannot write the report: %s", strerror(-err)) : 0;
}

int pmucnt__report_print(struct pmucnt_app_report *report,
			 const struct pmucnt_app_snapshot *snapshot)
{
	struct pmucnt_app_snapshot *own = NULL;
	int err = snapshot ? 0 : pmucnt__read_self(&own);

	if (!err)
		err = print_snapshot(report, snapshot ? snapshot : own);
	pmucnt_app_snapshot_free(own);
	return err;
}
