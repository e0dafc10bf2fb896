pmucnt-report(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-report - print, summarise or draw a recording

# SYNOPSIS

*pmucnt report* [*-i* _file_]... [_option_]... [_file_]...

# DESCRIPTION

Prints a recording from *pmucnt-record*(1) in the rows and formats of
*pmucnt-show*(1). It needs no module and no privilege. Of a cut or damaged file
it reads every intact block, and warns of the place.

If the first file is a profile from *pmucnt-profile*(1), the options are those
of *pmucnt-report-profile*(1) instead.

# OPTIONS

*-i*, *--input* _file_
	What to read; *-* is standard input. The default is _pmucnt.rec_, or else
	the profile _pmucnt.prof_, or else the flight recorder's files in
	_/var/log/pmucnt_. Several files of one host and the same events are read
	in order of time.

*--from* _time_, *--to* _time_
	Only the intervals that end after the first and no later than the second.
	A time is *1m30s* from the start, *-5m* from the end, or by the wall clock:
	*08:00*, *2026-01-31 08:00:30* or *@1769846400*. It is local unless it ends
	in *Z* or an offset. *mark:*_text_ is the time of a mark.

*-C*, *--cpu* _cpus_
	Only these of the recorded CPUs.

*-e*, *--event* _events_
	Only these of the recorded events.

*-M*, *--metrics* _metrics_
	These metrics rather than the recorded ones; see *pmucnt-metrics*(7).

*--per* _group_, *--set* _name_=_cpus_, *--config* _file_
	As for *pmucnt-show*(1), with the topology and sets of the recording. Cgroups and processes
	must have been recorded, and do not go with *-C*.

*-G*, *--cgroup* _paths_
	Only these cgroups and those below them; it implies *--per cgroup*.

*-I*, *--interval* _time_
	Sum into intervals of this length. A recorded interval is never split.

*--count* _n_
	Stop after printing _n_ intervals.

*--summary*
	Sum into a single interval.

*--spread*
	Summarise each rate and metric by its minimum, mean, median, 99th percentile
	and peak, with the times of the extremes.

*--worst* _n_
	List the _n_ worst intervals, with the busiest cgroup and process of each if
	those were recorded.

*--by* _column_, *--highest*, *--lowest*
	What they are worst by; the default is the first event's rate. The highest
	is the worst, except for ipc, busy_ghz and retiring_pct.

*--marks*
	List the marks.

*--info*
	Say where, when and what was recorded, and how many samples were lost.

*--format* _format_
	*table*, *csv*, *json*, or *svg* for a self-contained chart of rates and
	IPC over time, with heat maps by CPU or group and stacked shares by cgroup;
	or *trace* for Perfetto. A chart cannot be made from a pipe, nor can a mark
	or a time from the end be found in one.

*--overlay* _file_
	Draw this recording over the first; may be repeated for its rotated files.

*-h*, *--help*
	Print a summary of these options.

*--help-profile*
	Print a summary of the options for profiles.

# EXIT STATUS

0, also if damage was skipped; 1 if a file cannot be read, has a newer major
version or has no counts in the range; 2 for wrong usage.

# EXAMPLES

The last five minutes of a flight recorder, by socket and second:

	pmucnt report cpu.rec\* --from -5m -I 1s --per socket

A chart:

	pmucnt report -i run.rec --format svg >run.svg

# SEE ALSO

*pmucnt*(1), *pmucnt-record*(1), *pmucnt-diff*(1), *pmucnt-report-profile*(1), *pmucnt-top*(1)
