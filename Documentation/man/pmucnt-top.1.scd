pmucnt-top(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-top - watch the cycles, instructions and IPC of each CPU, or of whoever runs on them

# SYNOPSIS

*pmucnt top* [_option_]...

# DESCRIPTION

Shows a total, and a row for each CPU or group of CPUs: average GHz, instructions a second, IPC, the
rate of any further event, busy % and GHz, a history and the state. Average GHz is cycles over the time
counted, idle time included; busy GHz is the clock frequency. A figure that was not counted is *-*, and the state says
why.

Bars and history show the row's average CPU, against the highest value in the history. When the rows
do not fit, a heat map takes their place.

The other view is of who is running: the cgroups, services, containers, pods or processes that ran in
the last interval, busiest first, with the CPUs that each kept busy. There, average GHz is the clock
while it ran.

# OPTIONS

*-I*, *--interval* _time_
	Update this often, such as *500ms* or *2s*. A bare number is milliseconds. The default is *1s*.

*-i*, *--input* _file_
	Replay a recording made by *pmucnt-record*(1). May be repeated, for rotated files.
	Without _file_, replay _pmucnt.rec_, or else the flight recorder's files in _/var/log/pmucnt_.

*--per* _group_
	Start with a row for each *cpu*, *core*, *llc*, *die*, *socket*, *node*, *type*, *set* or
	*machine*; or for each *cgroup*, *service*, *container*, *pod* or *process*.

*-G*, *--cgroup* _paths_
	Only these cgroups and those below them, as for *pmucnt-show*(1).

*-M*, *--metrics* _metrics_
	Add a column for each of these; see *pmucnt-metrics*(7).

*--sort* _column_
	Sort by *name*, *ipc*, *avg_ghz* or the name of a metric or an event; or by *cpus*, which is the default for
	who is running. Figures sort from the highest.

*--reverse*
	Reverse the order.

*--flat*
	List cgroups by their whole paths, not as a tree.

*-b*, *--batch*
	Print each interval as text for people, with no terminal. A recording is printed at once. For
	programs, use *pmucnt-show*(1) with *--format*.

*-n*, *--count* _n_
	Stop after _n_ intervals. It implies *--batch*.

*-C*, *--cpu* _cpus_; *-e*, *--event* _events_; *--set* _name_=_cpus_; *--config* _file_; *--source* _source_; *--no-wake*
	Choose what to read, as for *pmucnt-show*(1).

*-h*, *--help*
	Show a summary of the options.

# KEYS

*F1*, *h*, *?*
	Help.

*F2*, *g*, *G*
	The next grouping, or with *G* the previous.

*F3*, *v*
	Switch between rows and the heat map, or between a tree of cgroups and a flat list; *t* does
	that too.

*F7*, *w*
	Switch between the CPUs and who is running.

*Enter*, *Right*; *Left*, *Backspace*
	Go down from the chosen line to its processes; go back up.

*F4*, *m*, *M*
	Choose the figure that the history and the map show.

*F6*, *s*, *>*, *<*
	Sort by the next or the previous column.

*r*, *I*
	Reverse the order.

*-*, *+*
	Shorten or lengthen the interval.

*Space*, *p*, *Z*
	Pause or resume.

Arrows, *PgUp*, *PgDn*, *Home*, *End*
	Scroll, or pick a line or a cell of the map.

*[*, *]*, *.*, *b*
	In a replay: slower, faster, one step, and back to the beginning.

*F10*, *q*
	Quit.

# ENVIRONMENT

*NO_COLOR*
	If not empty, use no colour.

*LC_ALL*, *LC_CTYPE*, *LANG*
	Outside a UTF-8 locale, draw in ASCII.

# EXIT STATUS

0 on quitting, 1 for a failure and 2 for wrong usage.

# SEE ALSO

*pmucnt*(1), *pmucnt-show*(1), *pmucnt-record*(1), *pmucnt-doctor*(1)
