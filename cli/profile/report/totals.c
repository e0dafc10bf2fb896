// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>

#include "totals.h"

/* Fewer stacks than this are cut short in any program, as it starts. */
#define ADVICE_PERCENT_MIN 1
/* A ratio of fewer samples than this is mostly chance. */
#define IPC_SAMPLES_MIN 10

static bool is_pair(const char *cycles, const char *instructions)
{
	const char *const a = pmucnt_event_modifiers(cycles, "cycles");
	const char *const b = pmucnt_event_modifiers(instructions, "instructions");

	return a && b && !strcmp(a, b);
}

bool events_are_partners(const char *event, const char *other)
{
	return is_pair(event, other) || is_pair(other, event);
}

static uint64_t stacks_from(const struct totals *totals, enum profile_end first)
{
	uint64_t count = 0;

	for (enum profile_end end = first; end < PROFILE_ENDS; end++)
		count += totals->ends[PROFILE_WALK_POINTERS][end] +
			 totals->ends[PROFILE_WALK_TABLES][end];
	return count;
}

/* Those that can be told to be whole or not. An old profile does not say that it has no stacks. */
static uint64_t judged_stacks(const struct totals *totals)
{
	return totals->with_callers ? stacks_from(totals, PROFILE_END_WHOLE) : 0;
}

static double percent_of_stacks(const struct totals *totals, uint64_t count)
{
	return 100.0 * (double)count / (double)judged_stacks(totals);
}

void totals_print_title(const struct totals *totals, FILE *out)
{
	if (totals->selected.samples != totals->all.samples)
		fprintf(out, "%" PRIu64 " of ", totals->selected.samples);
	fprintf(out, "%" PRIu64 " samples of ", totals->all.samples);
	pmucnt_text_print(out, PMUCNT_FORMAT_TABLE, totals->event);
	fprintf(out, "%s, %" PRIu64 " lost\n", totals->is_clock ? " (time, not cycles)" : "",
		totals->loss.samples);
	if (totals->partner) {
		fprintf(out, "%" PRIu64 " samples of ", totals->partner_samples);
		pmucnt_text_print(out, PMUCNT_FORMAT_TABLE, totals->partner);
		fprintf(out, ", %" PRIu64 " lost\n", totals->partner_loss.samples);
	}
	if (judged_stacks(totals))
		fprintf(out, "%.1f%% of the stacks were cut short\n",
			percent_of_stacks(totals, stacks_from(totals, PROFILE_END_WHOLE + 1)));
	fputc('\n', out);
}

static void warn_of_stacks(const struct totals *totals)
{
	static const char *const advice[][PROFILE_ENDS] = {
		[PROFILE_WALK_POINTERS] = {
			[PROFILE_END_DEPTH] =
				"at the kernel's limit; raise kernel.perf_event_max_stack",
			[PROFILE_END_LOST] =
				"by code without frame pointers; profile with --call-graph dwarf, or build with -fno-omit-frame-pointer",
		},
		[PROFILE_WALK_TABLES] = {
			[PROFILE_END_DEPTH] = "at 1024 frames, the most that a profile holds",
			[PROFILE_END_COPY] =
				"at the end of the kernel's copy; profile with more, up to --call-graph dwarf,65528",
			[PROFILE_END_LOST] =
				"by code with no usable unwind table; build it with -fasynchronous-unwind-tables, or have its JIT keep frame pointers",
		},
	};

	for (size_t walk = 0; walk < ARRAY_SIZE(advice) && judged_stacks(totals); walk++) {
		for (size_t end = 0; end < PROFILE_ENDS; end++) {
			const double percent = percent_of_stacks(totals, totals->ends[walk][end]);

			if (advice[walk][end] && percent >= ADVICE_PERCENT_MIN)
				cli_warn(
					"callers' totals are too low: %.1f%% of the stacks were cut short %s",
					percent, advice[walk][end]);
		}
	}
}

void totals_warn(const struct totals *totals)
{
	const struct profile_loss *loss = &totals->loss;

	if (loss->samples)
		cli_warn("%" PRIu64 " samples were lost (%.1f%%), so the shares may be biased",
			 loss->samples,
			 100.0 * (double)loss->samples /
				 ((double)loss->samples + (double)totals->all.samples));
	if (loss->throttles)
		cli_warn("the kernel paused sampling %" PRIu64
			 " times, so the shares may be biased",
			 loss->throttles);
	if (loss->mappings)
		cli_warn("%" PRIu64
			 " records of processes were lost, so some names may be missing or wrong",
			 loss->mappings);
	if (totals->partner && (loss->samples || loss->throttles || totals->partner_loss.samples ||
				totals->partner_loss.throttles))
		cli_warn("not every sample was taken, so IPC may be too high or too low");
	warn_of_stacks(totals);
}

void totals_put_share(const struct totals *totals, struct pmucnt_table *table, uint64_t period)
{
	pmucnt_table_double(table, 100.0 * (double)period / (double)totals->selected.period, 2);
}

void totals_add_ipc_columns(const struct totals *totals, struct pmucnt_table *table)
{
	if (!totals->partner)
		return;
	pmucnt_table_add_column(table, "cycles", "Cycles", 0, PMUCNT_COLUMN_GROUPED);
	pmucnt_table_add_column(table, "instructions", "Instructions", 0, PMUCNT_COLUMN_GROUPED);
	pmucnt_table_add_column(table, "ipc", "IPC", 0, 0);
}

/* Code that no sample hit may have run all the same. */
static void put_estimate(struct pmucnt_table *table, const struct weight *weight)
{
	if (weight->samples)
		pmucnt_table_u64(table, weight->period);
	else
		pmucnt_table_missing(table);
}

void totals_put_ipc(const struct totals *totals, struct pmucnt_table *table,
		    const struct weight *own, const struct weight *partners)
{
	const bool of_cycles = totals->partner && is_pair(totals->event, totals->partner);
	const struct weight *const cycles = of_cycles ? own : partners;
	const struct weight *const instructions = of_cycles ? partners : own;

	if (!totals->partner)
		return;
	put_estimate(table, cycles);
	put_estimate(table, instructions);
	if (MIN(cycles->samples, instructions->samples) >= IPC_SAMPLES_MIN)
		pmucnt_table_double(table, (double)instructions->period / (double)cycles->period,
				    2);
	else
		pmucnt_table_missing(table);
}
