pmucnt-profile(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-profile - sample which code is running

# SYNOPSIS

*pmucnt profile* [_option_]... [--] _command_ [_argument_]...

*pmucnt profile* [_option_]... *-p* _pids_ | *-a* | *-C* _cpus_ [-- _command_...]

# DESCRIPTION

Samples a command and all that it starts, running processes or whole CPUs, and writes a file for
*pmucnt-report-profile*(1). Each sample has its time, CPU, process, command, cgroup and stack. The
module is not needed.

Sampling ends when the command or all the processes have ended, after *--duration*, or on SIGINT,
SIGTERM or SIGHUP. A signal is passed on to the command, which is sampled until it ends. With *-p*,
*-a* or *-C*, a command only says how long to sample.

The file is written twice a second, and needs no ending to be read.

# OPTIONS

*-p*, *--pid* _pids_
	Every thread of these processes, and what they start from now on.

*-a*, *--all-cpus*
	Everything, on all online CPUs that are not isolated.

*-C*, *--cpu* _cpus_
	Everything on these CPUs or named sets, isolated or not. With *-p*, those processes while
	they are on these CPUs.

*--set* _name_=_cpus_, *--config* _file_
	Name sets of CPUs, as for *pmucnt-show*(1).

*-e*, *--event* _events_
	Up to 8 of *pmucnt-events*(7); the default is cycles. Where no PMU can sample, cpu-clock
	takes the place of cycles and instructions, under its own name. Without permission to sample
	the kernel, an event gains *:u*.

*-F*, *--frequency* _hz_
	Samples for each second that a CPU is busy. The default is 999, and the most is
	kernel.perf_event_max_sample_rate.

*-c*, *--period* _n_
	One sample for each _n_ events, or nanoseconds of a clock, instead.

*--call-graph* fp|dwarf[,_bytes_]
	How to find the callers in user mode. *fp*, the default, follows frame pointers. *dwarf* follows
	unwind tables, which programs have even as distributions ship them, through a copy of the top
	_bytes_ of the stack: 16384, or up to 65528. The copy is not stored.

*--no-stacks*
	Do not sample callers.

*--no-names*
	Do not store the names of the sampled code, so that a report needs the binaries. With *fp*, no file is
	then held open, which lets their file systems be unmounted while sampling goes on.

*--buffer* _kib_
	The size of the kernel's buffer for each CPU and event, rounded up to a power of two pages.
	The default is 256, or with *dwarf* room for 256 copies, within 256 MiB for all CPUs. Less is used if the user may not lock that much.

*-d*, *--duration* _time_
	Stop after this long, such as 30s, and send the command SIGTERM. A bare number is
	milliseconds.

*-o*, *--output* _file_
	Write to _file_, not to pmucnt.prof. A new file is readable only by its owner.

*-f*, *--force*
	Overwrite the file, once sampling has started.

*-q*, *--quiet*
	Print no summary, unless samples were lost.

*-h*, *--help*
	Show a summary of the options.

# EXIT STATUS

The command's, or 128 plus the signal that killed it. Otherwise 0, 1 for a failure, or 2 for wrong
usage. If the file cannot be written any more, sampling stops and the command runs to its end.

# EXAMPLES

```
pmucnt profile -- ./server --benchmark
pmucnt profile --call-graph dwarf -- python3 train.py
pmucnt profile -C 8-15 -e cycles,instructions -d 10s -o socket1.prof
```

# SEE ALSO

*pmucnt*(1), *pmucnt-report-profile*(1), *perf_event_open*(2)
