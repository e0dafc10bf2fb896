pmucnt-app(3)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-app - read and report an application's counters, values and regions

# SYNOPSIS

```
#include <pmucnt.h>

int pmucnt_app_publish(void);
int pmucnt_app_open(pid_t pid, struct pmucnt_app **app);
bool pmucnt_app_running(const struct pmucnt_app *app);
void pmucnt_app_close(struct pmucnt_app *app);

int pmucnt_app_read(const struct pmucnt_app *app,
        struct pmucnt_app_snapshot **snapshot);
int pmucnt_app_snapshot_delta(const struct pmucnt_app_snapshot *snapshot,
        const struct pmucnt_app_snapshot *baseline,
        struct pmucnt_app_snapshot **delta);
const struct pmucnt_app_row *pmucnt_app_snapshot_row(
        const struct pmucnt_app_snapshot *snapshot, size_t index);
const struct pmucnt_app_row *pmucnt_app_snapshot_find(
        const struct pmucnt_app_snapshot *snapshot, const char *group,
        const char *name, const char *instrument);
void pmucnt_app_snapshot_free(struct pmucnt_app_snapshot *snapshot);

int pmucnt_app_report_new(FILE *out,
        const struct pmucnt_app_report_options *options,
        struct pmucnt_app_report **report);
int pmucnt_app_report_print(struct pmucnt_app_report *report,
        const struct pmucnt_app_snapshot *snapshot);
int pmucnt_app_report_start(struct pmucnt_app_report *report,
        uint64_t interval_ns);
int pmucnt_app_report_free(struct pmucnt_app_report *report);
```

Link with *-lpmucnt*.

# DESCRIPTION

A snapshot holds a row for each counter, value, bucket, and region and
instrument, of another process or, if _app_ is NULL, of this one. A row's flags
say which of its numbers were counted, and its state why others were not.
Publishing reads this process's variables and callbacks, so that others see them.

A report prints snapshots or deltas as a table, CSV or JSON Lines, with
percentages, rates and totals; a NULL _snapshot_ is this process now. A report
that is started prints at exit, and from a thread at each interval if one is
given. _<pmucnt/app.h>_ gives each function's contract.

# ENVIRONMENT

These are read at first use, unless the program is set-user-ID. A bad setting
gets one line on standard error. In a file name *%p* is the process id.

*PMUCNT_REPORT*
	*table*, *csv* or *json*: report at exit.

*PMUCNT_REPORT_INTERVAL*
	Report what changed in each such time.

*PMUCNT_REPORT_FILE*
	Report to this file, not to standard error.

*PMUCNT_TRACE*
	Write a trace to this file at exit.

*PMUCNT_INSTRUMENTS*
	The instruments of regions.

*PMUCNT_GROUPS*
	The only groups that start enabled, separated by commas.

*PMUCNT_RDPMC*
	*0* makes regions read their counters with a system call; see *pmucnt-regions*(3).

*PMUCNT_SHARE*
	*0* hides the counts from other processes.

# RETURN VALUE

Failures are a negative errno, explained by *pmucnt_last_error*().

*-ESRCH*, *-EACCES*, *-ENOENT*
	The process does not exist, is another user's, or shares no counters.

*-EBADMSG*, *-EPROTONOSUPPORT*
	Its counters are damaged, or in a newer format.

# SEE ALSO

*pmucnt-counter*(3), *pmucnt-regions*(3), *pmucnt-counters*(1)
