/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What happened between snapshots, summed over groups of CPUs. */
#ifndef PMUCNT_ROWS_H
#define PMUCNT_ROWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <pmucnt/api.h>
#include <pmucnt/source.h>

PMUCNT_BEGIN_DECLS

/* One row for each group that has a CPU in the snapshots, ordered by id, and their total. */
struct pmucnt_rows;

/*
 * One group over the intervals that were added. It is valid until its rows next change. Nothing in
 * it is scaled, and a figure that cannot be had is NAN or false, never 0.
 */
struct pmucnt_row;

/**
 * struct pmucnt_rows_options - how to group
 * @size: size of this structure
 * @level: the groups. CPUs whose group is not known share a last row, such as "socket-unknown".
 * @sets: for PMUCNT_LEVEL_SET; they must outlive the rows, unchanged
 */
struct pmucnt_rows_options {
	size_t size;
	enum pmucnt_level level;
	const struct pmucnt_sets *sets;
};

/**
 * pmucnt_rows_new() - make rows for the snapshots of a source; there are none until the first add
 * @source: gives the events and the topology
 * @options: how to group, or NULL for a row for each CPU
 * @rows: receives them
 *
 * Return: 0, -EINVAL for an unknown level or for PMUCNT_LEVEL_SET without sets, or -ENOMEM.
 */
PMUCNT_API int pmucnt_rows_new(struct pmucnt_source *source,
			       const struct pmucnt_rows_options *options,
			       struct pmucnt_rows **rows);

/**
 * pmucnt_rows_free() - free rows
 * @rows: the rows, or NULL
 */
PMUCNT_API void pmucnt_rows_free(struct pmucnt_rows *rows);

/**
 * pmucnt_rows_clear() - forget the intervals that were added
 * @rows: the rows
 */
PMUCNT_API void pmucnt_rows_clear(struct pmucnt_rows *rows);

/**
 * pmucnt_rows_add() - add the interval between two snapshots to those already there
 * @rows: the rows
 * @from: the earlier snapshot
 * @to: the later one. If its instance differs, the interval is added as not counted.
 *
 * It takes time linear in the number of CPUs, and allocates only when the CPUs change.
 *
 * Return: 0, -EINVAL if the snapshots don't have the source's events, or -ENOMEM.
 */
PMUCNT_API int pmucnt_rows_add(struct pmucnt_rows *rows, const struct pmucnt_snapshot *from,
			       const struct pmucnt_snapshot *to);

/**
 * pmucnt_rows_update() - clear, then add one interval
 * @rows: the rows
 * @from: the earlier snapshot
 * @to: the later one
 *
 * Return: as pmucnt_rows_add().
 */
PMUCNT_API int pmucnt_rows_update(struct pmucnt_rows *rows, const struct pmucnt_snapshot *from,
				  const struct pmucnt_snapshot *to);

/**
 * pmucnt_rows_count() - count the rows, without the total
 * @rows: the rows
 *
 * Return: how many there are.
 */
PMUCNT_API unsigned int pmucnt_rows_count(const struct pmucnt_rows *rows);

/**
 * pmucnt_rows_get() - one row
 * @rows: the rows
 * @index: its index
 *
 * Return: the row, or NULL if @index is out of range.
 */
PMUCNT_API const struct pmucnt_row *pmucnt_rows_get(const struct pmucnt_rows *rows,
						    unsigned int index);

/**
 * pmucnt_rows_total() - the row "total", which has each CPU of any row once
 * @rows: the rows
 *
 * Return: the row.
 */
PMUCNT_API const struct pmucnt_row *pmucnt_rows_total(const struct pmucnt_rows *rows);

/**
 * pmucnt_rows_realtime_ns() - the end of the last interval
 * @rows: the rows
 *
 * Return: nanoseconds since the epoch.
 */
PMUCNT_API int64_t pmucnt_rows_realtime_ns(const struct pmucnt_rows *rows);

/**
 * pmucnt_rows_duration_ns() - the time between the snapshots, summed over the intervals
 * @rows: the rows
 *
 * Return: nanoseconds.
 */
PMUCNT_API uint64_t pmucnt_rows_duration_ns(const struct pmucnt_rows *rows);

/**
 * pmucnt_row_name() - "cpu3", "core1", "socket0", "machine", or the name of a core type or a set
 * @row: the row
 *
 * Return: the name.
 */
PMUCNT_API const char *pmucnt_row_name(const struct pmucnt_row *row);

/**
 * pmucnt_row_id() - the group's id, as pmucnt_topology_id() gives it, or the set's index
 * @row: the row
 *
 * Return: the id, or -1 for the total and the unknown group.
 */
PMUCNT_API int pmucnt_row_id(const struct pmucnt_row *row);

/**
 * pmucnt_row_first_cpu() - the group's lowest CPU
 * @row: the row
 *
 * Return: the kernel's number for it.
 */
PMUCNT_API unsigned int pmucnt_row_first_cpu(const struct pmucnt_row *row);

/**
 * pmucnt_row_cpus() - count the group's CPUs
 * @row: the row
 *
 * Return: how many there are.
 */
PMUCNT_API unsigned int pmucnt_row_cpus(const struct pmucnt_row *row);

/**
 * pmucnt_row_cpus_counted() - count the CPUs that counted any event for any time
 * @row: the row
 *
 * Return: how many there are.
 */
PMUCNT_API unsigned int pmucnt_row_cpus_counted(const struct pmucnt_row *row);

/**
 * pmucnt_row_state() - the state of the first event that is not PMUCNT_STATE_OK, or else that
 * @row: the row
 *
 * Return: the state.
 */
PMUCNT_API enum pmucnt_state pmucnt_row_state(const struct pmucnt_row *row);

/**
 * pmucnt_row_duration_ns() - the time that the row covers
 * @row: the row
 *
 * Return: the mean time between the samples of the CPUs that counted; if none did, the time between
 * the snapshots.
 */
PMUCNT_API uint64_t pmucnt_row_duration_ns(const struct pmucnt_row *row);

/**
 * pmucnt_row_event_state() - how fully one event was counted
 * @row: the row
 * @event: the event's index
 *
 * Return: PMUCNT_STATE_OK if it was counted on every CPU all the time, PMUCNT_STATE_PARTIAL if on
 * some or for some, and otherwise the reason.
 */
PMUCNT_API enum pmucnt_state pmucnt_row_event_state(const struct pmucnt_row *row,
						    unsigned int event);

/**
 * pmucnt_row_event_cpus() - count the CPUs that counted one event for any time
 * @row: the row
 * @event: the event's index
 *
 * Return: how many there are.
 */
PMUCNT_API unsigned int pmucnt_row_event_cpus(const struct pmucnt_row *row, unsigned int event);

/**
 * pmucnt_row_count() - the count of one event
 * @row: the row
 * @event: the event's index
 * @count: receives the sum over CPUs and intervals
 *
 * Return: whether there is one: whether the event's state is ok or partial.
 */
PMUCNT_API bool pmucnt_row_count(const struct pmucnt_row *row, unsigned int event, uint64_t *count);

/**
 * pmucnt_row_running_ns() - the time for which one event was counted, summed over CPUs
 * @row: the row
 * @event: the event's index
 *
 * Return: nanoseconds, at most UINT64_MAX.
 */
PMUCNT_API uint64_t pmucnt_row_running_ns(const struct pmucnt_row *row, unsigned int event);

/**
 * pmucnt_row_enabled_ns() - the time that passed on the CPUs that counted one event, summed
 * @row: the row
 * @event: the event's index
 *
 * Return: nanoseconds, at most UINT64_MAX. Running time over this is perf's percentage.
 */
PMUCNT_API uint64_t pmucnt_row_enabled_ns(const struct pmucnt_row *row, unsigned int event);

/**
 * pmucnt_row_rate() - events a second: each CPU's count over its running time, summed
 * @row: the row
 * @event: the event's index
 *
 * Return: the rate, or NAN.
 */
PMUCNT_API double pmucnt_row_rate(const struct pmucnt_row *row, unsigned int event);

/**
 * pmucnt_row_ratio() - one event over another, summed over the CPUs that counted both alike
 * @row: the row
 * @numerator: an event's index
 * @denominator: another's
 *
 * A CPU takes part if the two running times are within 1% of each other.
 *
 * Return: the ratio, or NAN.
 */
PMUCNT_API double pmucnt_row_ratio(const struct pmucnt_row *row, unsigned int numerator,
				   unsigned int denominator);

/**
 * pmucnt_row_ghz() - cycles over running time; an average that includes idle time, not the clock
 * @row: the row
 *
 * Return: the average of the group's CPUs in GHz, or NAN.
 */
PMUCNT_API double pmucnt_row_ghz(const struct pmucnt_row *row);

/**
 * pmucnt_row_ipc() - instructions over cycles, from the CPUs and intervals that counted both alike
 * @row: the row
 *
 * The pair is the first "cycles" and "instructions" among the events that have the same modifiers.
 *
 * Return: the ratio, or NAN.
 */
PMUCNT_API double pmucnt_row_ipc(const struct pmucnt_row *row);

PMUCNT_END_DECLS

#endif /* PMUCNT_ROWS_H */
