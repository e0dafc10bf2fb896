// SPDX-License-Identifier: GPL-2.0-only
/* The ratio that perf 6.1 prints beside each event. Its units are part of the -x and -j formats. */
#include <math.h>

#include "stat.h"

#define PERCENT 100

static const struct stat_metric metrics[] = {
	{ "cycles", NULL, "GHz", 1, 3 },
	{ "instructions", "cycles", "insn per cycle", 1, 2 },
	{ "branch-misses", "branches", "of all branches", PERCENT, 2 },
	{ "cache-misses", "cache-references", "of all cache refs", PERCENT, 3 },
	{ "stalled-cycles-frontend", "cycles", "frontend cycles idle", PERCENT, 2 },
	{ "stalled-cycles-backend", "cycles", "backend cycles idle", PERCENT, 2 },
	{ "L1-dcache-load-misses", "L1-dcache-loads", "of all L1-dcache accesses", PERCENT, 2 },
	{ "L1-icache-load-misses", "L1-icache-loads", "of all L1-icache accesses", PERCENT, 2 },
	{ "LLC-load-misses", "LLC-loads", "of all LL-cache accesses", PERCENT, 2 },
	{ "dTLB-load-misses", "dTLB-loads", "of all dTLB cache accesses", PERCENT, 2 },
	{ "iTLB-load-misses", "iTLB-loads", "of all iTLB cache accesses", PERCENT, 2 },
};

/* For the clocks themselves, and for every other event. */
static const struct stat_metric utilization = { NULL, NULL, "CPUs utilized", 1, 3 };
static const struct stat_metric rate = { NULL, NULL, "/sec", 1e9, 3 };

static bool is_clock(const struct stat_event *event)
{
	return stat_event_is(event, "cpu-clock") || stat_event_is(event, "task-clock");
}

/* Find the event @name, or a clock for NULL, that counts in the same modes as @event. */
static int find_partner(const struct stat_session *session, const struct stat_event *event,
			const char *name)
{
	for (unsigned int i = 0; i < session->nr_events; i++) {
		const struct stat_event *other = &session->events[i];

		if (other->modes == event->modes &&
		    (name ? stat_event_is(other, name) : is_clock(other)))
			return (int)i;
	}
	return -1;
}

static const struct stat_metric *find_metric(const struct stat_event *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++) {
		if (stat_event_is(event, metrics[i].event))
			return &metrics[i];
	}
	return is_clock(event) ? &utilization : &rate;
}

void stat_metrics_plan(struct stat_session *session)
{
	for (unsigned int i = 0; i < session->nr_events; i++) {
		struct stat_event *event = &session->events[i];

		event->metric = find_metric(event);
		event->base = find_partner(session, event, event->metric->base);
		event->stalls[0] = -1;
		event->stalls[1] = -1;
		if (!stat_event_is(event, "instructions"))
			continue;
		event->stalls[0] = find_partner(session, event, "stalled-cycles-frontend");
		event->stalls[1] = find_partner(session, event, "stalled-cycles-backend");
	}
}

static void add_prefix(struct stat_figure *figure)
{
	static const char *const units[] = { "K/sec", "M/sec", "G/sec" };

	for (size_t i = 0; i < ARRAY_SIZE(units) && figure->value > 1000; i++) {
		figure->value /= 1000;
		figure->unit = units[i];
	}
}

/* What -j gives as the unit of a metric that cannot be had, oddities included. */
static const char *missing_unit(const struct stat_metric *metric)
{
	if (metric == &rate)
		return "(null)";
	return metric == &metrics[0] ? "Ghz" : metric->unit;
}

struct stat_figure stat_metric_get(const struct stat_session *session,
				   const struct stat_tally *tally, unsigned int row,
				   unsigned int event)
{
	const struct stat_metric *metric = session->events[event].metric;
	const struct stat_cell *cell = stat_cell(session, tally, row, event);
	struct stat_figure figure = {
		.value = NAN,
		.unit = metric->unit,
		.decimals = metric->decimals,
		.percent = metric->factor == PERCENT,
	};

	if (!cell->sum.running_ns)
		figure.unit = "";
	else if (metric == &utilization && tally->duration_ns)
		figure.value = (double)cell->sum.count / (double)tally->duration_ns;
	else if (metric != &utilization && cell->whole)
		figure.value = metric->factor * cell->part / cell->whole;
	else
		figure.unit = missing_unit(metric);
	if (metric == &rate)
		add_prefix(&figure);
	return figure;
}

/* Instructions have a second metric, on a line of its own, if stalls were counted too. */
bool stat_metric_get_stalls(const struct stat_session *session, const struct stat_tally *tally,
			    unsigned int row, unsigned int event, struct stat_figure *figure)
{
	const int *stalls = session->events[event].stalls;
	const struct stat_cell *cell = stat_cell(session, tally, row, event);
	uint64_t most = 0;

	for (int i = 0; i < 2; i++) {
		const struct stat_cell *stall;

		if (stalls[i] < 0)
			continue;
		stall = stat_cell(session, tally, row, stalls[i]);
		if (stat_cell_state(stall) == PMUCNT_STATE_OK && stall->sum.count > most)
			most = stall->sum.count;
	}
	if (!most || !cell->sum.count || stat_cell_state(cell) != PMUCNT_STATE_OK)
		return false;
	*figure = (struct stat_figure){
		.value = (double)most / (double)cell->sum.count,
		.unit = "stalled cycles per insn",
		.decimals = 2,
	};
	return true;
}
