// SPDX-License-Identifier: LGPL-2.1-or-later
/* The figures of one row, summed from its CPUs. */
#include <math.h>

#include "rows.h"

/* One event over a row's CPUs. */
struct event_total {
	uint64_t count;
	uint64_t running_ns;
	uint64_t enabled_ns;
	unsigned int cpus;
	enum pmucnt_state state;
};

/* When nothing was counted, a reason that concerns the event says more than one about a CPU. */
static int reason_rank(enum pmucnt_state reason)
{
	switch (reason) {
	case PMUCNT_STATE_OFFLINE:
		return 1;
	case PMUCNT_STATE_EXCLUDED:
		return 2;
	case PMUCNT_STATE_UNSUPPORTED:
		return 3;
	case PMUCNT_STATE_STALE:
		return 4;
	case PMUCNT_STATE_STARVED:
		return 5;
	default:
		return 0;
	}
}

static struct event_total total_of(const struct pmucnt_row *row, unsigned int event)
{
	struct event_total total = { .state = PMUCNT_STATE_UNKNOWN };
	bool whole = true, overflowed = false;

	if (event >= row->rows->nr_events)
		return total;
	if (!row->nr_cpus || !row->rows->intervals)
		return (struct event_total){ .state = PMUCNT_STATE_STALE };

	for (unsigned int i = 0; i < row->nr_cpus; i++) {
		const struct cpu_sum *const cpu = row->cpus[i];
		const struct event_sum *const sum = &cpu->events[event];

		if (!sum->running_ns) {
			if (reason_rank(sum->reason) > reason_rank(total.state))
				total.state = sum->reason;
			whole = false;
			continue;
		}
		whole &= !sum->has_gap && cpu->intervals == row->rows->intervals;
		overflowed |= sum->overflowed;
		overflowed |= __builtin_add_overflow(total.count, sum->count, &total.count);
		total.running_ns = add_saturating(total.running_ns, sum->running_ns);
		total.enabled_ns = add_saturating(total.enabled_ns, cpu->elapsed_ns);
		total.cpus++;
	}
	if (overflowed)
		total.state = PMUCNT_STATE_OVERFLOW;
	else if (total.cpus)
		total.state = whole ? PMUCNT_STATE_OK : PMUCNT_STATE_PARTIAL;
	return total;
}

const char *pmucnt_row_name(const struct pmucnt_row *row)
{
	return row->name;
}

int pmucnt_row_id(const struct pmucnt_row *row)
{
	return row->id;
}

unsigned int pmucnt_row_first_cpu(const struct pmucnt_row *row)
{
	return row->nr_cpus ? row->cpus[0]->cpu : 0;
}

unsigned int pmucnt_row_cpus(const struct pmucnt_row *row)
{
	return row->nr_cpus;
}

static bool counted_any(const struct pmucnt_row *row, const struct cpu_sum *cpu)
{
	for (unsigned int event = 0; event < row->rows->nr_events; event++) {
		if (cpu->events[event].running_ns)
			return true;
	}
	return false;
}

unsigned int pmucnt_row_cpus_counted(const struct pmucnt_row *row)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < row->nr_cpus; i++)
		count += counted_any(row, row->cpus[i]);
	return count;
}

enum pmucnt_state pmucnt_row_state(const struct pmucnt_row *row)
{
	for (unsigned int event = 0; event < row->rows->nr_events; event++) {
		const enum pmucnt_state state = total_of(row, event).state;

		if (state != PMUCNT_STATE_OK)
			return state;
	}
	return PMUCNT_STATE_OK;
}

uint64_t pmucnt_row_duration_ns(const struct pmucnt_row *row)
{
	const unsigned int count = pmucnt_row_cpus_counted(row);
	uint64_t mean = 0, rest = 0;

	if (!count)
		return row->rows->duration_ns;
	/* Dividing each term keeps the sum within 64 bits. */
	for (unsigned int i = 0; i < row->nr_cpus; i++) {
		if (counted_any(row, row->cpus[i])) {
			mean += row->cpus[i]->elapsed_ns / count;
			rest += row->cpus[i]->elapsed_ns % count;
		}
	}
	return mean + rest / count;
}

enum pmucnt_state pmucnt_row_event_state(const struct pmucnt_row *row, unsigned int event)
{
	return total_of(row, event).state;
}

unsigned int pmucnt_row_event_cpus(const struct pmucnt_row *row, unsigned int event)
{
	return total_of(row, event).cpus;
}

bool pmucnt_row_count(const struct pmucnt_row *row, unsigned int event, uint64_t *count)
{
	const struct event_total total = total_of(row, event);

	if (total.state != PMUCNT_STATE_OK && total.state != PMUCNT_STATE_PARTIAL)
		return false;
	*count = total.count;
	return true;
}

uint64_t pmucnt_row_running_ns(const struct pmucnt_row *row, unsigned int event)
{
	return total_of(row, event).running_ns;
}

uint64_t pmucnt_row_enabled_ns(const struct pmucnt_row *row, unsigned int event)
{
	return total_of(row, event).enabled_ns;
}

/* Whether a CPU's own sums no longer hold the truth, so that no figure may be made from them. */
static bool is_spoilt(const struct event_sum *sum)
{
	return sum->overflowed || sum->running_ns == UINT64_MAX;
}

static double divide(double numerator, double denominator)
{
	return denominator > 0 ? numerator / denominator : NAN;
}

double pmucnt_row_rate(const struct pmucnt_row *row, unsigned int event)
{
	bool counted = false;
	double per_ns = 0;

	if (event >= row->rows->nr_events)
		return NAN;
	for (unsigned int i = 0; i < row->nr_cpus; i++) {
		const struct event_sum *const sum = &row->cpus[i]->events[event];

		if (is_spoilt(sum))
			return NAN;
		if (sum->running_ns) {
			per_ns += (double)sum->count / (double)sum->running_ns;
			counted = true;
		}
	}
	return counted ? per_ns * NS_PER_S : NAN;
}

double pmucnt_row_ratio(const struct pmucnt_row *row, unsigned int numerator,
			unsigned int denominator)
{
	double above = 0, below = 0;

	if (numerator >= row->rows->nr_events || denominator >= row->rows->nr_events)
		return NAN;
	for (unsigned int i = 0; i < row->nr_cpus; i++) {
		const struct event_sum *const a = &row->cpus[i]->events[numerator];
		const struct event_sum *const b = &row->cpus[i]->events[denominator];

		if (is_spoilt(a) || is_spoilt(b))
			return NAN;
		if (counted_alike(a->running_ns, b->running_ns)) {
			above += (double)a->count;
			below += (double)b->count;
		}
	}
	return divide(above, below);
}

double pmucnt_row_ghz(const struct pmucnt_row *row)
{
	double cycles = 0, running_ns = 0;

	if (row->rows->cycles < 0)
		return NAN;
	for (unsigned int i = 0; i < row->nr_cpus; i++) {
		const struct event_sum *const sum = &row->cpus[i]->events[row->rows->cycles];

		if (is_spoilt(sum))
			return NAN;
		cycles += (double)sum->count;
		running_ns += (double)sum->running_ns;
	}
	return divide(cycles, running_ns);
}

double pmucnt_row_ipc(const struct pmucnt_row *row)
{
	double instructions = 0, cycles = 0;

	for (unsigned int i = 0; i < row->nr_cpus; i++) {
		instructions += row->cpus[i]->paired_instructions;
		cycles += row->cpus[i]->paired_cycles;
	}
	return divide(instructions, cycles);
}
