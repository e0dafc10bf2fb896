pmucnt-record(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-record - store the counts of every CPU in a file

# SYNOPSIS

*pmucnt record* [*-o* _file_] [_option_]... [*--* _command_ [_argument_]...]

# DESCRIPTION

Stores every sample, with the machine's topology, names and clocks, until it is
told to stop or gets SIGINT, SIGTERM or SIGHUP. *pmucnt-report*(1) prints the
file and *pmucnt-top*(1) replays it, on any machine. If the recorder is killed
or the disk fills, all but the last second is readable.

With a _command_, it records the machine for as long as that runs.
*pmucnt-mark*(1) and SIGUSR1 add marks.

# OPTIONS

*-o*, *--output* _file_
	Where to write; the default is _pmucnt.rec_, and *-* is standard output.
	A new file has mode 0600.

*-f*, *--force*
	Overwrite _file_ if it exists. With *--rotate*, go on with an existing
	series instead, rotating the recording that is at _file_. A file that
	another process is recording to is refused all the same.

*-I*, *--interval* _time_
	The time between samples, from 1ms; the default is 100ms. A bare number is
	milliseconds.

*--count* _n_
	Stop after _n_ intervals.

*--duration* _time_
	Stop after this long, such as *30s* or *2h*.

*--rotate* _size_
	Before the file would pass _size_, rename it to _file_.1, the next to
	_file_.2 and so on. K, M, G and T are powers of 1024. Each file stands
	alone, and holds at least one interval.

*--keep* _n_
	With *--rotate*, keep only the last _n_ files, the current one included.
	With *--trigger*, the default is 16.

*--flush* _time_
	The longest that a sample is held in memory; the default is 1s. At
	intervals above 100ms, a longer time makes a much smaller file.

*--sync*
	Sync the file after every write, so that a crash of the host loses no more
	than *--flush* allows. Otherwise it is synced at rotation and at the end.

*-q*, *--quiet*
	Show no progress on a terminal, and no closing line unless samples were
	lost.

*-C*, *--cpu* _cpus_, *-e*, *--event* _events_, *--set*, *--config*, *--source*, *--no-wake*
	What to read, as for *pmucnt-show*(1). Named sets are stored.

*-M*, *--metrics* _metrics_
	Count the events of these metrics, and store their formulas; see *pmucnt-metrics*(7).

*--show*, *--per* _group_, *--format* _format_
	Any of these also prints each interval, as *pmucnt-show*(1) does. They do
	not change what is stored, even if their reader stalls or leaves.

*--per* cgroup|service|container|pod|process
	These say what to store, and print nothing by themselves. The first four all store every cgroup
	with its names, and *process* stores the processes too.

*-G*, *--cgroup* _paths_
	Store only these cgroups and those below them, as for *pmucnt-show*(1).

*--trigger* _condition_
	Keep samples in memory, and write a file each time that a condition such as *'ipc<0.5'* or
	*'cycles>2G && ipc<1'* comes true, and on SIGUSR1. An event stands for its rate. *signal* is
	no condition, for the signal alone. May be repeated. Earlier files are numbered as by
	*--rotate*.

*--for* _time_
	How long a condition must hold; the default is one interval.

*--trigger-per* _group_
	Test each row of this kind, such as *cpu* or *service*, rather than the machine.

*--before* _time_, *--after* _time_
	How much to write on each side of a trigger: 5s, and at most 1h.

*--on-trigger* _script_
	Run this in the shell at each trigger, with the cause in *PMUCNT_TRIGGER* and the file in
	*PMUCNT_RECORDING*, which is still being written.

*-h*, *--help*
	Print a summary of the options.

# FILES

_/var/log/pmucnt/flight.rec_
	Where _pmucnt-recorder.service_ records, in at most 8 files of 64 MiB. The
	unit is installed disabled.

_/etc/default/pmucnt-recorder_
	Sets *ARGS*, further options for that unit.

# EXIT STATUS

0, also when stopped by one of the signals above; 1 for a failure, such as a
full disk, a file deleted meanwhile or no event that can be counted; 2 for wrong usage.
Otherwise that of the _command_.

# EXAMPLES

A flight recorder that takes at most 512 MiB, and lives through a reload of the
module:

	pmucnt record -f -o cpu.rec --rotate 64M --keep 8 --source netlink

# SEE ALSO

*pmucnt*(1), *pmucnt-mark*(1), *pmucnt-report*(1), *pmucnt-diff*(1), *pmucnt-show*(1), *pmucnt-recording*(3)
