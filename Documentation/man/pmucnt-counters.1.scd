pmucnt-counters(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-counters - show the counters, values and regions of a running program

# SYNOPSIS

*pmucnt counters* [_OPTION_]... _PID_

# DESCRIPTION

Prints what a program has counted with libpmucnt since it began, summed over its
threads. The program does no work for this, and the kernel module is not needed.
Only the program's owner and root may read it.

Counters, values and finished calls of regions are up to date. A counter that is
one of the program's variables or callbacks appears as last published, with that
time. What was not counted is *-* in a table, empty in CSV and *null* in JSON,
and the row's state says why.

# OPTIONS

*-I*, *--interval* _TIME_
	Print what changed in each _TIME_, such as *500ms* or *2s*; a bare number
	is milliseconds. When the program ends or the command is interrupted, the
	last interval is printed as far as it went.

*--count* _N_
	Stop after _N_ intervals, of one second unless *-I* is given.

*--cumulative*
	At each interval, print the counts since the program began.

*-g*, *--group* _GROUP_
	Print only this group.

*--sort* *name*|*value*
	Order each group by name (the default), or with the largest first. Regions
	are ordered by their self count.

*--format* *table*|*csv*|*json*
	The output format. The columns are listed in the manual's _applications.md_.

*-h*, *--help*
	Print a summary of the options.

# EXIT STATUS

0 on success, also when the program ends during *-I*. 1 if the process does not
exist, shares no counters, belongs to another user, or has damaged them. 2 for
wrong usage.

# EXAMPLES

```
pmucnt counters -I 1s -g jit --sort value "$(pidof jit)"
pmucnt counters --format json 4242
```

# SEE ALSO

*pmucnt*(1), *pmucnt-counter*(3), *pmucnt-regions*(3), *pmucnt-app*(3)
