// SPDX-License-Identifier: LGPL-2.1-or-later
/* Rows as a whole: making them, and adding intervals to them. */
#include <stdlib.h>
#include <string.h>

#include "charge.h"
#include "delta.h"
#include "metric.h"
#include "subject.h"
#include "util/fail.h"
#include "util/sized.h"

int pmucnt_rows_new(struct pmucnt_source *source, const struct pmucnt_rows_options *options,
		    struct pmucnt_rows **rows)
{
	const unsigned int nr_events = pmucnt_source_nr_events(source);
	struct pmucnt_rows_options opts;
	struct pmucnt_rows *new;
	int err;

	err = sized_copy(&opts, sizeof(opts), options);
	if (err)
		return err;
	if (!pmucnt_kind_get(opts.level))
		return pmucnt_fail(-EINVAL, "%d is not a level of the topology", opts.level);
	if (opts.level == PMUCNT_LEVEL_SET && !pmucnt_sets_count(opts.sets))
		return pmucnt_fail(-EINVAL, "there are no named sets to group by");
	if (opts.cgroups && !(pmucnt_kind_get(opts.level)->flags & PMUCNT_KIND_OWNERS))
		return pmucnt_fail(-EINVAL, "rows by %s cannot be limited to cgroups",
				   pmucnt_kind_get(opts.level)->name);

	new = calloc(1, sizeof(*new) + nr_events * sizeof(new->deltas[0]));
	if (!new)
		return pmucnt_no_memory();
	new->topology = pmucnt_source_topology(source);
	new->sets = opts.sets;
	new->kind = opts.level;
	new->nr_events = nr_events;
	new->total =
		(struct pmucnt_row){ .rows = new, .subject = PMUCNT_SUBJECT_NONE, .name = "total" };
	err = pmucnt_metrics_bind(new, source, opts.metrics);
	if (!err && pmucnt_rows_kind(new)->flags & PMUCNT_KIND_OWNERS)
		err = pmucnt_tallies_new(new, source, opts.cgroups);
	if (err) {
		pmucnt_rows_free(new);
		return err;
	}
	*rows = new;
	return 0;
}

void pmucnt_rows_free(struct pmucnt_rows *rows)
{
	if (!rows)
		return;
	for (unsigned int cpu = 0; cpu < rows->nr_parts; cpu++)
		free(rows->parts[cpu]);
	pmucnt_tallies_free(rows->tallies);
	free(rows->parts);
	free(rows->members);
	free(rows->list);
	pmucnt_metrics_unbind(rows);
	free(rows);
}

void pmucnt_rows_extrapolate(struct pmucnt_rows *rows)
{
	rows->extrapolate = true;
}

void pmucnt_rows_clear(struct pmucnt_rows *rows)
{
	for (unsigned int cpu = 0; cpu < rows->nr_parts; cpu++) {
		if (rows->parts[cpu])
			clear_part(rows, rows->parts[cpu]);
	}
	if (rows->tallies)
		pmucnt_tallies_clear(rows);
	rows->intervals = 0;
	rows->duration_ns = 0;
}

/* Call this for every CPU before adding any, so that an interval is added whole or not at all. */
static int reserve_part(struct pmucnt_rows *rows, unsigned int cpu)
{
	struct part *part;

	if (cpu >= rows->nr_parts) {
		struct part **const parts = reallocarray(rows->parts, cpu + 1,
							 sizeof(struct part *));

		if (!parts)
			return pmucnt_no_memory();
		while (rows->nr_parts <= cpu)
			parts[rows->nr_parts++] = NULL;
		rows->parts = parts;
	}
	if (rows->parts[cpu])
		return 0;
	part = calloc(1, part_size(rows));
	if (!part)
		return pmucnt_no_memory();
	part->cpu = cpu;
	part->terms = (void *)&part->events[rows->nr_events];
	rows->parts[cpu] = part;
	return 0;
}

static int settle(struct pmucnt_rows *rows)
{
	const int err = pmucnt_rows_regroup(rows);

	if (rows->tallies)
		pmucnt_tallies_settle(rows);
	return err;
}

int pmucnt_rows_add(struct pmucnt_rows *rows, const struct pmucnt_snapshot *from,
		    const struct pmucnt_snapshot *to)
{
	const struct pmucnt_rec_header *const old = from->record, *const new = to->record;

	if (old->nr_events != rows->nr_events || new->nr_events != rows->nr_events)
		return pmucnt_fail(-EINVAL, "a snapshot does not have the %u events of its source",
				   rows->nr_events);
	for (unsigned int i = new->nr_cpus; i--;) {
		if (reserve_part(rows, record_cpu(new, i)->cpu))
			return -ENOMEM;
	}
	if (rows->tallies && pmucnt_charges_prepare(rows, from, to))
		return -ENOMEM;

	pmucnt_deltas_add(rows, old, new);
	if (rows->tallies)
		pmucnt_charges_add(rows, from, to);
	if (new->time_ns > old->time_ns)
		rows->duration_ns = add_saturating(rows->duration_ns, new->time_ns - old->time_ns);
	rows->realtime_ns = pmucnt_snapshot_realtime_ns(to);
	rows->intervals++;
	return settle(rows);
}

int pmucnt_rows_update(struct pmucnt_rows *rows, const struct pmucnt_snapshot *from,
		       const struct pmucnt_snapshot *to)
{
	pmucnt_rows_clear(rows);
	return pmucnt_rows_add(rows, from, to);
}

int pmucnt_rows_merge(struct pmucnt_rows *rows, const struct pmucnt_rows *later)
{
	if (rows->nr_events != later->nr_events || !pmucnt_metrics_alike(rows, later))
		return pmucnt_fail(-EINVAL, "rows with other events or metrics cannot be merged");
	for (unsigned int cpu = later->nr_parts; cpu--;) {
		if (later->parts[cpu] && reserve_part(rows, cpu))
			return -ENOMEM;
	}
	if (rows->tallies) {
		const int err = pmucnt_tallies_reserve(rows, later);

		if (err)
			return err;
		pmucnt_tallies_merge(rows, later);
	}

	for (unsigned int cpu = 0; cpu < later->nr_parts; cpu++) {
		if (later->parts[cpu] && later->parts[cpu]->intervals)
			merge_part(rows, rows->parts[cpu], later->parts[cpu]);
	}
	rows->duration_ns = add_saturating(rows->duration_ns, later->duration_ns);
	rows->realtime_ns = later->intervals ? later->realtime_ns : rows->realtime_ns;
	rows->intervals += later->intervals;
	return settle(rows);
}

unsigned int pmucnt_rows_count(const struct pmucnt_rows *rows)
{
	return rows->tallies ? rows->tallies->count : rows->count;
}

const struct pmucnt_row *pmucnt_rows_get(const struct pmucnt_rows *rows, unsigned int index)
{
	if (index >= pmucnt_rows_count(rows))
		return NULL;
	return rows->tallies ? &rows->tallies->list[index]->row : &rows->list[index];
}

static int compare_subject(const void *key, const void *row)
{
	return COMPARE(*(const uint64_t *)key, ((const struct pmucnt_row *)row)->subject);
}

const struct pmucnt_row *pmucnt_rows_find(const struct pmucnt_rows *rows, uint64_t subject)
{
	if (rows->tallies) {
		const struct tally *const tally = pmucnt_tally_find(rows->tallies, subject);

		return tally && tally->row.name ? &tally->row : NULL;
	}
	if (!rows->count)
		return NULL;
	/* Subjects are mostly numbered without gaps. */
	if (subject < rows->count && rows->list[subject].subject == subject)
		return &rows->list[subject];
	return bsearch(&subject, rows->list, rows->count, sizeof(*rows->list), compare_subject);
}

const struct pmucnt_row *pmucnt_rows_total(const struct pmucnt_rows *rows)
{
	return &rows->total;
}

int64_t pmucnt_rows_realtime_ns(const struct pmucnt_rows *rows)
{
	return rows->realtime_ns;
}

uint64_t pmucnt_rows_duration_ns(const struct pmucnt_rows *rows)
{
	return rows->duration_ns;
}
