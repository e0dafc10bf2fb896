pmucnt-stat(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-stat - count events as perf stat does

# SYNOPSIS

*pmucnt stat* [_option_]... [*--*] [_command_ [_argument_]...]

# DESCRIPTION

Counts events for _command_ and its children. With *-a*, *-C* or *-p* it counts
those CPUs or processes instead, while _command_ runs or else until Ctrl-C. CPUs
are read through the module if it is loaded. Counts go to standard error.

The options and the *-x* and *-j* formats are those of perf 6.1. An option of
perf's that is not listed here is refused by name.

# OPTIONS

## What to count

*-a*, *--all-cpus*
	Every CPU. This is the default without a command.

*-C*, *--cpu* _cpus_
	These CPUs or named sets, such as *0-3,8*.

*--set* _name_=_cpus_, *--config* _file_
	Name sets of CPUs, as in *pmucnt-show*(1).

*-p*, *--pid* _pids_
	These running processes. Without a command, stop when all have exited.

*-i*, *--no-inherit*
	Leave out the children and threads that are started.

*-e*, *--event* _events_
	These events rather than perf's defaults; see *pmucnt-events*(7).

*--all-user*, *--all-kernel*
	Count every event in that mode only, whatever its modifier.

*--source* auto|device|netlink|perf, *--no-wake*
	How to read CPUs, as in *pmucnt-show*(1).

## When

*-I*, *--interval-print*, *--interval* _time_
	Print every _time_, from 1ms to 24h. A bare number is milliseconds.

*--interval-count* _n_
	Stop counting after _n_ intervals. A command is still waited for.

*--summary*
	Print the totals after the intervals.

*--timeout* _time_
	Stop after _time_, and send the command SIGTERM.

*-r*, *--repeat* _n_
	Run _n_ times, up to 100000, and give statistics. 0 runs until Ctrl-C and
	prints each run.

*--warmup* _n_
	First run _n_ times without reporting.

*--strict*
	Fail if any event was not counted all the time on all the CPUs.

## Output

*-A*, *--no-aggr*, *--per-core*, *--per-die*, *--per-socket*, *--per-node*
	A line for each CPU, or for each of those. They need *-a* or *-C*.

*-x*, *--field-separator* _separator_
	perf's CSV.

*-j*, *--json-output*
	perf's JSON.

*--format* csv|json
	A row for each run, then rows of statistics.

*-o*, *--output* _file_
	Write to _file_.

*--append*
	Add to the file rather than replace it.

*--log-fd* _n_
	Write to descriptor _n_.

*--scale*, *--no-scale*
	Extrapolate what was counted for only part of the time, as perf does, or
	show only what was counted, which is the default.

*-B*, *--big-num*, *--no-big-num*
	Use the locale's thousands separators in the output for people, which is
	the default, or do not.

*--no-csv-summary*
	Leave the field "summary" out of the totals of *-x*.

*--no-merge*
	Accepted for perf's sake.

*-h*, *--help*
	List the options.

# EXIT STATUS

That of the command, or 128 plus the signal that killed it; with *-r*, the last
that was not 0. Otherwise 0, or 1 for a failure or an objection of *--strict*,
or 2 for wrong usage. A command that *--timeout* terminates has not failed.

# EXAMPLES

```
pmucnt stat -e instructions:u,branch-misses -- make
pmucnt stat -a -A -x, -I 100 -e cycles,instructions
pmucnt stat -r 10 --warmup 2 --strict --format csv -o runs.csv -- ./bench
```

# SEE ALSO

*pmucnt*(1), *pmucnt-list*(1), *pmucnt-events*(7), *perf-stat*(1), and stat.md in
the manual, which has the formats and the differences from perf.
