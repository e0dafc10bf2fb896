// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>

#include "array.h"
#include "derived.h"
#include "owners.h"
#include "print.h"
#include "syntax.h"
#include "total.h"
#include "workloads.h"

/* A workload that has gone is served for this long, so that every scraper gets its last counts. */
#define LINGER_NS (300 * NS_PER_S)

/* [other] and [idle]. */
#define NR_REST 2
#define NR_NAMES 4

/* The series of one workload. */
struct workload {
	uint64_t subject;
	uint64_t seen_ns;
	uint64_t time_ns;
	struct total *totals;
	/* Its labels as they are written: the one that tells it apart, and the others. */
	char *id;
	char *names;
	char *values[NR_NAMES]; /* of those others, as the row gave them */
};

struct kind {
	struct pmucnt_rows *rows; /* NULL if it is not served */
	struct workload *list; /* by subject, with [other] and [idle] */
	size_t count;
	uint64_t nr_left_out; /* that ran in the last interval */
};

struct workloads {
	const struct pmucnt_source *source;
	const struct pmucnt_metrics *metrics;
	unsigned int nr_events;
	size_t limit;
	bool *counting; /* for each event, on any CPU */
	struct kind kinds[NR_WORKLOAD_KINDS];
};

static char *make_labels(const char *const *keys, const char *const *values, size_t count)
{
	struct cli_buffer text = { .len = 0 };

	for (size_t i = 0; i < count; i++) {
		if (values[i])
			write_label(&text, keys[i], values[i]);
	}
	return cli_buffer_text(&text);
}

static char *make_id(const char *path)
{
	static const char *const key = "id";

	return make_labels(&key, &path, 1);
}

/* A container's name may be found after it has started. */
static void update_names(struct workload *workload, const struct pmucnt_row *row)
{
	static const char *const keys[NR_NAMES] = { "name", "container", "pod", "namespace" };
	const char *const values[NR_NAMES] = { pmucnt_row_name(row), pmucnt_row_container(row),
					       pmucnt_row_pod(row), pmucnt_row_pod_namespace(row) };
	bool changed = false;

	for (size_t i = 0; i < NR_NAMES; i++) {
		if (!strcmp(values[i] ?: "", workload->values[i] ?: ""))
			continue;
		free(workload->values[i]);
		workload->values[i] = cli_check_alloc(strdup(values[i] ?: ""));
		changed = true;
	}
	if (!changed)
		return;
	free(workload->names);
	workload->names = make_labels(keys, values, NR_NAMES);
}

/* It takes @id, and leaves the list to be sorted. */
static struct workload *append(const struct workloads *workloads, struct kind *kind,
			       uint64_t subject, char *id)
{
	struct workload *const workload = &kind->list[kind->count++];

	*workload = (struct workload){ .subject = subject };
	workload->id = id;
	workload->totals = array_new(workload->totals, workloads->nr_events);
	return workload;
}

static void forget(struct workload *workload)
{
	free(workload->totals);
	free(workload->id);
	free(workload->names);
	for (size_t i = 0; i < NR_NAMES; i++)
		free(workload->values[i]);
}

static struct workload *find(const struct kind *kind, uint64_t subject)
{
	return bsearch(&subject, kind->list, kind->count, sizeof(*kind->list), compare_addresses);
}

static uint64_t time_of(const struct pmucnt_row *row)
{
	uint64_t time_ns;

	return pmucnt_row_cpu_time_ns(row, &time_ns) ? time_ns : 0;
}

static void charge(struct workload *workload, const struct pmucnt_row *row, unsigned int nr_events)
{
	workload->time_ns += time_of(row);
	totals_add(workload->totals, row, nr_events);
}

static void expire(struct kind *kind, uint64_t now_ns)
{
	size_t kept = 0;

	for (struct workload *at = kind->list; at < kind->list + kind->count; at++) {
		if (cli_subject_is_rest(at->subject) || now_ns - at->seen_ns < LINGER_NS)
			kind->list[kept++] = *at;
		else
			forget(at);
	}
	kind->count = kept;
}

/* Two paths can be spelled out alike, and Prometheus would take their series for one. */
static bool is_taken(const struct kind *kind, const char *id)
{
	for (size_t i = 0; i < kind->count; i++) {
		if (!strcmp(kind->list[i].id, id))
			return true;
	}
	return false;
}

/* Those that are not running get only half of the places, which leaves room for those that are. */
static bool admit(const struct workloads *workloads, struct kind *kind,
		  const struct pmucnt_row *row, uint64_t now_ns)
{
	const size_t limit = time_of(row) ? workloads->limit : workloads->limit / 2;
	const char *const path = pmucnt_row_cgroup(row);
	struct workload *workload;
	char *id;

	if (kind->count - NR_REST >= limit || strlen(path) > LABEL_MAX)
		return false;
	id = make_id(path);
	if (is_taken(kind, id)) {
		free(id);
		return false;
	}
	workload = append(workloads, kind, pmucnt_row_subject(row), id);
	workload->seen_ns = now_ns;
	update_names(workload, row);
	return true;
}

static int busiest_first(const void *left, const void *right)
{
	return COMPARE(time_of(*(const struct pmucnt_row *const *)right),
		       time_of(*(const struct pmucnt_row *const *)left));
}

/*
 * Prometheus takes the first value of a series for its start, and no rate has it. So a series starts
 * at zero, and the interval in which its workload was first seen goes to the remainder.
 */
static void update_kind(const struct workloads *workloads, struct kind *kind, uint64_t now_ns)
{
	struct workload *const other = find(kind, PMUCNT_SUBJECT_OTHER);
	const struct pmucnt_row **waiting = NULL;
	size_t nr_waiting = 0;

	for (unsigned int i = 0; i < pmucnt_rows_count(kind->rows); i++) {
		const struct pmucnt_row *const row = pmucnt_rows_get(kind->rows, i);
		struct workload *const workload = find(kind, pmucnt_row_subject(row));

		charge(workload ?: other, row, workloads->nr_events);
		if (!workload) {
			*array_push(waiting, nr_waiting) = row;
		} else if (!cli_subject_is_rest(workload->subject)) {
			workload->seen_ns = now_ns;
			update_names(workload, row);
		}
	}
	expire(kind, now_ns);
	kind->nr_left_out = 0;
	if (!nr_waiting)
		return;
	qsort(waiting, nr_waiting, sizeof(struct pmucnt_row *), busiest_first);
	for (size_t i = 0; i < nr_waiting; i++)
		kind->nr_left_out += !admit(workloads, kind, waiting[i], now_ns) &&
				     time_of(waiting[i]);
	qsort(kind->list, kind->count, sizeof(*kind->list), compare_addresses);
	free(waiting);
}

void workloads_update(struct workloads *workloads, const struct pmucnt_snapshot *from,
		      const struct pmucnt_snapshot *to)
{
	for (unsigned int event = 0; event < workloads->nr_events; event++) {
		workloads->counting[event] = false;
		for (unsigned int i = 0; i < pmucnt_snapshot_nr_cpus(to); i++)
			workloads->counting[event] |=
				pmucnt_snapshot_value(to, i, event, NULL, NULL) == PMUCNT_STATE_OK;
	}
	for (struct kind *kind = workloads->kinds; kind < workloads->kinds + NR_WORKLOAD_KINDS;
	     kind++) {
		if (!kind->rows)
			continue;
		cli_check(pmucnt_rows_update(kind->rows, from, to));
		update_kind(workloads, kind, pmucnt_snapshot_time_ns(to));
	}
}

struct workloads *workloads_new(struct cli_source *cli, unsigned int kinds, size_t limit)
{
	struct workloads *const new = cli_check_alloc(calloc(1, sizeof(*new)));

	new->source = cli->source;
	new->nr_events = pmucnt_source_nr_events(cli->source);
	new->metrics = cli->metrics;
	new->limit = limit;
	new->counting = array_new(new->counting, new->nr_events);
	for (unsigned int i = 0; i < NR_WORKLOAD_KINDS; i++) {
		const enum pmucnt_level level = PMUCNT_LEVEL_SERVICE + i;
		struct kind *const kind = &new->kinds[i];

		if (!(kinds & WORKLOAD_KIND(level)))
			continue;
		kind->rows = cli_rows_new(cli, level);
		kind->list = array_new(kind->list, limit + NR_REST);
		append(new, kind, PMUCNT_SUBJECT_OTHER, make_id("[other]"));
		append(new, kind, PMUCNT_SUBJECT_IDLE, make_id("[idle]"));
	}
	return new;
}

void workloads_free(struct workloads *workloads)
{
	if (!workloads)
		return;
	for (struct kind *kind = workloads->kinds; kind < workloads->kinds + NR_WORKLOAD_KINDS;
	     kind++) {
		for (size_t i = 0; i < kind->count; i++)
			forget(&kind->list[i]);
		free(kind->list);
		pmucnt_rows_free(kind->rows);
	}
	free(workloads->counting);
	free(workloads);
}

enum figure {
	CPU_TIME,
	COUNT,
	RUNNING_TIME
};

/* A total that is not advancing would read as a rate of zero, so it is left out. */
static void write_series(struct cli_buffer *out, const struct workloads *workloads,
			 const char *name, enum figure figure, unsigned int event)
{
	static const char *const key = "event";
	const char *const value = figure == RUNNING_TIME || event >= FIRST_EXTRA ?
					  pmucnt_source_event_name(workloads->source, event) :
					  NULL;
	char *event_label;

	if (figure != CPU_TIME && !workloads->counting[event])
		return;
	event_label = make_labels(&key, &value, 1);
	for (const struct kind *kind = workloads->kinds;
	     kind < workloads->kinds + NR_WORKLOAD_KINDS; kind++) {
		char *start;

		if (!kind->rows)
			continue;
		start = cli_format("%s{kind=\"%s\"", name, pmucnt_rows_kind(kind->rows)->name);
		for (const struct workload *at = kind->list; at < kind->list + kind->count; at++) {
			cli_put(out, start);
			cli_put(out, at->id);
			cli_put(out, at->names ?: "");
			cli_put(out, event_label);
			if (figure == COUNT)
				end_count(out, at->totals[event].count);
			else
				end_seconds(out, figure == CPU_TIME ? at->time_ns :
								      at->totals[event].running_ns);
		}
		free(start);
	}
	free(event_label);
}

/* [other] has none, since it also takes the workloads that have no series. */
static void write_derived(struct cli_buffer *out, const struct workloads *workloads)
{
	static const char name[] = "pmucnt_workload_metric";

	write_family(out, name, "gauge", "A workload's metric of -M, between the last two reads.");
	for (const struct kind *kind = workloads->kinds;
	     kind < workloads->kinds + NR_WORKLOAD_KINDS; kind++) {
		for (size_t i = 0; i < kind->count; i++) {
			const struct workload *const at = &kind->list[i];
			char *labels;

			if (at->subject == PMUCNT_SUBJECT_OTHER)
				continue;
			labels = cli_format("kind=\"%s\"%s%s", pmucnt_rows_kind(kind->rows)->name,
					    at->id, at->names ?: "");
			derived_write_row(out, name, labels, workloads->metrics, kind->rows,
					  pmucnt_rows_find(kind->rows, at->subject));
			free(labels);
		}
	}
}

static void write_left_out(struct cli_buffer *out, const struct workloads *workloads)
{
	static const char name[] = "pmucnt_workloads_left_out";

	write_family(out, name, "gauge",
		     "Workloads that ran lately, and have no series of their own.");
	for (unsigned int i = 0; i < NR_WORKLOAD_KINDS; i++) {
		const struct kind *const kind = &workloads->kinds[i];

		if (kind->rows)
			cli_put_format(out, "%s{kind=\"%s\"} %" PRIu64 "\n", name,
				       pmucnt_rows_kind(kind->rows)->name, kind->nr_left_out);
	}
}

void workloads_write(struct cli_buffer *out, const struct workloads *workloads)
{
	const struct {
		const char *name;
		const char *help;
		enum figure figure;
		unsigned int first_event, end_event;
	} families[] = {
		{ .name = "pmucnt_workload_cycles_total",
		  "Cycles that a workload used.",
		  COUNT,
		  CYCLES,
		  CYCLES + 1 },
		{ .name = "pmucnt_workload_instructions_total",
		  "Instructions that a workload used.",
		  COUNT,
		  INSTRUCTIONS,
		  INSTRUCTIONS + 1 },
		{ .name = "pmucnt_workload_events_total",
		  "A workload's counts of the module's further events.",
		  COUNT,
		  FIRST_EXTRA,
		  workloads->nr_events },
		{ .name = "pmucnt_workload_cpu_seconds_total",
		  "The time that a workload ran for, summed over the CPUs.",
		  CPU_TIME,
		  0,
		  1 },
		{ .name = "pmucnt_workload_running_seconds_total",
		  "For how much of that time an event was counted.",
		  RUNNING_TIME,
		  0,
		  workloads->nr_events },
	};

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		for (unsigned int event = families[i].first_event; event < families[i].end_event;
		     event++) {
			if (event == families[i].first_event)
				write_family(out, families[i].name, "counter", families[i].help);
			write_series(out, workloads, families[i].name, families[i].figure, event);
		}
	}
	if (pmucnt_metrics_count(workloads->metrics))
		write_derived(out, workloads);
	write_left_out(out, workloads);
}
