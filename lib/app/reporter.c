// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reports that print by themselves: at exit, and from a thread at intervals. */
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>

#include "report.h"

#define INTERVAL_MAX_NS (NS_PER_S * 3600 * 24 * 365)

struct app_reporter {
	struct pmucnt_app_report *report;
	struct pmucnt_app_snapshot *baseline;
	uint64_t interval_ns;
	pthread_t thread;
	sem_t stop;
	int err;
	struct app_reporter *next;
};

/* Under the registry's lock. Whoever takes a reporter off the list finishes it. */
static struct app_reporter *running;

static int print_once(struct app_reporter *reporter)
{
	struct pmucnt_app_snapshot *snapshot, *delta = NULL;
	int err = pmucnt_app_read(NULL, &snapshot);

	if (err)
		return err;
	if (reporter->baseline)
		err = pmucnt_app_snapshot_delta(snapshot, reporter->baseline, &delta);
	if (!err)
		err = pmucnt_app_report_print(reporter->report, delta ? delta : snapshot);
	pmucnt_app_snapshot_free(delta);
	if (!err && (reporter->report->flags & PMUCNT_APP_REPORT_DELTAS)) {
		pmucnt_app_snapshot_free(reporter->baseline);
		reporter->baseline = snapshot;
	} else {
		pmucnt_app_snapshot_free(snapshot);
	}
	return err;
}

static void print_and_note(struct app_reporter *reporter)
{
	const int err = print_once(reporter);

	if (!reporter->err)
		reporter->err = err;
}

/* Deadlines are absolute, so reports do not drift; those already past are skipped. */
static bool wait_for_tick(struct app_reporter *reporter, uint64_t start_ns)
{
	const uint64_t ticks = (app_clock_ns(CLOCK_MONOTONIC) - start_ns) / reporter->interval_ns;
	const uint64_t ns = start_ns + (ticks + 1) * reporter->interval_ns;
	const struct timespec deadline = { (time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S) };

	while (sem_clockwait(&reporter->stop, CLOCK_MONOTONIC, &deadline))
		if (errno != EINTR)
			return true;
	return false;
}

static void *run(void *data)
{
	const uint64_t start_ns = app_clock_ns(CLOCK_MONOTONIC);

	pthread_setname_np(pthread_self(), "pmucnt-report");
	while (wait_for_tick(data, start_ns))
		print_and_note(data);
	return NULL;
}

/* The application's signals are not for this thread. */
static int start_thread(struct app_reporter *reporter)
{
	sigset_t all, old;
	int err;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	err = pthread_create(&reporter->thread, NULL, run, reporter);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return err ? pmucnt_set_error(-err, "cannot start a thread: %s", strerror(err)) : 0;
}

/* Take @wanted off the list, or the first if it is NULL. */
static struct app_reporter *take(const struct app_reporter *wanted)
{
	struct app_reporter **link = &running, *found;

	pmucnt__app_lock();
	while (wanted && *link && *link != wanted)
		link = &(*link)->next;
	found = *link;
	if (found)
		*link = found->next;
	pmucnt__app_unlock();
	return found;
}

static void finish(struct app_reporter *reporter)
{
	if (reporter->interval_ns) {
		sem_post(&reporter->stop);
		pthread_join(reporter->thread, NULL);
	}
	print_and_note(reporter);
}

static void finish_all(void)
{
	struct app_reporter *reporter;

	while ((reporter = take(NULL)))
		finish(reporter);
}

static void hook_exit(void)
{
	atexit(finish_all);
}

int pmucnt__reporter_start(struct pmucnt_app_report *report, uint64_t interval_ns)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct app_reporter *reporter;
	int err;

	if (report->reporter)
		return pmucnt_fail(-EBUSY, "the report is already started");
	if (interval_ns && (interval_ns < NS_PER_MS || interval_ns > INTERVAL_MAX_NS))
		return pmucnt_fail(-EINVAL, "a report's interval is from 1 ms to a year");
	reporter = calloc(1, sizeof(*reporter));
	if (!reporter)
		return pmucnt_no_memory();
	reporter->report = report;
	reporter->interval_ns = interval_ns;
	sem_init(&reporter->stop, 0, 0);
	err = interval_ns ? start_thread(reporter) : 0;
	if (err) {
		free(reporter);
		return err;
	}

	report->reporter = reporter;
	pthread_once(&once, hook_exit);
	pmucnt__app_lock();
	reporter->next = running;
	running = reporter;
	pmucnt__app_unlock();
	return 0;
}

int pmucnt_app_report_start(struct pmucnt_app_report *report, uint64_t interval_ns)
{
	const int err = pmucnt__app_init();

	return err ? err : pmucnt__reporter_start(report, interval_ns);
}

int pmucnt__reporter_free(struct app_reporter *reporter)
{
	int err;

	if (take(reporter))
		finish(reporter);
	err = reporter->err;
	pmucnt_app_snapshot_free(reporter->baseline);
	sem_destroy(&reporter->stop);
	free(reporter);
	return err ? pmucnt_set_error(err, "cannot write the report: %s", strerror(-err)) : 0;
}

/* In a child, which has neither the threads nor a claim to the streams. */
void pmucnt__reporters_reset(void)
{
	running = NULL;
}
