pmucnt-regions(3)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-regions - cycles, instructions and time of an application's phases

# SYNOPSIS

```
#include <pmucnt.h>

PMUCNT_REGION(group, name);
PMUCNT_BEGIN(group, name);
PMUCNT_END(group, name);

int pmucnt_region_register(const char *group, const char *name,
        struct pmucnt_region **region);
int pmucnt_region_begin(const struct pmucnt_region *region);
int pmucnt_region_end(const struct pmucnt_region *region);

int pmucnt_instruments_select(const char *names);
int pmucnt_workload_report(const struct pmucnt_region *region,
        uint64_t start_ns, uint64_t end_ns);
int pmucnt_instrument_register(const char *name,
        const struct pmucnt_instrument_options *options,
        struct pmucnt_instrument **instrument);
void pmucnt_instrument_sync(struct pmucnt_instrument *instrument,
        uint64_t reading);
int pmucnt_instrument_submit(const struct pmucnt_instrument *instrument,
        const struct pmucnt_region *region, uint64_t start, uint64_t end);
int pmucnt_trace_write(FILE *out);
```

Link with *-lpmucnt*.

# DESCRIPTION

A region counts its calls, and for each instrument a total and a self count,
which leaves out the regions inside it. Regions nest and may be recursive. They
count the calling thread, in user mode unless an event says *:uk* or *:k*. An
event that cannot be counted is marked in reports and is no error.

Where they can, regions read counters with *rdpmc* or *mrs*. If root withdraws that
right while the program runs, the next region kills it. With *PMUCNT_RDPMC=0* in
its environment, a program reads them with a system call instead.

*PMUCNT_REGION* measures to the end of its block. The macros compile to nothing
if *PMUCNT_DISABLE* is defined.

An application's own instrument gets callbacks at each begin and end, and
submits results at any later time, on a clock that it ties to the library's.
Traces are in the JSON Trace Event Format, for Perfetto.
_<pmucnt/region.h>_ gives each function's contract.

# INSTRUMENTS

A list is separated by commas, in any letter case; the default is *wall_clock_timer,pmu*. The
variable *PMUCNT_INSTRUMENTS* overrides the program's choice.

*wall_clock_timer*, *wall_clock_timestamps*
	Elapsed time; the second also traces each call.

*pmu_cycles*, *pmu_instructions*, *pmu*
	Cycles, instructions, both. The first two are also called *pmu_cycle_counter* and
	*pmu_instruction_counter*.

*cpu_time*
	The thread's time on a CPU.

*scheduler_timer*, *scheduler_timestamps*
	The duration of reported workloads; the second also traces each.

*all*, *none*
	All of these and the application's own, or only calls.

*opencl_timer*, *opencl_timestamps*, *opencl_memory_usage*
	The device time of the kernels enqueued in a region; the same, traced; and buffer memory
	allocated, in use and at its peak. Select them before the first OpenCL call.

*mali*
	A GPU's busy time, cycles and memory, from the kernel's DRM usage statistics.

Any event of *pmucnt-list*(1) is an instrument too. The suffixes *\_k* and *\_m*
scale counts in reports, and *\_ms* and *\_s* times.

# RETURN VALUE

Failures are a negative errno, explained by *pmucnt_last_error*().

*-EINVAL*
	An end is not of the thread's innermost open region; nothing changes. Or a
	suffix does not suit its instrument, or a result ends before it starts.

*-ENOENT*
	An instrument is unknown.

*-E2BIG*
	The process would have more than 16 different instruments.

*-EOVERFLOW*
	Regions are nested more than 16384 deep. End the call all the same.

*-ENOSPC*
	More than 2047 threads are counting. The call is counted, but not measured.

# SEE ALSO

*pmucnt-counter*(3), *pmucnt-app*(3), *pmucnt-counters*(1), *pmucnt-events*(7)
