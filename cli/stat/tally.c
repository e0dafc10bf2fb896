// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sums over CPUs, intervals and runs. These are not the library's rows because tasks are summed too,
 * and because perf's percentage must include the time of CPUs that counted nothing.
 */
#include <stdlib.h>
#include <string.h>

#include "stat.h"

static const struct stat_cell empty_cell = { .sum.state = PMUCNT_STATE_UNSUPPORTED };

/* Groups appear as CPUs come online, so a tally can be older than some of them. */
static void tally_grow(const struct stat_session *session, struct stat_tally *tally)
{
	const size_t count = (size_t)session->nr_groups * session->nr_events;

	if (tally->nr_rows == session->nr_groups)
		return;
	tally->cells = cli_check_alloc(reallocarray(tally->cells, count, sizeof(*tally->cells)));
	for (size_t i = (size_t)tally->nr_rows * session->nr_events; i < count; i++)
		tally->cells[i] = empty_cell;
	tally->nr_rows = session->nr_groups;
}

static int compare_groups(const struct stat_group *a, const struct stat_group *b)
{
	for (size_t i = 0; i < ARRAY_SIZE(a->ids); i++) {
		if (a->ids[i] != b->ids[i])
			return a->ids[i] < b->ids[i] ? -1 : 1;
	}
	return 0;
}

/* Returns the row of the group with these ids, which is added if it is new. */
unsigned int stat_group_get(struct stat_session *session, const struct stat_group *group)
{
	const unsigned int count = session->nr_groups;
	struct stat_group *groups = session->groups;
	unsigned int at = count;

	while (at && compare_groups(&groups[at - 1], group) > 0)
		at--;
	if (at && !compare_groups(&groups[at - 1], group))
		return groups[at - 1].row;

	groups = cli_check_alloc(reallocarray(groups, count + 1, sizeof(*groups)));
	memmove(&groups[at + 1], &groups[at], (count - at) * sizeof(*groups));
	groups[at] = *group;
	groups[at].row = count;
	session->groups = groups;
	session->nr_groups++;
	return count;
}

void stat_tally_clear(const struct stat_session *session, struct stat_tally *tally)
{
	for (size_t i = 0; i < (size_t)tally->nr_rows * session->nr_events; i++)
		tally->cells[i] = empty_cell;
	tally->nr_runs = 1;
	tally->duration_ns = 0;
	tally->end_ns = 0;
}

static void add_saturating(uint64_t *sum, uint64_t value)
{
	if (__builtin_add_overflow(*sum, value, sum))
		*sum = UINT64_MAX;
}

static void value_add(struct stat_value *sum, const struct stat_value *value)
{
	add_saturating(&sum->count, value->count);
	add_saturating(&sum->running_ns, value->running_ns);
	add_saturating(&sum->enabled_ns, value->enabled_ns);
	if (value->state != PMUCNT_STATE_UNSUPPORTED)
		sum->state = value->state;
}

static void extrapolate(struct stat_value *value)
{
	double count;

	if (!value->running_ns || value->running_ns == value->enabled_ns)
		return;
	count = (double)value->count * (double)value->enabled_ns / (double)value->running_ns;
	value->count = count < (double)UINT64_MAX ? (uint64_t)count : UINT64_MAX;
}

/* Whether the two counts cover the same time, so that their ratio means something. */
static bool comparable(const struct stat_value *a, const struct stat_value *b, bool scaled)
{
	const uint64_t longer = a->running_ns > b->running_ns ? a->running_ns : b->running_ns;
	const uint64_t shorter = a->running_ns > b->running_ns ? b->running_ns : a->running_ns;

	if (!shorter)
		return false;
	return scaled || longer - shorter <= longer / 100 ||
	       (a->running_ns == a->enabled_ns && b->running_ns == b->enabled_ns);
}

/* Add a value for each event to a row of the interval. */
void stat_tally_count(struct stat_session *session, unsigned int row, struct stat_value *values)
{
	const bool scale = session->options.scale;
	struct stat_cell *cells;

	tally_grow(session, &session->interval);
	cells = &session->interval.cells[(size_t)row * session->nr_events];
	for (unsigned int i = 0; scale && i < session->nr_events; i++)
		extrapolate(&values[i]);
	for (unsigned int i = 0; i < session->nr_events; i++) {
		const int base = session->events[i].base;

		value_add(&cells[i].sum, &values[i]);
		if (!values[i].running_ns)
			continue;
		cells[i].cpus++;
		cells[i].runs = 1;
		if (base >= 0 && comparable(&values[i], &values[base], scale)) {
			cells[i].part += (double)values[i].count;
			cells[i].whole += (double)values[base].count;
		}
	}
}

static void tally_add(const struct stat_session *session, struct stat_tally *sum,
		      const struct stat_tally *tally, bool same_run)
{
	tally_grow(session, sum);
	for (size_t i = 0; i < (size_t)tally->nr_rows * session->nr_events; i++) {
		const struct stat_cell *from = &tally->cells[i];
		struct stat_cell *to = &sum->cells[i];

		value_add(&to->sum, &from->sum);
		to->cpus = to->cpus > from->cpus ? to->cpus : from->cpus;
		to->runs = same_run ? to->runs | from->runs : to->runs + from->runs;
		to->part += from->part;
		to->whole += from->whole;
	}
	sum->nr_runs = same_run ? 1 : sum->nr_runs + 1;
	sum->duration_ns += tally->duration_ns;
	sum->end_ns = tally->end_ns;
}

void stat_tally_add_interval(const struct stat_session *session, struct stat_tally *run)
{
	tally_add(session, run, &session->interval, true);
}

void stat_tally_add_run(const struct stat_session *session, struct stat_tally *sum,
			const struct stat_tally *run)
{
	tally_add(session, sum, run, false);
}

const struct stat_cell *stat_cell(const struct stat_session *session,
				  const struct stat_tally *tally, unsigned int row,
				  unsigned int event)
{
	static const struct stat_cell absent = { .sum.state = PMUCNT_STATE_OFFLINE };

	return row < tally->nr_rows ? &tally->cells[(size_t)row * session->nr_events + event] :
				      &absent;
}

enum pmucnt_state stat_cell_state(const struct stat_cell *cell)
{
	if (!cell->sum.running_ns)
		return cell->sum.state;
	return cell->sum.running_ns < cell->sum.enabled_ns ? PMUCNT_STATE_PARTIAL : PMUCNT_STATE_OK;
}

/* The count of a run, over the runs that have one. */
double stat_cell_mean(const struct stat_cell *cell)
{
	return (double)cell->sum.count / cell->runs;
}

/* An event of a shared PMU, or of one core type, has nothing to say about the other CPUs. */
bool stat_cell_applies(const struct stat_session *session, const struct stat_tally *tally,
		       unsigned int row, unsigned int event)
{
	if (stat_cell(session, tally, row, event)->sum.state != PMUCNT_STATE_UNSUPPORTED ||
	    !strchr(session->events[event].name, '/'))
		return true;
	for (unsigned int i = 0; i < tally->nr_rows; i++) {
		if (stat_cell(session, tally, i, event)->sum.running_ns)
			return false;
	}
	return true;
}
