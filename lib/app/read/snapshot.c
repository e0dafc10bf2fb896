// SPDX-License-Identifier: LGPL-2.1-or-later
/* Rows from an image, and deltas. Arithmetic is unsigned, since the numbers may be anything. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/fail.h"
#include "snapshot.h"

#define HAS_NUMBER (PMUCNT_APP_HAS_VALUE | PMUCNT_APP_HAS_REAL)
#define HAS_MEASURE (PMUCNT_APP_HAS_VALUE | PMUCNT_APP_HAS_SELF | PMUCNT_APP_HAS_OVERHEAD)

static uint64_t elapsed(int64_t from, int64_t to)
{
	return to > from ? (uint64_t)to - (uint64_t)from : 0;
}

static struct app_row *add_row(struct pmucnt_app_snapshot *snapshot, const struct app_entry *entry,
			       enum pmucnt_app_type type, unsigned int part)
{
	struct app_row *row = &snapshot->rows[snapshot->nr_rows++];

	row->id = entry->id;
	row->part = part;
	row->row = (struct pmucnt_app_row){
		.group = entry->group,
		.name = entry->name,
		.type = type,
		.unit = entry->unit,
		.state = entry->flags & APP_ENTRY_DISABLED ? PMUCNT_APP_DISABLED : PMUCNT_APP_OK,
		.flags = type == PMUCNT_APP_COUNTER ? 0 : PMUCNT_APP_HAS_COUNT,
		.duration_ns = snapshot->duration_ns,
	};
	return row;
}

static void add_counter(struct pmucnt_app_snapshot *snapshot, const struct app_sums *sums)
{
	const struct app_entry *entry = &sums->entry;
	struct pmucnt_app_row *row = &add_row(snapshot, entry, PMUCNT_APP_COUNTER, 0)->row;
	const uint64_t integer = entry->nr_slots ? sums->slots[COUNTER_INTEGER] : 0;

	row->kind = entry->kind;
	if (entry->flags & APP_ENTRY_DOUBLE) {
		row->flags = PMUCNT_APP_HAS_REAL;
		row->real = slot_to_double(entry->value);
		if (entry->nr_slots)
			row->real += slot_to_double(sums->slots[COUNTER_DOUBLE]) +
				     (double)(int64_t)integer;
	} else {
		row->flags = PMUCNT_APP_HAS_VALUE;
		row->value = (int64_t)(entry->value + integer);
	}
	if (entry->flags & (APP_ENTRY_PENDING | APP_ENTRY_FAILED)) {
		row->flags = 0;
		if (row->state == PMUCNT_APP_OK)
			row->state = entry->flags & APP_ENTRY_FAILED ? PMUCNT_APP_FAILED :
								       PMUCNT_APP_PENDING;
	}
	if (entry->flags & APP_ENTRY_TOTAL)
		row->flags |= PMUCNT_APP_IS_TOTAL;
	if (entry->flags & APP_ENTRY_PUBLISHED) {
		row->published_ns = entry->published_ns;
		row->duration_ns = elapsed(snapshot->image->header.start_realtime_ns,
					   entry->published_ns);
	}
}

static void add_value(struct pmucnt_app_snapshot *snapshot, const struct app_sums *sums)
{
	const struct app_entry *entry = &sums->entry;
	struct pmucnt_app_row *row = &add_row(snapshot, entry, PMUCNT_APP_VALUE, 0)->row;

	row->count = sums->slots[VALUE_SEQUENCE];
	row->real = slot_to_double(sums->slots[VALUE_SUM]);
	row->min = slot_to_double(sums->slots[VALUE_MIN]);
	row->max = slot_to_double(sums->slots[VALUE_MAX]);
	row->flags |= PMUCNT_APP_HAS_REAL | (row->count ? PMUCNT_APP_HAS_RANGE : 0);
	for (unsigned int i = 0; VALUE_BUCKETS + i < entry->nr_slots; i++) {
		row = &add_row(snapshot, entry, PMUCNT_APP_BUCKET, i + 1)->row;
		row->count = sums->slots[VALUE_BUCKETS + i];
		row->bound = i < entry->nr_bounds ? sums->bounds[i] : INFINITY;
	}
}

/* An instrument that measured nothing is worth a row only if it should have. */
static bool is_relevant(const struct app_metric *metric, uint64_t counted, bool is_workload)
{
	return counted || ((metric->flags & APP_METRIC_SELECTED) &&
			   !(metric->flags & APP_METRIC_WORKLOAD) && !is_workload);
}

static void put_calls(struct pmucnt_app_row *row, const struct app_sums *sums)
{
	row->count = sums->slots[REGION_SEQUENCE];
	if (!(sums->entry.flags & APP_ENTRY_BEGUN))
		return;
	row->flags |= PMUCNT_APP_HAS_OPEN;
	row->open = elapsed((int64_t)row->count, (int64_t)sums->slots[REGION_BEGUN]);
}

static void add_measure(struct pmucnt_app_snapshot *snapshot, const struct app_sums *sums,
			unsigned int index)
{
	const struct app_metric *metric = &snapshot->image->metrics[index];
	const uint64_t *slots = sums->slots + REGION_METRIC(index);
	struct app_row *own = add_row(snapshot, &sums->entry, PMUCNT_APP_REGION, index);
	struct pmucnt_app_row *row = &own->row;

	own->metric = metric;
	row->instrument = metric->name;
	row->unit = metric->unit;
	row->kind = metric->flags & APP_METRIC_LEVEL ? PMUCNT_COUNTER_GAUGE :
						       PMUCNT_COUNTER_MONOTONIC;
	row->counted = slots[METRIC_COUNTED];
	if (metric->flags & APP_METRIC_WORKLOAD)
		row->count = row->counted;
	else
		put_calls(row, sums);
	row->value = (int64_t)slots[METRIC_TOTAL];
	row->self = (int64_t)slots[METRIC_SELF];
}

static void add_region(struct pmucnt_app_snapshot *snapshot, const struct app_sums *sums)
{
	const struct app_image *image = snapshot->image;
	const size_t first = snapshot->nr_rows;
	bool is_workload = false;

	for (unsigned int i = 0; i < image->header.nr_metrics; i++)
		if ((image->metrics[i].flags & APP_METRIC_WORKLOAD) &&
		    !sums->slots[REGION_SEQUENCE])
			is_workload |= sums->slots[REGION_METRIC(i) + METRIC_COUNTED] != 0;
	for (unsigned int i = 0; i < image->header.nr_metrics; i++)
		if (is_relevant(&image->metrics[i], sums->slots[REGION_METRIC(i) + METRIC_COUNTED],
				is_workload))
			add_measure(snapshot, sums, i);
	if (snapshot->nr_rows == first)
		put_calls(&add_row(snapshot, &sums->entry, PMUCNT_APP_REGION, APP_METRICS_MAX)->row,
			  sums);
}

/* Open calls add what they have cost at exit, and a GPU's work is added before its call counts. */
static bool has_measure(const struct pmucnt_app_row *row)
{
	return row->counted || row->value;
}

static enum pmucnt_app_state measure_state(const struct pmucnt_app_row *row,
					   const struct app_metric *metric)
{
	const bool is_level = metric->flags & APP_METRIC_LEVEL;

	if (has_measure(row))
		return row->counted < row->count || row->open || (!row->counted && !is_level) ?
			       PMUCNT_APP_PARTIAL :
			       PMUCNT_APP_OK;
	if (!(metric->flags & APP_METRIC_SELECTED))
		return PMUCNT_APP_DISABLED;
	if (metric->state != PMUCNT_APP_OK)
		return metric->state;
	/* The sum over no calls is zero, but a level that was not read is not. */
	return row->count || row->open || is_level ? PMUCNT_APP_PENDING : PMUCNT_APP_OK;
}

static void judge_measure(struct pmucnt_app_row *row, const struct app_metric *metric)
{
	if (row->state != PMUCNT_APP_DISABLED)
		row->state = measure_state(row, metric);
	row->flags &= ~(uint64_t)HAS_MEASURE;
	if (!has_measure(row) && row->state != PMUCNT_APP_OK)
		return;
	row->flags |= PMUCNT_APP_HAS_VALUE;
	if (!(metric->flags & APP_METRIC_LATE))
		row->flags |= PMUCNT_APP_HAS_SELF;
	if (metric->flags & APP_METRIC_HAS_COST) {
		row->flags |= PMUCNT_APP_HAS_OVERHEAD;
		row->overhead = (int64_t)(metric->cost * row->counted);
	}
}

/* Decide what was counted: zero is a result only of something that was counting. */
static void judge(struct app_row *own)
{
	struct pmucnt_app_row *row = &own->row;

	if (own->metric)
		judge_measure(row, own->metric);
	if (row->state == PMUCNT_APP_DISABLED && !row->count && !row->value && row->real == 0)
		row->flags &= PMUCNT_APP_IS_TOTAL;
}

static int compare_rows(const void *left, const void *right)
{
	const struct app_row *a = left, *b = right;

	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	return (int)a->part - (int)b->part;
}

static size_t most_rows(const struct app_image *image)
{
	size_t count = 0;

	for (size_t i = 0; i < image->header.nr_entries; i++) {
		const struct app_entry *entry = &image->sums[i].entry;

		if (entry->type == APP_ENTRY_VALUE)
			count += entry->nr_slots - VALUE_BUCKETS;
		else if (entry->type == APP_ENTRY_REGION)
			count += image->header.nr_metrics;
		count++;
	}
	return count;
}

/* Takes over a reference to @image, whatever the result. */
static struct pmucnt_app_snapshot *snapshot_alloc(struct app_image *image, size_t nr_rows)
{
	struct pmucnt_app_snapshot *snapshot = calloc(1, sizeof(*snapshot));
	struct app_row *rows = calloc(nr_rows + 1, sizeof(*rows));

	if (!snapshot || !rows) {
		free(snapshot);
		free(rows);
		pmucnt__image_put(image);
		return NULL;
	}
	snapshot->image = image;
	snapshot->rows = rows;
	return snapshot;
}

int pmucnt__snapshot_new(struct app_image *image, struct pmucnt_app_snapshot **result)
{
	struct pmucnt_app_snapshot *snapshot = snapshot_alloc(image, most_rows(image));

	if (!snapshot)
		return pmucnt_no_memory();
	snapshot->duration_ns = elapsed((int64_t)image->header.start_monotonic_ns,
					(int64_t)image->monotonic_ns);
	for (size_t i = 0; i < image->header.nr_entries; i++) {
		const struct app_sums *sums = &image->sums[i];

		if (!sums->entry.id)
			continue;
		if (sums->entry.type == APP_ENTRY_COUNTER)
			add_counter(snapshot, sums);
		else if (sums->entry.type == APP_ENTRY_VALUE)
			add_value(snapshot, sums);
		else
			add_region(snapshot, sums);
	}
	for (size_t i = 0; i < snapshot->nr_rows; i++)
		judge(&snapshot->rows[i]);
	qsort(snapshot->rows, snapshot->nr_rows, sizeof(*snapshot->rows), compare_rows);
	*result = snapshot;
	return 0;
}

static void subtract(struct pmucnt_app_row *row, const struct pmucnt_app_row *base)
{
	row->count -= base->count;
	row->counted -= base->counted;
	if (row->kind != PMUCNT_COUNTER_MONOTONIC)
		return;
	row->value = (int64_t)((uint64_t)row->value - (uint64_t)base->value);
	row->self = (int64_t)((uint64_t)row->self - (uint64_t)base->self);
	row->real -= base->real;
	if (base->count)
		row->flags &= ~(uint64_t)PMUCNT_APP_HAS_RANGE;
	if (!row->published_ns)
		return;
	/* What is published covers the time between its own two readings. */
	if (base->published_ns)
		row->duration_ns = elapsed(base->published_ns, row->published_ns);
	if (row->state == PMUCNT_APP_OK && row->published_ns == base->published_ns) {
		row->state = PMUCNT_APP_STALE;
		row->flags &= ~(uint64_t)HAS_NUMBER;
	}
}

static bool precedes(const struct pmucnt_app_snapshot *a, const struct pmucnt_app_snapshot *b)
{
	const struct app_header *x = &a->image->header, *y = &b->image->header;

	return !a->is_delta && !b->is_delta && x->pid == y->pid &&
	       x->start_monotonic_ns == y->start_monotonic_ns &&
	       a->image->monotonic_ns <= b->image->monotonic_ns;
}

static const struct app_row *find_same(const struct pmucnt_app_snapshot *snapshot,
				       const struct app_row *row)
{
	return bsearch(row, snapshot->rows, snapshot->nr_rows, sizeof(*row), compare_rows);
}

/* A region may have had calls before an instrument first gave it a row. */
static uint64_t calls_of(const struct pmucnt_app_snapshot *snapshot, uint64_t id)
{
	for (unsigned int part = 0; part <= APP_METRICS_MAX; part++) {
		const struct app_row key = { .id = id, .part = part };
		const struct app_row *row = find_same(snapshot, &key);

		if (row && !(row->metric && (row->metric->flags & APP_METRIC_WORKLOAD)))
			return row->row.count;
	}
	return 0;
}

static void make_delta(struct app_row *own, const struct pmucnt_app_snapshot *baseline)
{
	const struct app_row *base = find_same(baseline, own);

	if (base)
		subtract(&own->row, &base->row);
	else if (own->row.type == PMUCNT_APP_REGION &&
		 !(own->metric && (own->metric->flags & APP_METRIC_WORKLOAD)))
		own->row.count -= calls_of(baseline, own->id);
	judge(own);
}

int pmucnt_app_snapshot_delta(const struct pmucnt_app_snapshot *snapshot,
			      const struct pmucnt_app_snapshot *baseline,
			      struct pmucnt_app_snapshot **result)
{
	struct pmucnt_app_snapshot *delta;

	if (!precedes(baseline, snapshot))
		return pmucnt_fail(-EINVAL,
				   "the baseline is not an earlier snapshot of the same process");
	__atomic_add_fetch(&snapshot->image->references, 1, __ATOMIC_RELAXED);
	delta = snapshot_alloc(snapshot->image, snapshot->nr_rows);
	if (!delta)
		return pmucnt_no_memory();
	delta->is_delta = true;
	delta->duration_ns = snapshot->image->monotonic_ns - baseline->image->monotonic_ns;
	delta->nr_rows = snapshot->nr_rows;
	for (size_t i = 0; i < delta->nr_rows; i++) {
		struct app_row *own = &delta->rows[i];

		*own = snapshot->rows[i];
		if (!own->row.published_ns)
			own->row.duration_ns = delta->duration_ns;
		make_delta(own, baseline);
	}
	*result = delta;
	return 0;
}

const struct pmucnt_app_row *pmucnt_app_snapshot_row(const struct pmucnt_app_snapshot *snapshot,
						     size_t index)
{
	return index < snapshot->nr_rows ? &snapshot->rows[index].row : NULL;
}

const struct pmucnt_app_row *pmucnt_app_snapshot_find(const struct pmucnt_app_snapshot *snapshot,
						      const char *group, const char *name,
						      const char *instrument)
{
	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		const struct pmucnt_app_row *row = &snapshot->rows[i].row;

		if (!strcmp(row->name, name) && !strcmp(row->group, group) &&
		    (!instrument || (row->instrument && !strcmp(row->instrument, instrument))))
			return row;
	}
	return NULL;
}

void pmucnt_app_snapshot_free(struct pmucnt_app_snapshot *snapshot)
{
	if (!snapshot)
		return;
	pmucnt__image_put(snapshot->image);
	free(snapshot->rows);
	free(snapshot);
}
