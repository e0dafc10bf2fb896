pmucnt-report-profile(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-report-profile - show where the samples of a profile fell

# SYNOPSIS

*pmucnt report* [_option_]... [*-i*] _profile_...

# DESCRIPTION

This is what *pmucnt report* does when its first file comes from *pmucnt-profile*(1). Several files
are summed, and each must have the event that is shown. Samples are weighted by their periods, and
percentages are of the selected samples.

Names come only from the very build of a binary that was sampled. Missing binaries, lost samples, stacks that were cut short
and damaged blocks are reported on standard error, and the rest is still shown.

# OPTIONS

*-i*, *--input* _file_
	A profile; may be repeated. The default is pmucnt.prof.

*--per* function|line|object|process|thread|cgroup|cpu
	A flat profile. The default is by function.

*--callers* _function_, *--callees* _function_
	What called it, with [none] where the stack ends; or what it called, with [self] for its own
	code. The name may hold wildcards.

*--annotate* _name_
	Each line of a function or source file with its share, after a list of the hottest. The name
	may hold wildcards, and the option may be repeated.

*--source* _dir_
	Look for source files in _dir_ first, by their whole path and then by less of it; may be
	repeated.

*--format* table|csv|json|folded|gmon|pprof
	See *OUTPUT*.

*--names* short|full|mangled
	How to show C++ and Rust names. Short ones have no parameters, template arguments or hash. They
	are the default, but for csv, json and folded, which have full ones unless they annotate.

*--inlines*, *--no-inlines*
	Whether inlined functions are frames of their own. By default they are wherever names are short
	by default.

*--include* _selector_, *--exclude* _selector_
	Keep or drop the samples that match; may be repeated. See *SELECTORS*.

*--from* _time_, *--to* _time_
	Only samples from the one time and before the other. Each is a length of time from the start
	of each profile, such as 10s; one before its last sample, such as -10s; or a time by the
	wall clock, as for *pmucnt-report*(1).

*--weight* period|samples
	What the number after a folded stack is.

*-C*, *--cpu* _cpus_
	Only samples on these CPUs or named sets.

*--set* _name_=_cpus_, *--config* _file_
	Name sets of CPUs, as for *pmucnt-show*(1).

*-e*, *--event* _event_
	Show this event, not the profile's first. Without it, or with *cycles,instructions*, a table of
	a profile that has those two shows both, and IPC.

*--symbols* _dir_
	Also look for binaries and debug files in _dir_, which may hold them directly or be a copy of
	a root directory; may be repeated.

*-h*, *--help*
	Show a summary of the options.

# SELECTORS

A selector is up to 1,024 bytes. Names may hold the shell's wildcards, and paths may lack their
leading directories.

*function=*_name_, *file=*_path_, *line=*_path_:_first_[-_last_], *object=*_path_
	Where the sampled instruction is. Without a kind, a name is a function or a source file, and
	_path_:_first_[-_last_] is lines.

*stack=*_name_
	A function anywhere on the stack.

*process=*_command_|_pid_
	The process.

*thread=*_name_|_tid_
	The thread.

*cgroup=*_path_
	That cgroup, or one below it.

Includes under one of these five headings are alternatives, and those under different headings must
all match. An exclude always wins.

# OUTPUT

CSV and JSON Lines have the keys *event*, *percent*, *samples* and *period* (the sum of the samples'
periods), and these for each view. More may be added. What is unknown is empty or null.

[[ *View*
:[ *Keys*
|  function
:  total_percent (with callees), object, function
|  line
:  object, file, line, function
|  object, cgroup, cpu
:  object, cgroup or cpu
|  process
:  pid, command
|  thread
:  pid, tid, command, thread
|  callers
:  function, caller, caller_object
|  callees
:  function, callee, callee_object

With both events, *cycles*, *instructions* and *ipc* follow. With *--inlines*, *inlined* is 1 if the
function, caller or callee is, and otherwise 0. *--annotate* gives *event*, *percent*, *total_percent*,
*samples*, those three, *file*, *line* and *source*.

*folded* has a line for each stack, for flame graphs: the command and the functions from the
outermost, separated by semicolons, then a space and the sum of the periods: events, or nanoseconds
of a clock. With *--weight samples* it is the number of samples instead.

*gmon* is a gmon.out for *gprof*(1), of the program with the most selected samples. Choose another
program or a library with *--include object=*_name_. What gprof shows as calls are samples.

*pprof* is a compressed profile.proto, for *go tool pprof*.

# ENVIRONMENT

*DEBUGINFOD_URLS*
	Servers from which libdw fetches debug files.

# EXIT STATUS

0; 1 for a failure, which includes having no samples to show; or 2 for wrong usage.

# EXAMPLES

```
pmucnt report -i pmucnt.prof --per line --include parse_request
pmucnt report -i pmucnt.prof --annotate parse_request --source ~/src/server
pmucnt report a.prof b.prof --callers memcpy --include cgroup=/db.slice
pmucnt report -i pmucnt.prof --format gmon > gmon.out && gprof ./server
```

# SEE ALSO

*pmucnt*(1), *pmucnt-profile*(1), *pmucnt-report*(1)
