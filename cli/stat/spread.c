// SPDX-License-Identifier: GPL-2.0-only
/* Statistics over repeated runs. */
#include <math.h>
#include <stdlib.h>

#include "stat.h"

static double tally_ipc(const struct stat_session *session, const struct stat_tally *tally,
			unsigned int row)
{
	for (unsigned int i = 0; i < session->nr_events; i++) {
		if (session->events[i].base >= 0 &&
		    stat_event_is(&session->events[i], "instructions"))
			return stat_metric_get(session, tally, row, i).value;
	}
	return NAN;
}

/* Returns NAN for what was not counted. */
double stat_tally_figure(const struct stat_session *session, const struct stat_tally *tally,
			 unsigned int row, int figure)
{
	const struct stat_cell *cell;

	if (figure == STAT_FIGURE_DURATION)
		return (double)tally->duration_ns;
	if (figure == STAT_FIGURE_IPC)
		return tally_ipc(session, tally, row);
	cell = stat_cell(session, tally, row, figure);
	return cell->sum.running_ns ? (double)cell->sum.count : NAN;
}

static int compare_doubles(const void *a, const void *b)
{
	const double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

/* Newton's method, to spare every start of pmucnt the loading of libm for one function. */
static double square_root(double square)
{
	double root = square > 1 ? square : 1;

	if (square <= 0)
		return 0;
	for (;;) {
		const double better = (root + square / root) / 2;

		if (!(better < root))
			return root;
		root = better;
	}
}

static struct stat_spread describe(double *values, unsigned int count)
{
	struct stat_spread spread = { .count = count, .deviation = NAN };
	double sum = 0, squares = 0;

	qsort(values, count, sizeof(*values), compare_doubles);
	spread.min = values[0];
	spread.max = values[count - 1];
	spread.median = (values[(count - 1) / 2] + values[count / 2]) / 2;
	for (unsigned int i = 0; i < count; i++)
		sum += values[i];
	spread.mean = sum / count;
	for (unsigned int i = 0; i < count; i++)
		squares += (values[i] - spread.mean) * (values[i] - spread.mean);
	if (count > 1)
		spread.deviation = sum ? 100 * square_root(squares / (count - 1)) / spread.mean : 0;
	return spread;
}

/* Runs in which the figure was not counted take no part; with none left, all is NAN. */
struct stat_spread stat_spread(const struct stat_session *session, unsigned int row, int figure)
{
	double *values = cli_check_alloc(calloc(session->nr_runs + 1, sizeof(*values)));
	struct stat_spread spread = { 0, NAN, NAN, NAN, NAN, NAN };
	unsigned int count = 0;

	for (unsigned int i = 0; i < session->nr_runs; i++) {
		values[count] = stat_tally_figure(session, &session->runs[i].tally, row, figure);
		count += !isnan(values[count]);
	}
	if (count)
		spread = describe(values, count);
	free(values);
	return spread;
}

/* What perf prints after "+-": the standard error of the mean, in percent of the mean. */
double stat_spread_error(const struct stat_spread *spread)
{
	return spread->count > 1 ? spread->deviation / square_root(spread->count) : 0;
}
