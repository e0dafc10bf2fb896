libpmucnt(3)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

libpmucnt - read counts of cycles, instructions and other events on every CPU

# SYNOPSIS

```
#include <pmucnt.h>

int pmucnt_source_open(const struct pmucnt_source_options *options,
                       struct pmucnt_source **source);
int pmucnt_source_read(struct pmucnt_source *source,
                       struct pmucnt_snapshot *snapshot);

int pmucnt_subscription_open(struct pmucnt_source *source,
                const struct pmucnt_subscription_options *options,
                struct pmucnt_subscription **subscription);
int pmucnt_subscription_fd(const struct pmucnt_subscription *subscription);
int pmucnt_subscription_read(struct pmucnt_subscription *subscription,
                struct pmucnt_snapshot *snapshot, int timeout_ms);

int pmucnt_mapping_open(struct pmucnt_source *source, uint64_t interval_ns,
                        struct pmucnt_mapping **mapping);
int pmucnt_mapping_read(const struct pmucnt_mapping *mapping,
                        struct pmucnt_snapshot *snapshot);

int pmucnt_rows_new(struct pmucnt_source *source,
                    const struct pmucnt_rows_options *options,
                    struct pmucnt_rows **rows);
int pmucnt_rows_update(struct pmucnt_rows *rows,
                       const struct pmucnt_snapshot *from,
                       const struct pmucnt_snapshot *to);

const char *pmucnt_last_error(void);
```

Link with *-lpmucnt*.

# DESCRIPTION

A _source_ is a choice of CPUs and events, read through the module's device, through netlink, or with
*perf_event_open*(2). It gives _snapshots_ of cumulative totals: fresh ones, those of a _subscription_
at absolute deadlines, or the latest from a _mapping_, with no system call. _Rows_ subtract two
snapshots and sum them over groups of CPUs, or over cgroups, services, containers, pods or processes.

Options start with their size: set *.size* and leave the rest zero for the defaults. Objects are not
locked; use a source, and what was made from it, from one thread at a time, and close it last.

Each function is described where it is declared:

_<pmucnt/source.h>_
	Sources, subscriptions, mappings, and sources of your own.

_<pmucnt/snapshot.h>_
	Totals, running times, states and times; making snapshots by hand.

_<pmucnt/rows.h>_
	Counts and rates of each subject, such as a socket, over one interval or many.

_<pmucnt/owner.h>_, _<pmucnt/names.h>_
	The cgroups and processes of a snapshot; the names of containers and pods, which need
	*-lpmucnt-extra*.

_<pmucnt/metric.h>_
	Formulas for figures of a row, such as IPC; see *pmucnt-metrics*(7).

_<pmucnt/busy.h>_
	Busy time, and the clock frequency in it.

_<pmucnt/topology.h>_
	Cores, caches, dies, sockets, nodes, core types and isolation.

_<pmucnt/cpuset.h>_, _<pmucnt/time.h>_, _<pmucnt/event.h>_
	CPU lists and named sets; intervals and times; events, see *pmucnt_event*(3).

_<pmucnt/counter.h>_, _<pmucnt/region.h>_, _<pmucnt/app.h>_
	A program's own counters, its regions with their GPU work, and reports of both, which need no
	module; see *pmucnt-counter*(3), *pmucnt-regions*(3) and *pmucnt-app*(3).

_<pmucnt/table.h>_
	Tables, CSV and JSON Lines; see *pmucnt-table*(3).

_<pmucnt/recording.h>_, _<pmucnt/block.h>_
	Recordings, which need *-lpmucnt-extra*; see *pmucnt-recording*(3).

# RETURN VALUE

A call that fails returns a negative errno, and *pmucnt_last_error*() then gives the reason as one line.
A figure that was not counted is NAN or false, never 0.

# ERRORS

*ENOENT*
	The module is not loaded.

*EACCES*
	The caller lacks CAP_PERFMON, or membership of the module's group where that is enough.

*ENODEV*
	A chosen CPU is not present.

*EOPNOTSUPP*
	This kind of source cannot take an event, a flag or a mapping.

*EDQUOT*
	The user has too many subscriptions, or too much memory in them.

*EAGAIN*, *EINTR*, *ENODATA*
	No sample came in time; a signal came first; a recording has ended.

# SEE ALSO

*pmucnt*(1), *pmucnt-show*(1), *pmucnt-events*(7), and library.md and python.md in the manual.
