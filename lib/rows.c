// SPDX-License-Identifier: LGPL-2.1-or-later
/* Subtracting snapshots, and summing the intervals of each CPU. */
#include <stdlib.h>
#include <string.h>

#include "rows.h"

/* One event on one CPU in one interval. Without running time it was not counted, for @reason. */
struct delta {
	uint64_t count;
	uint64_t running_ns;
	enum pmucnt_state reason;
};

/* One CPU at one end of an interval. */
struct end {
	const struct pmucnt_rec_header *record;
	const struct pmucnt_rec_cpu *cpu;
};

/* What follows @event in the name @name, such as "" or ":u"; NULL if it is another event. */
static const char *modifiers_of(const char *name, const char *event)
{
	const size_t length = strcspn(name, ":");

	return pmucnt_text_is(name, length, event) ? name + length : NULL;
}

static int find_instructions(const struct pmucnt_source *source, const char *modifiers)
{
	for (unsigned int i = 0; i < pmucnt_source_nr_events(source); i++) {
		const char *const found = modifiers_of(pmucnt_source_event_name(source, i),
						       "instructions");

		if (found && strcmp(found, modifiers) == 0)
			return (int)i;
	}
	return -1;
}

static void find_pair(struct pmucnt_rows *rows, const struct pmucnt_source *source)
{
	rows->cycles = -1;
	rows->instructions = -1;
	for (unsigned int i = 0; i < rows->nr_events && rows->instructions < 0; i++) {
		const char *const modifiers = modifiers_of(pmucnt_source_event_name(source, i),
							   "cycles");

		if (!modifiers)
			continue;
		rows->instructions = find_instructions(source, modifiers);
		if (rows->cycles < 0 || rows->instructions >= 0)
			rows->cycles = (int)i;
	}
}

int pmucnt_rows_new(struct pmucnt_source *source, const struct pmucnt_rows_options *options,
		    struct pmucnt_rows **rows)
{
	struct pmucnt_rows_options opts;
	struct pmucnt_rows *new;
	int err;

	err = sized_copy(&opts, sizeof(opts), options);
	if (err)
		return err;
	if (!pmucnt_level_name(opts.level))
		return pmucnt_fail(-EINVAL, "%d is not a level of the topology", opts.level);
	if (opts.level == PMUCNT_LEVEL_SET && !pmucnt_sets_count(opts.sets))
		return pmucnt_fail(-EINVAL, "there are no named sets to group by");

	new = calloc(1, sizeof(*new));
	if (!new)
		return pmucnt_no_memory();
	new->topology = pmucnt_source_topology(source);
	new->sets = opts.sets;
	new->level = opts.level;
	new->nr_events = pmucnt_source_nr_events(source);
	new->total = (struct pmucnt_row){ .rows = new, .id = -1, .name = "total" };
	find_pair(new, source);
	*rows = new;
	return 0;
}

void pmucnt_rows_free(struct pmucnt_rows *rows)
{
	if (!rows)
		return;
	for (unsigned int cpu = 0; cpu < rows->nr_sums; cpu++)
		free(rows->sums[cpu]);
	free(rows->sums);
	free(rows->members);
	free(rows->list);
	free(rows);
}

static size_t sum_size(const struct pmucnt_rows *rows)
{
	return sizeof(struct cpu_sum) + rows->nr_events * sizeof(struct event_sum);
}

void pmucnt_rows_clear(struct pmucnt_rows *rows)
{
	const size_t kept = offsetof(struct cpu_sum, intervals);

	for (unsigned int cpu = 0; cpu < rows->nr_sums; cpu++) {
		if (rows->sums[cpu])
			memset((char *)rows->sums[cpu] + kept, 0, sum_size(rows) - kept);
	}
	rows->intervals = 0;
	rows->duration_ns = 0;
}

/* Allocate first, so that an interval is added whole or not at all. */
static int reserve_sums(struct pmucnt_rows *rows, const struct pmucnt_rec_header *record)
{
	const unsigned int needed = record->nr_cpus ?
					    record_cpu(record, record->nr_cpus - 1)->cpu + 1 :
					    0;

	if (needed > rows->nr_sums) {
		struct cpu_sum **const sums = reallocarray(rows->sums, needed,
							   sizeof(struct cpu_sum *));

		if (!sums)
			return pmucnt_no_memory();
		while (rows->nr_sums < needed)
			sums[rows->nr_sums++] = NULL;
		rows->sums = sums;
	}
	for (unsigned int i = 0; i < record->nr_cpus; i++) {
		const unsigned int cpu = record_cpu(record, i)->cpu;

		if (rows->sums[cpu])
			continue;
		rows->sums[cpu] = calloc(1, sum_size(rows));
		if (!rows->sums[cpu])
			return pmucnt_no_memory();
		rows->sums[cpu]->cpu = cpu;
	}
	return 0;
}

/* A total may wrap at 2^64, which leaves it far below the last. One that merely fell is wrong. */
static bool total_fell(uint64_t from, uint64_t to)
{
	return to < from && from - to <= INT64_MAX;
}

static struct delta subtract(const struct end *from, const struct end *to, unsigned int event)
{
	const struct pmucnt_rec_value *const new = record_value(to->record, to->cpu, event);
	const struct pmucnt_rec_value *old;
	struct delta delta = { .reason = value_state(new) };
	uint64_t base;

	if (delta.reason == PMUCNT_STATE_OK)
		delta.reason = PMUCNT_STATE_STALE;
	if (!from->cpu || to->cpu->time_ns < from->cpu->time_ns)
		return delta;

	old = record_value(from->record, from->cpu, event);
	if (new->running_ns <= old->running_ns) {
		/* It has only just come back. */
		if (delta.reason == PMUCNT_STATE_STALE && value_state(old) != PMUCNT_STATE_OK)
			delta.reason = value_state(old);
		return delta;
	}

	base = old->running_ns ? old->count : 0;
	if (total_fell(base, new->count))
		return (struct delta){ .reason = PMUCNT_STATE_UNKNOWN };
	delta.count = new->count - base;
	delta.running_ns = new->running_ns - old->running_ns;
	return delta;
}

static void add_delta(struct event_sum *sum, const struct delta *delta, uint64_t elapsed_ns)
{
	if (!delta->running_ns || delta->running_ns < elapsed_ns) {
		sum->has_gap = true;
		sum->reason = delta->reason;
	}
	sum->overflowed |= __builtin_add_overflow(sum->count, delta->count, &sum->count);
	sum->running_ns = add_saturating(sum->running_ns, delta->running_ns);
}

/* The time that passed on a CPU. One that was left asleep catches up in a later interval. */
static uint64_t elapsed(const struct end *from, const struct end *to)
{
	const uint64_t start = from->cpu ? from->cpu->time_ns : from->record->time_ns;
	const uint64_t end = from->cpu ? to->cpu->time_ns : to->record->time_ns;

	return end > start ? end - start : 0;
}

static void add_cpu(struct pmucnt_rows *rows, const struct end *from, const struct end *to)
{
	struct cpu_sum *const sum = rows->sums[to->cpu->cpu];
	const uint64_t elapsed_ns = elapsed(from, to);
	struct delta cycles = {}, instructions = {};

	for (unsigned int event = 0; event < rows->nr_events; event++) {
		const struct delta delta = subtract(from, to, event);

		/* An old sample is no gap in a sum: the next new one covers the time since. */
		if (from->cpu && !elapsed_ns && delta.reason == PMUCNT_STATE_STALE &&
		    !delta.running_ns)
			sum->events[event].reason = PMUCNT_STATE_STALE;
		else
			add_delta(&sum->events[event], &delta, elapsed_ns);

		if ((int)event == rows->cycles)
			cycles = delta;
		else if ((int)event == rows->instructions)
			instructions = delta;
	}
	if (counted_alike(cycles.running_ns, instructions.running_ns)) {
		sum->paired_cycles += (double)cycles.count;
		sum->paired_instructions += (double)instructions.count;
	}
	sum->elapsed_ns = add_saturating(sum->elapsed_ns, elapsed_ns);
	sum->intervals++;
}

/* Both records are in ascending order, so one pass pairs their CPUs. */
static void add_cpus(struct pmucnt_rows *rows, const struct pmucnt_rec_header *old,
		     const struct pmucnt_rec_header *new)
{
	const unsigned int nr_old = old->instance == new->instance ? old->nr_cpus : 0;
	unsigned int at = 0;

	for (unsigned int i = 0; i < new->nr_cpus; i++) {
		const struct end to = { new, record_cpu(new, i) };
		struct end from = { old, NULL };

		while (at < nr_old && record_cpu(old, at)->cpu < to.cpu->cpu)
			at++;
		if (at < nr_old && record_cpu(old, at)->cpu == to.cpu->cpu)
			from.cpu = record_cpu(old, at);
		add_cpu(rows, &from, &to);
	}
}

/* Whether a CPU that was offline when the rows were made has since shown where it belongs. */
static bool has_found_group(const struct pmucnt_rows *rows, const struct cpu_sum *sum)
{
	if (sum->group >= 0 || rows->level == PMUCNT_LEVEL_SET)
		return false;
	if (!sum->events[0].running_ns && sum->events[0].reason == PMUCNT_STATE_OFFLINE)
		return false;
	return pmucnt_topology_id(rows->topology, sum->cpu, rows->level) >= 0;
}

static bool groups_changed(const struct pmucnt_rows *rows)
{
	for (unsigned int cpu = 0; cpu < rows->nr_sums; cpu++) {
		const struct cpu_sum *const sum = rows->sums[cpu];

		if (!sum)
			continue;
		if (sum->grouped != (sum->intervals != 0))
			return true;
		if (sum->grouped && has_found_group(rows, sum))
			return true;
	}
	return false;
}

int pmucnt_rows_add(struct pmucnt_rows *rows, const struct pmucnt_snapshot *from,
		    const struct pmucnt_snapshot *to)
{
	const struct pmucnt_rec_header *const old = from->record, *const new = to->record;
	int err;

	if (old->nr_events != rows->nr_events || new->nr_events != rows->nr_events)
		return pmucnt_fail(-EINVAL, "a snapshot does not have the %u events of its source",
				   rows->nr_events);
	err = reserve_sums(rows, new);
	if (err)
		return err;

	add_cpus(rows, old, new);
	if (new->time_ns > old->time_ns)
		rows->duration_ns = add_saturating(rows->duration_ns, new->time_ns - old->time_ns);
	rows->realtime_ns = pmucnt_snapshot_realtime_ns(to);
	rows->intervals++;
	return groups_changed(rows) ? pmucnt_rows_group(rows) : 0;
}

int pmucnt_rows_update(struct pmucnt_rows *rows, const struct pmucnt_snapshot *from,
		       const struct pmucnt_snapshot *to)
{
	pmucnt_rows_clear(rows);
	return pmucnt_rows_add(rows, from, to);
}

unsigned int pmucnt_rows_count(const struct pmucnt_rows *rows)
{
	return rows->count;
}

const struct pmucnt_row *pmucnt_rows_get(const struct pmucnt_rows *rows, unsigned int index)
{
	return index < rows->count ? &rows->list[index] : NULL;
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
