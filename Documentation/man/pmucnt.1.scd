pmucnt(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt - count cycles, instructions and other events on every CPU

# SYNOPSIS

*pmucnt* [_command_] [_option_]...

# DESCRIPTION

Reads the counters of the pmucnt kernel module, which any number of readers share. Without the
module it uses *perf_event_open*(2), and says so. Counts are scaled only by *stat --scale*, and a value
that was not counted is never shown as zero.

Rows are of CPUs or groups of them or, with the module, of the cgroups, services, containers, pods or
processes that ran. Beside counts they have IPC, busy time, frequency and any of *pmucnt-metrics*(7).
*pmucnt-exporter*(1) serves the counts to Prometheus.

Counting whole CPUs needs CAP_PERFMON, or membership of the group that the module's *gid=* names.

# COMMANDS

Each has a page, such as *pmucnt-show*(1), and takes *--help*.

*show*
	Print counts, average GHz and IPC for each CPU. This is the default.

*stat*
	Count a command or the machine, with the options of *perf-stat*(1).

*top*
	Watch every CPU, live.

*list*
	List the events that this machine can count.

*doctor*
	Find out why something is not counted, and what to do.

*counters*
	Show the counters and regions of a running program.

*record*
	Store samples in a file.

*mark*
	Note a moment in a running recording.

*report*
	Print, summarise or draw a recording or a profile.

*diff*
	Compare two results or commands, and fail past a threshold.

*profile*
	Sample where a program spends its cycles or instructions.

# OPTIONS

*-h*, *--help*
	List the commands.

*-V*, *--version*
	Print the version.

# EXIT STATUS

0 on success, 1 for a failure, 2 for wrong usage and 3 for a gate of *diff* that failed.
A command that was run passes on its own.

# FILES

_/dev/pmucnt_
	The module's device. Reading it gives one snapshot as text.

_/etc/pmucnt.conf_, _~/.config/pmucnt.conf_
	Named sets of CPUs, and metrics; see *pmucnt.conf*(5).

# SEE ALSO

*pmucnt-exporter*(1), *pmucnt-events*(7), *pmucnt-metrics*(7), *libpmucnt*(3), *perf*(1)

The manual, in _prefix_/share/doc/pmucnt, covers the module and its parameters in module.md.
