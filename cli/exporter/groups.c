// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "array.h"
#include "groups.h"
#include "print.h"
#include "syntax.h"
#include "total.h"

struct group {
	uint64_t subject;
	struct total *totals;
	double busy_ns, idle_ns;
};

struct groups {
	const struct pmucnt_source *source;
	unsigned int nr_events;
	struct pmucnt_rows *rows; /* of the last interval */
	int busy_metric; /* or -1 */
	struct group *list; /* by subject */
	size_t count;
};

enum figure {
	COUNT,
	RUNNING_TIME,
	BUSY_TIME,
	IDLE_TIME,
	CPUS
};

struct groups *groups_new(struct cli_source *cli, enum pmucnt_level level)
{
	struct groups *const groups = cli_check_alloc(calloc(1, sizeof(*groups)));
	const struct pmucnt_metric *metric;

	groups->source = cli->source;
	groups->nr_events = pmucnt_source_nr_events(cli->source);
	groups->rows = cli_rows_new(cli, level);
	groups->busy_metric = -1;
	for (int i = 0; (metric = pmucnt_rows_metric(groups->rows, i)); i++)
		if (!strcmp(metric->key, "busy_pct"))
			groups->busy_metric = i;
	return groups;
}

void groups_free(struct groups *groups)
{
	if (!groups)
		return;
	for (size_t i = 0; i < groups->count; i++)
		free(groups->list[i].totals);
	free(groups->list);
	pmucnt_rows_free(groups->rows);
	free(groups);
}

static double busy_share(const struct groups *groups, const struct pmucnt_row *row)
{
	return groups->busy_metric < 0 ? NAN : pmucnt_row_metric(row, groups->busy_metric) / 100;
}

static void add_times(struct group *group, const struct pmucnt_row *row, double busy)
{
	const double all_ns = (double)pmucnt_row_duration_ns(row) * pmucnt_row_cpus_counted(row);

	if (isnan(busy))
		return;
	group->busy_ns += busy * all_ns;
	group->idle_ns += busy < 1 ? (1 - busy) * all_ns : 0;
}

void groups_update(struct groups *groups, const struct pmucnt_snapshot *from,
		   const struct pmucnt_snapshot *to)
{
	cli_check(pmucnt_rows_update(groups->rows, from, to));
	for (unsigned int i = 0; i < pmucnt_rows_count(groups->rows); i++) {
		const struct pmucnt_row *const row = pmucnt_rows_get(groups->rows, i);
		struct group *const group = array_obtain(&groups->list, &groups->count,
							 sizeof(*group), pmucnt_row_subject(row));

		if (!group->totals)
			group->totals = array_new(group->totals, groups->nr_events);
		totals_add(group->totals, row, groups->nr_events);
		add_times(group, row, busy_share(groups, row));
	}
}

/* A total that is not advancing would read as a rate of zero, so it is left out. */
static void write_series(struct cli_buffer *out, const struct groups *groups, const char *name,
			 enum figure figure, unsigned int event)
{
	for (const struct group *at = groups->list; at < groups->list + groups->count; at++) {
		const struct pmucnt_row *const row = pmucnt_rows_find(groups->rows, at->subject);

		if (!row || !pmucnt_row_event_cpus(row, event) ||
		    ((figure == BUSY_TIME || figure == IDLE_TIME) &&
		     isnan(busy_share(groups, row))))
			continue;
		cli_put_format(out, "%s{", name);
		write_first_label(out, "group", pmucnt_row_name(row));
		if (figure == RUNNING_TIME || event >= FIRST_EXTRA)
			write_label(out, "event", pmucnt_source_event_name(groups->source, event));
		if (figure == COUNT)
			end_count(out, at->totals[event].count);
		else if (figure == CPUS)
			end_count(out, pmucnt_row_event_cpus(row, event));
		else if (figure == RUNNING_TIME)
			end_seconds(out, at->totals[event].running_ns);
		else
			end_seconds(out,
				    (uint64_t)(figure == BUSY_TIME ? at->busy_ns : at->idle_ns));
	}
}

static void write_figure(struct cli_buffer *out, const struct groups *groups, const char *name,
			 const char *help, enum figure figure, unsigned int first_event,
			 unsigned int end_event)
{
	if (first_event < end_event)
		write_family(out, name, figure == CPUS ? "gauge" : "counter", help);
	for (unsigned int event = first_event; event < end_event; event++)
		write_series(out, groups, name, figure, event);
}

void groups_write(struct cli_buffer *out, const struct groups *groups)
{
	write_figure(out, groups, "pmucnt_group_cycles_total", "Cycles of a group of CPUs.", COUNT,
		     CYCLES, CYCLES + 1);
	write_figure(out, groups, "pmucnt_group_instructions_total",
		     "Instructions of a group of CPUs.", COUNT, INSTRUCTIONS, INSTRUCTIONS + 1);
	write_figure(out, groups, "pmucnt_group_events_total",
		     "A group's counts of further events.", COUNT, FIRST_EXTRA, groups->nr_events);
	write_figure(out, groups, "pmucnt_group_running_seconds_total",
		     "The time over which an event was counted, summed over the CPUs.",
		     RUNNING_TIME, 0, groups->nr_events);
	write_figure(out, groups, "pmucnt_group_busy_seconds_total",
		     "The time in which those CPUs were not idle, summed.", BUSY_TIME, CYCLES,
		     CYCLES + 1);
	write_figure(out, groups, "pmucnt_group_idle_seconds_total", "The rest of their time.",
		     IDLE_TIME, CYCLES, CYCLES + 1);
	write_figure(out, groups, "pmucnt_group_cpus",
		     "The CPUs that counted cycles between the last two reads.", CPUS, CYCLES,
		     CYCLES + 1);
}
