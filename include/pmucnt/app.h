/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading and reporting the counters, values and regions of this process or of another. */
#ifndef PMUCNT_APP_H
#define PMUCNT_APP_H

#include <sys/types.h>

#include <pmucnt/counter.h>
#include <pmucnt/region.h>
#include <pmucnt/table.h>

PMUCNT_BEGIN_DECLS

struct pmucnt_app;
struct pmucnt_app_snapshot;
struct pmucnt_app_report;

/**
 * enum pmucnt_app_type - what a row describes; skip those that you don't know
 * @PMUCNT_APP_COUNTER: a counter
 * @PMUCNT_APP_VALUE: a value
 * @PMUCNT_APP_BUCKET: a bucket of the value before it
 * @PMUCNT_APP_REGION: a region, as one instrument saw it
 */
enum pmucnt_app_type {
	PMUCNT_APP_COUNTER,
	PMUCNT_APP_VALUE,
	PMUCNT_APP_BUCKET,
	PMUCNT_APP_REGION,
};

/**
 * enum pmucnt_app_state - how much of a row was counted
 * @PMUCNT_APP_OK: all of it
 * @PMUCNT_APP_PARTIAL: only some of the region's calls, as when one is still open
 * @PMUCNT_APP_PENDING: there is no result yet
 * @PMUCNT_APP_STALE: a variable or callback was not published since the baseline
 * @PMUCNT_APP_DISABLED: its group is disabled, or its instrument no longer selected
 * @PMUCNT_APP_UNSUPPORTED: this machine cannot count the event
 * @PMUCNT_APP_DENIED: the process may not count the event
 * @PMUCNT_APP_STARVED: there was no free counter
 * @PMUCNT_APP_UNKNOWN: PMUCNT_INSTRUMENTS names an instrument that does not exist
 * @PMUCNT_APP_FAILED: a callback failed, or the event could not be opened for another reason
 */
enum pmucnt_app_state {
	PMUCNT_APP_OK,
	PMUCNT_APP_PARTIAL,
	PMUCNT_APP_PENDING,
	PMUCNT_APP_STALE,
	PMUCNT_APP_DISABLED,
	PMUCNT_APP_UNSUPPORTED,
	PMUCNT_APP_DENIED,
	PMUCNT_APP_STARVED,
	PMUCNT_APP_UNKNOWN,
	PMUCNT_APP_FAILED,
};

/**
 * enum pmucnt_app_row_flags - which fields of a row hold something that was counted
 * @PMUCNT_APP_HAS_VALUE: value
 * @PMUCNT_APP_HAS_REAL: real, which takes the place of value
 * @PMUCNT_APP_HAS_SELF: self
 * @PMUCNT_APP_HAS_OVERHEAD: overhead
 * @PMUCNT_APP_HAS_RANGE: min and max
 * @PMUCNT_APP_HAS_COUNT: count
 * @PMUCNT_APP_IS_TOTAL: no field; the counter is its group's total
 * @PMUCNT_APP_HAS_OPEN: open
 */
enum pmucnt_app_row_flags {
	PMUCNT_APP_HAS_VALUE = 1 << 0,
	PMUCNT_APP_HAS_REAL = 1 << 1,
	PMUCNT_APP_HAS_SELF = 1 << 2,
	PMUCNT_APP_HAS_OVERHEAD = 1 << 3,
	PMUCNT_APP_HAS_RANGE = 1 << 4,
	PMUCNT_APP_HAS_COUNT = 1 << 5,
	PMUCNT_APP_IS_TOTAL = 1 << 6,
	PMUCNT_APP_HAS_OPEN = 1 << 7,
};

/**
 * struct pmucnt_app_row - one result, summed over all threads; later versions may add fields
 * @group: the group
 * @name: the name
 * @instrument: of a region, such as "cycles"; otherwise, or if none measured it, NULL
 * @type: &enum pmucnt_app_type
 * @kind: of a counter; a gauge for an instrument that gives a level; otherwise monotonic
 * @unit: of @value, @real, @self, @overhead, @min, @max and @bound
 * @state: &enum pmucnt_app_state
 * @flags: &enum pmucnt_app_row_flags
 * @count: the samples of a value or a bucket, or the finished calls of a region
 * @counted: how many of a region's calls the instrument measured
 * @value: an integer counter, or a region's total, in which recursion counts once
 * @real: a counter of type double, or the sum of a value's samples
 * @self: a region's total less that of the regions inside it
 * @overhead: an estimate of what the region's own begins and ends cost; it is not subtracted
 * @min: the least sample
 * @max: the greatest sample
 * @bound: the upper bound of a bucket; infinity for the last
 * @duration_ns: the time over which the row was counted
 * @published_ns: when a variable or callback was read, since the epoch; otherwise 0
 * @open: the calls of a region that have begun and not ended; in a delta, at its end
 */
struct pmucnt_app_row {
	const char *group;
	const char *name;
	const char *instrument;
	enum pmucnt_app_type type;
	enum pmucnt_counter_kind kind;
	enum pmucnt_unit unit;
	enum pmucnt_app_state state;
	uint64_t flags;
	uint64_t count;
	uint64_t counted;
	int64_t value;
	double real;
	int64_t self;
	int64_t overhead;
	double min;
	double max;
	double bound;
	uint64_t duration_ns;
	int64_t published_ns;
	uint64_t open;
};

/**
 * pmucnt_app_publish() - read this process's variables and callbacks, and flush its instruments
 *
 * Other processes see them as last published. Everything else is always up to date.
 *
 * Return: 0; -EDEADLK from one of those callbacks; -ENOMEM.
 */
PMUCNT_API int pmucnt_app_publish(void);

/**
 * pmucnt_app_open() - start watching another process, without disturbing it
 * @pid: a process of the same user, unless the caller is root
 * @app: receives the watcher
 *
 * Return: 0; -ESRCH; -EACCES; -ENOENT if it shares no counters; -EPROTONOSUPPORT if their format
 * is too new; -EBADMSG if they are damaged; or another error from the system.
 */
PMUCNT_API int pmucnt_app_open(pid_t pid, struct pmucnt_app **app);

/**
 * pmucnt_app_running() - tell whether the watched program still runs
 * @app: the watcher, which can go on reading the final counts if not
 *
 * Return: false once it has exited or executed another.
 */
PMUCNT_API bool pmucnt_app_running(const struct pmucnt_app *app);

/**
 * pmucnt_app_close() - stop watching
 * @app: the watcher, or NULL; its snapshots stay valid
 */
PMUCNT_API void pmucnt_app_close(struct pmucnt_app *app);

/**
 * pmucnt_app_read() - take a snapshot of everything registered
 * @app: a watcher, or NULL to publish and read this process, from any thread
 * @snapshot: receives the counts since the process started counting
 *
 * Return: 0, -ENOMEM, or -EBADMSG if the process has damaged its counters.
 */
PMUCNT_API int pmucnt_app_read(const struct pmucnt_app *app, struct pmucnt_app_snapshot **snapshot);

/**
 * pmucnt_app_snapshot_delta() - subtract a baseline
 * @snapshot: a snapshot from pmucnt_app_read()
 * @baseline: an earlier one of the same process
 * @delta: receives a new snapshot. Gauges and constants keep their value; values lose their
 *	minimum and maximum, unless all their samples are newer than @baseline.
 *
 * Return: 0, -EINVAL or -ENOMEM.
 */
PMUCNT_API int pmucnt_app_snapshot_delta(const struct pmucnt_app_snapshot *snapshot,
					 const struct pmucnt_app_snapshot *baseline,
					 struct pmucnt_app_snapshot **delta);

/**
 * pmucnt_app_snapshot_row() - enumerate a snapshot, in the order of registration
 * @snapshot: the snapshot
 * @index: from 0
 *
 * Return: a row that lasts as long as the snapshot, or NULL past the end.
 */
PMUCNT_API const struct pmucnt_app_row *
pmucnt_app_snapshot_row(const struct pmucnt_app_snapshot *snapshot, size_t index);

/**
 * pmucnt_app_snapshot_find() - search a snapshot
 * @snapshot: the snapshot
 * @group: the group
 * @name: the name
 * @instrument: an instrument, or NULL for the first row of that name
 *
 * Return: a row that lasts as long as the snapshot, or NULL.
 */
PMUCNT_API const struct pmucnt_app_row *
pmucnt_app_snapshot_find(const struct pmucnt_app_snapshot *snapshot, const char *group,
			 const char *name, const char *instrument);

/**
 * pmucnt_app_snapshot_free() - free a snapshot
 * @snapshot: the snapshot, or NULL
 */
PMUCNT_API void pmucnt_app_snapshot_free(struct pmucnt_app_snapshot *snapshot);

/* Within a group, put the largest first rather than sort by name. */
#define PMUCNT_APP_REPORT_BY_VALUE 0x1U
/* For pmucnt_app_report_start(): each report covers the time since the one before. */
#define PMUCNT_APP_REPORT_DELTAS 0x2U

/**
 * struct pmucnt_app_report_options - how to report; all zero is a table of everything, by name
 * @size: sizeof(struct pmucnt_app_report_options)
 * @format: &enum pmucnt_format
 * @flags: PMUCNT_APP_REPORT_* flags
 * @group: the only group to print, or NULL for all; copied
 */
struct pmucnt_app_report_options {
	size_t size;
	enum pmucnt_format format;
	unsigned int flags;
	const char *group;
};

/**
 * pmucnt_app_report_new() - make a printer of snapshots
 * @out: the stream, which stays the caller's and must outlive the report
 * @options: how to print, or NULL
 * @report: receives the report
 *
 * Return: 0, -EINVAL, -E2BIG, -ENAMETOOLONG or -ENOMEM.
 */
PMUCNT_API int pmucnt_app_report_new(FILE *out, const struct pmucnt_app_report_options *options,
				     struct pmucnt_app_report **report);

/**
 * pmucnt_app_report_print() - print a snapshot with percentages, rates and totals, and flush
 * @report: the report; CSV gets its header the first time
 * @snapshot: a snapshot or a delta, or NULL to read this process now
 *
 * Return: 0, -ENOMEM or the error from writing.
 */
PMUCNT_API int pmucnt_app_report_print(struct pmucnt_app_report *report,
				       const struct pmucnt_app_snapshot *snapshot);

/**
 * pmucnt_app_report_start() - report on this process at exit, and at intervals until then
 * @report: the report, which the caller may then only free. Children do not inherit it.
 * @interval_ns: at least a millisecond, for a thread of the library's own; or 0 for at exit only
 *
 * Return: 0; -EBUSY if it is started; -EINVAL; -ENOMEM; or the error from pthread_create().
 */
PMUCNT_API int pmucnt_app_report_start(struct pmucnt_app_report *report, uint64_t interval_ns);

/**
 * pmucnt_app_report_free() - free a report; one that was started prints for a last time
 * @report: the report, or NULL
 *
 * Return: 0, or the first error that a started report met.
 */
PMUCNT_API int pmucnt_app_report_free(struct pmucnt_app_report *report);

PMUCNT_END_DECLS

#endif /* PMUCNT_APP_H */
