pmucnt-show(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-show - print counts, average GHz and IPC for each CPU

# SYNOPSIS

*pmucnt* [*show*] [_option_]...

# DESCRIPTION

Counts for one second, or repeatedly with *-I*, and prints a row for each CPU or group. A table also
has a total, and a summary of all intervals if it is interrupted.

Average GHz is cycles over the time that they were counted, idle time included. Busy % is the
share of time that was not idle, and busy GHz the clock frequency meanwhile. They come from APERF and
MPERF or else from the scheduler, as the title says; see busy.md in the manual. IPC is a ratio
of sums, over the CPUs that counted both cycles and instructions for the same time.

# OPTIONS

*-I*, *--interval* _time_
	Print every _time_, from 1 ms to 24 h, such as 100 (milliseconds), 0.5s or 2min. Without
	CAP_PERFMON it must be a multiple of 10 ms.

*--count* _n_
	Stop after _n_ intervals, which are of one second without *-I*.

*-C*, *--cpu* _cpus_
	Only these CPUs or named sets, such as 0-3,8 or 0-15:2. An isolated CPU is interrupted only
	if it is named here.

*-e*, *--event* _events_
	Exactly these events; see *pmucnt-events*(7). The default is cycles, instructions and those
	that the module was loaded with.

*-M*, *--metrics* _metrics_
	Add a column for each of these; see *pmucnt-metrics*(7).

*--per* _group_
	A row for each *cpu* (the default), *core*, *llc*, *die*, *socket*, *node*, *type*, *set* or
	*machine*.

	Or a row for each *cgroup*, *service*, *container*, *pod* or *process*, which needs the module.
	A cgroup includes its descendants. *[idle]* is the idle task and *[other]* is whatever has no
	row. A table has the busiest first, and leaves out those that did not run. CSV and JSON add the
	columns *cpu_time_ns*, *pid*, *cgroup*, *container*, *pod* and *namespace*.

*-G*, *--cgroup* _paths_
	Only these cgroups and those below them, such as */system.slice*; it implies *--per cgroup*.
	Repeat it or separate paths with commas, and write a comma in a path as *\\,*. Without the
	module, or with *-C* or an event that it was not loaded with, perf does the counting, and only
	the named cgroups themselves have rows.

*--format* _format_
	*table* (the default), *csv*, or *json* for JSON Lines.

*--source* _source_
	*device*, *netlink* (which lives through a reload of the module), *perf* (which needs no
	module), or *auto* (the default) for the first of these that works. That reads through perf
	only the events that the module cannot count, or has no counter for.

*--set* _name_=_cpus_
	Name a set of CPUs. May be repeated.

*--config* _file_
	Read named sets and metrics from _file_ alone; see *pmucnt.conf*(5).

*--no-wake*
	Leave idle CPUs asleep, and show what they had counted on going idle. Needs the module and
	CAP_PERFMON.

# STATES

A row has the state of its first event that is not *ok*. Only *ok*, *partial* and *merged* events have counts.

*ok*
	Counted on every CPU of the row, all the time.

*partial*
	Counted on some of them, or for some of the time. The count is not scaled.

*merged*
	Only for cgroups and processes: the row took counts that another lacks.

*offline*, *excluded*
	The CPU is offline; or it is isolated or outside the module's *cpus=*.

*starved*, *unsupported*
	No counter is free; or the CPU cannot count the event.

*waiting*
	The events take turns, and it had none in this interval.

*stale*
	There is no newer sample, or the module was reloaded.

*overflow*, *unknown*
	The sum does not fit 64 bits; or any other reason.

# MACHINE OUTPUT

CSV and JSON have a record for each group and interval. A value that was not counted is empty or
null. Later versions may add keys.

*time*, *duration_ns*
	The interval's end, in RFC 3339 and UTC, and the time that the row covers.

*name*, *state*
	The group, such as cpu3 or socket0, and its state.

*cpus*, *cpus_counted*
	How many CPUs it has, and how many of them counted anything.

_event_, _event_\_running_ns
	Each event's count, and the time for which it was counted, summed over CPUs.

_event_\_scaled, _event_\_unit
	Only for an event that has a unit: its count in that unit, and the unit's name.

_metric_
	Each of *-M*.

*ipc*, *avg_ghz*, *busy_pct*, *busy_ghz*
	As above, with six decimals. Only groups of CPUs have the last two.

*busy_source*
	How those were measured: *aperf* or *scheduler*.

# EXIT STATUS

0 on success, 2 for wrong usage, and 1 for a failure or if nothing at all was counted.

# EXAMPLES

```
pmucnt show -I 1s --per socket
pmucnt show -I 100 --count 50 -C 0-3 --format csv
pmucnt show --set db=0-3 --set web=4-7 --per set
```

# SEE ALSO

*pmucnt*(1), *pmucnt-top*(1), *pmucnt-record*(1), *pmucnt-doctor*(1)
