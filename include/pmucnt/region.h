/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Regions of an application's code, and the instruments that measure them. What <pmucnt/counter.h>
 * says of names, threads, fork() and PMUCNT_DISABLE holds here too.
 */
#ifndef PMUCNT_REGION_H
#define PMUCNT_REGION_H

#include <stdio.h>

#include <pmucnt/counter.h>

PMUCNT_BEGIN_DECLS

/* The deepest that a thread's regions nest. */
#define PMUCNT_REGION_DEPTH_MAX 16384

struct pmucnt_region;
struct pmucnt_instrument;

/**
 * pmucnt_region_register() - make or find a region
 * @group: its group
 * @name: its name
 * @region: receives the handle, which lasts for ever; on failure, one that measures nothing
 *
 * Return: as pmucnt_counter_register().
 */
PMUCNT_API int pmucnt_region_register(const char *group, const char *name,
				      struct pmucnt_region **region);

/**
 * pmucnt_region_begin() - enter a region in this thread
 * @region: the region, which may be open already
 *
 * An instrument that cannot count is no error: reports mark it. Call pmucnt_region_end() whatever
 * this returns. A thread may keep a descriptor for each event until it exits; don't close them.
 *
 * Return: 0; -EOVERFLOW past PMUCNT_REGION_DEPTH_MAX; -ENOSPC if the thread can get no slots. After
 * either, the call is counted but not measured.
 */
PMUCNT_API int pmucnt_region_begin(const struct pmucnt_region *region);

/**
 * pmucnt_region_end() - leave a region, and add what it cost to its totals
 * @region: this thread's innermost open region
 *
 * If @region is open further out, as after longjmp(), it ends all the same. So do the calls inside
 * it, which are counted but not measured.
 *
 * Return: 0; -EINVAL if @region was not the innermost; -EOVERFLOW if its begin gave that.
 */
PMUCNT_API int pmucnt_region_end(const struct pmucnt_region *region);

/**
 * pmucnt_instruments_select() - choose what measures regions, in place of the last choice
 * @names: instruments separated by commas, such as "wall_clock_timer_ms,pmu,branch-misses_k"; see
 *	pmucnt-regions(3). The default is "wall_clock_timer,pmu".
 *
 * If the environment has PMUCNT_INSTRUMENTS, that holds and @names is only checked. A thread takes
 * up the choice at its next begin; if its counters change, the calls that it has open go unmeasured.
 *
 * Select those of OpenCL before the first OpenCL call. That uses setenv(), so do it before other
 * threads may read the environment.
 *
 * Return: 0; -ENOENT for an unknown name; -EINVAL; -E2BIG past 16 different instruments in the life
 * of the process; -ENOMEM. Nothing changes on failure.
 */
PMUCNT_API int pmucnt_instruments_select(const char *names);

/**
 * pmucnt_workload_report() - report a workload that the application's own scheduler ran
 * @region: names the workload; it need never be entered
 * @start_ns: when it started, by CLOCK_MONOTONIC
 * @end_ns: when it ended
 *
 * This feeds scheduler_timer and scheduler_timestamps, from any thread and at any later time.
 *
 * Return: 0, or -EINVAL if it ends before it starts.
 */
PMUCNT_API int pmucnt_workload_report(const struct pmucnt_region *region, uint64_t start_ns,
				      uint64_t end_ns);

/**
 * struct pmucnt_instrument_options - an application's own instrument
 * @size: sizeof(struct pmucnt_instrument_options)
 * @scale: one step of its readings in @unit, such as nanoseconds a tick; 0 means 1
 * @begin: called as a region begins, outside what is measured of it; may be NULL. Its result, such
 *	as a first reading or a query's number, is the cookie of @end.
 * @end: called when that call of the region has ended; may be NULL
 * @flush: called by pmucnt_app_publish() to submit the results that are ready; may be NULL
 * @data: the last argument of the callbacks
 * @unit: &enum pmucnt_unit. With PMUCNT_UNIT_TIME its results are traced too.
 * @flags: 0
 */
struct pmucnt_instrument_options {
	size_t size;
	double scale;
	uint64_t (*begin)(const struct pmucnt_region *region, void *data);
	void (*end)(const struct pmucnt_region *region, uint64_t cookie, void *data);
	void (*flush)(void *data);
	void *data;
	enum pmucnt_unit unit;
	unsigned int flags;
};

/**
 * pmucnt_instrument_register() - add an instrument, which can then be selected by name
 * @name: up to 63 of a-z, 0-9 and '_'
 * @options: what it is
 * @instrument: receives the handle, which lasts for ever
 *
 * Return: 0; -EEXIST if an instrument or an event has the name; -EINVAL; -E2BIG; -ENOMEM.
 */
PMUCNT_API int pmucnt_instrument_register(const char *name,
					  const struct pmucnt_instrument_options *options,
					  struct pmucnt_instrument **instrument);

/**
 * pmucnt_instrument_sync() - tie an instrument's clock to that of the trace
 * @instrument: the instrument
 * @reading: what its clock reads now
 *
 * Call it again now and then if the clocks drift. Until the first call, a scaled reading is taken
 * to be CLOCK_MONOTONIC.
 */
PMUCNT_API void pmucnt_instrument_sync(struct pmucnt_instrument *instrument, uint64_t reading);

/**
 * pmucnt_instrument_submit() - give the result of one call, from any thread and at any later time
 * @instrument: the instrument
 * @region: the region that was measured
 * @start: the first reading
 * @end: the second
 *
 * Return: 0, or -EINVAL if @end is before @start or too far after.
 */
PMUCNT_API int pmucnt_instrument_submit(const struct pmucnt_instrument *instrument,
					const struct pmucnt_region *region, uint64_t start,
					uint64_t end);

/**
 * pmucnt_trace_write() - write all timestamps so far in the JSON trace format that Perfetto opens
 * @out: the stream, which is flushed
 *
 * The first 1,048,576 spans are kept, and the trace says how many more there were.
 *
 * Return: 0, -ENOMEM or the error from writing.
 */
PMUCNT_API int pmucnt_trace_write(FILE *out);

/*
 * PMUCNT_REGION(group, name) is a declaration that measures from there to the end of its block,
 * however that is left but by longjmp(). PMUCNT_BEGIN() and PMUCNT_END() do so between two points.
 */
#ifdef PMUCNT_DISABLE

#define PMUCNT_BEGIN(group, name) PMUCNT_UNUSED_(group, name, 0)
#define PMUCNT_END(group, name) PMUCNT_UNUSED_(group, name, 0)
#define PMUCNT_REGION(group, name) PMUCNT_UNUSED_(group, name, 0)

#else

static inline const struct pmucnt_region *pmucnt_scope_enter_(const struct pmucnt_region *region)
{
	pmucnt_region_begin(region);
	return region;
}

static inline void pmucnt_scope_leave_(const struct pmucnt_region *const *region)
{
	pmucnt_region_end(*region);
}

#define PMUCNT_PASTE_(a, b) a##b
#define PMUCNT_UNIQUE_(a, b) PMUCNT_PASTE_(a, b)

#define PMUCNT_BEGIN(group, name) \
	((void)pmucnt_region_begin(PMUCNT_CACHED_(pmucnt_region, group, name)))
#define PMUCNT_END(group, name) \
	((void)pmucnt_region_end(PMUCNT_CACHED_(pmucnt_region, group, name)))
#define PMUCNT_REGION(group, name)                                                   \
	const struct pmucnt_region *const PMUCNT_UNIQUE_(pmucnt_scope_, __COUNTER__) \
		__attribute__((cleanup(pmucnt_scope_leave_), unused)) =              \
			pmucnt_scope_enter_(PMUCNT_CACHED_(pmucnt_region, group, name))

#endif /* PMUCNT_DISABLE */

PMUCNT_END_DECLS

#endif /* PMUCNT_REGION_H */
