// SPDX-License-Identifier: LGPL-2.1-or-later
/* The figures of one row, summed from its parts. */
#include <limits.h>
#include <math.h>

#include "tally.h"
#include "util/clock.h"

/* One event over a row's CPUs. */
struct event_total {
	uint64_t count;
	uint64_t running_ns;
	uint64_t enabled_ns;
	uint64_t missed_ns;
	unsigned int cpus;
	enum pmucnt_state state;
};

/* The time that a part should have counted an event for, and did not at all. */
static uint64_t missed_ns(const struct pmucnt_row *row, const struct part *part,
			  const struct event_sum *sum)
{
	if (sum->reason == PMUCNT_STATE_OFFLINE || sum->reason == PMUCNT_STATE_UNSUPPORTED)
		return 0;
	/* A sleeper's clock stands still, and a later interval catches up. */
	return sum->reason == PMUCNT_STATE_STALE && part->asleep ? part->elapsed_ns :
								   row->rows->duration_ns;
}

static enum pmucnt_state owner_state(const struct pmucnt_row *row, unsigned int event)
{
	const struct tallies *const tallies = row->rows->tallies;
	const struct coverage *const coverage = &tallies->coverage[event];
	const struct part *const part = row->members->part;
	const struct event_sum *const sum = &part->events[event];

	if (!coverage->cpus)
		return coverage->reason;
	if (!(row->tally->flags & TALLY_COUNTED))
		return PMUCNT_STATE_STALE;
	if (part->elapsed_ns && !sum->running_ns)
		return reason_rank(coverage->reason) > reason_rank(PMUCNT_STATE_OFFLINE) ?
			       coverage->reason :
			       PMUCNT_STATE_STARVED;
	if (sum->overflowed)
		return PMUCNT_STATE_OVERFLOW;
	if (row->tally->flags & TALLY_MERGED)
		return PMUCNT_STATE_MERGED;
	if (sum->has_gap || (row->tally->flags & TALLY_SHORT) || !coverage->whole ||
	    tallies->intervals != row->rows->intervals)
		return PMUCNT_STATE_PARTIAL;
	return PMUCNT_STATE_OK;
}

static bool has_count(enum pmucnt_state state)
{
	return state == PMUCNT_STATE_OK || state == PMUCNT_STATE_PARTIAL ||
	       state == PMUCNT_STATE_MERGED;
}

static struct event_total owner_total(const struct pmucnt_row *row, unsigned int event)
{
	const struct part *const part = row->members->part;
	const enum pmucnt_state state = owner_state(row, event);

	if (!has_count(state) && state != PMUCNT_STATE_OVERFLOW)
		return (struct event_total){ .missed_ns = part->elapsed_ns, .state = state };
	return (struct event_total){
		.count = part->events[event].count,
		.running_ns = part->events[event].running_ns,
		.enabled_ns = part->elapsed_ns,
		.cpus = row->rows->tallies->coverage[event].cpus,
		.state = state,
	};
}

/* An owner may run on any of the CPUs. */
static const struct pmucnt_row *cpus_of(const struct pmucnt_row *row)
{
	return row->tally ? &row->rows->total : row;
}

/* Inline, so that each caller works out only the part that it wants. */
static ALWAYS_INLINE struct event_total total_of(const struct pmucnt_row *row, unsigned int event)
{
	struct event_total total = { .state = PMUCNT_STATE_UNKNOWN };
	bool whole = true, overflowed = false;

	if (event >= row->rows->nr_events)
		return total;
	if (!row->nr_members || !row->rows->intervals)
		return (struct event_total){ .state = PMUCNT_STATE_STALE };
	if (row->tally)
		return owner_total(row, event);

	for (unsigned int i = 0; i < row->nr_members; i++) {
		const struct part *const part = row->members[i].part;
		const struct event_sum *const sum = &part->events[event];

		if (!sum->running_ns) {
			if (reason_rank(sum->reason) > reason_rank(total.state))
				total.state = sum->reason;
			total.missed_ns = add_saturating(total.missed_ns,
							 missed_ns(row, part, sum));
			whole = false;
			continue;
		}
		whole &= !sum->has_gap && part->intervals == row->rows->intervals;
		overflowed |= sum->overflowed;
		overflowed |= __builtin_add_overflow(total.count, sum->count, &total.count);
		total.running_ns = add_saturating(total.running_ns, sum->running_ns);
		total.enabled_ns = add_saturating(total.enabled_ns, part->elapsed_ns);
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

uint64_t pmucnt_row_subject(const struct pmucnt_row *row)
{
	return row->subject;
}

int pmucnt_row_id(const struct pmucnt_row *row)
{
	return !row->tally && row->subject <= INT_MAX ? (int)row->subject : -1;
}

unsigned int pmucnt_row_first_cpu(const struct pmucnt_row *row)
{
	row = cpus_of(row);
	return row->nr_members ? row->members[0].part->cpu : 0;
}

unsigned int pmucnt_row_cpus(const struct pmucnt_row *row)
{
	return cpus_of(row)->nr_members;
}

static bool counted_any(const struct pmucnt_row *row, const struct part *part)
{
	for (unsigned int event = 0; event < row->rows->nr_events; event++) {
		if (part->events[event].running_ns)
			return true;
	}
	return false;
}

unsigned int pmucnt_row_cpus_counted(const struct pmucnt_row *row)
{
	unsigned int count = 0;

	row = cpus_of(row);
	for (unsigned int i = 0; i < row->nr_members; i++)
		count += counted_any(row, row->members[i].part);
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

	if (row->tally && row->rows->tallies->intervals)
		return row->rows->tallies->duration_ns;
	if (row->tally || !count)
		return row->rows->duration_ns;
	/* Dividing each term keeps the sum within 64 bits. */
	for (unsigned int i = 0; i < row->nr_members; i++) {
		if (counted_any(row, row->members[i].part)) {
			mean += row->members[i].part->elapsed_ns / count;
			rest += row->members[i].part->elapsed_ns % count;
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

	if (!has_count(total.state))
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

uint64_t pmucnt_row_wanted_ns(const struct pmucnt_row *row, unsigned int event)
{
	const struct event_total total = total_of(row, event);

	return add_saturating(total.enabled_ns, total.missed_ns);
}

static double per_owner_ns(const struct pmucnt_row *row, uint64_t amount)
{
	const uint64_t duration_ns = row->rows->tallies->duration_ns;

	return duration_ns ? (double)amount / (double)duration_ns : NAN;
}

double pmucnt_row_rate(const struct pmucnt_row *row, unsigned int event)
{
	bool counted = false;
	double per_ns = 0;
	uint64_t count;

	if (event >= row->rows->nr_events)
		return NAN;
	if (row->tally)
		return pmucnt_row_count(row, event, &count) ? per_owner_ns(row, count) * NS_PER_S :
							      NAN;
	for (unsigned int i = 0; i < row->nr_members; i++) {
		const struct event_sum *const sum = &row->members[i].part->events[event];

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
	for (unsigned int i = 0; i < row->nr_members; i++) {
		const struct event_sum *const a = &row->members[i].part->events[numerator];
		const struct event_sum *const b = &row->members[i].part->events[denominator];

		if (is_spoilt(a) || is_spoilt(b))
			return NAN;
		if (counted_alike(a, b)) {
			above += (double)a->count;
			below += (double)b->count;
		}
	}
	return below > 0 ? above / below : NAN;
}

bool pmucnt_row_cpu_time_ns(const struct pmucnt_row *row, uint64_t *time_ns)
{
	if (!row->tally || !(row->tally->flags & TALLY_COUNTED))
		return false;
	*time_ns = row->members->part->elapsed_ns;
	return true;
}

double pmucnt_row_cpus_used(const struct pmucnt_row *row)
{
	uint64_t time_ns;

	return pmucnt_row_cpu_time_ns(row, &time_ns) ? per_owner_ns(row, time_ns) : NAN;
}

uint32_t pmucnt_row_pid(const struct pmucnt_row *row)
{
	return row->tally ? row->tally->pid : 0;
}

const char *pmucnt_row_cgroup(const struct pmucnt_row *row)
{
	return row->tally ? row->tally->texts[TALLY_CGROUP] : NULL;
}

const char *pmucnt_row_container(const struct pmucnt_row *row)
{
	return row->tally ? row->tally->texts[TALLY_CONTAINER] : NULL;
}

const char *pmucnt_row_pod(const struct pmucnt_row *row)
{
	return row->tally ? row->tally->texts[TALLY_POD] : NULL;
}

const char *pmucnt_row_pod_namespace(const struct pmucnt_row *row)
{
	return row->tally ? row->tally->texts[TALLY_POD_NAMESPACE] : NULL;
}
