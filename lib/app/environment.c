// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * What the environment asks of any program that counts. There is no caller to return an error to,
 * so this is the one place where the library writes to standard error.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "app/report/order.h"
#include "app/report/print.h"
#include "app/report/report.h"
#include "app/report/shield.h"
#include "app/write/lock.h"
#include "app/write/meter.h"
#include "app/write/region.h"
#include "app/write/registry.h"
#include "app/write/trace.h"
#include "util/fail.h"
#include "util/file.h"
#include "util/macros.h"
#include "util/text.h"
#include "environment.h"
#include "select.h"

#define DEFAULT_INSTRUMENTS "wall_clock_timer,pmu"
#define TRACE_INSTRUMENTS "wall_clock_timestamps,scheduler_timestamps,pmu"

/* Copied at the start, as the program may change its environment and its directory. */
static char *report_path, *trace_path;
static struct pmucnt_app_report_options report_options = { .size = sizeof(report_options) };
static struct pmucnt_app_report *report;
static FILE *report_file;
static pid_t first_pid;

static void complain(const char *variable)
{
	sigset_t old;

	pmucnt__shield_raise(&old);
	fprintf(stderr, "libpmucnt: %s: ", variable);
	pmucnt_text_print(stderr, PMUCNT_FORMAT_TABLE, pmucnt_last_error());
	fputc('\n', stderr);
	pmucnt__shield_lower(&old);
}

static const char *get(const char *variable)
{
	const char *value = secure_getenv(variable);

	return value && *pmucnt_skip_space(value) ? value : NULL;
}

/* Copy the next of a list of words, trimmed; one that is too long is cut. Returns the rest. */
static const char *next_word(const char *text, char *word, size_t size)
{
	const char *const start = pmucnt_skip_space(text), *const end = strchrnul(start, ',');

	pmucnt_text_copy(word, MIN(size, (size_t)(end - start) + 1), start);
	pmucnt_text_strip(word);
	return *end ? end + 1 : NULL;
}

static int enable_groups(const char *list)
{
	char group[PMUCNT_GROUP_MAX + 2];
	int err;

	pmucnt__app_lock();
	err = pmucnt__items_enable(NULL, false);
	while (list && !err) {
		list = next_word(list, group, sizeof(group));
		if (group[0])
			err = pmucnt__group_check(group) ?: pmucnt__items_enable(group, true);
	}
	if (err)
		pmucnt__items_enable(NULL, true);
	pmucnt__app_unlock();
	return err;
}

static int choose_reads(const char *text)
{
	char word[4];

	if (next_word(text, word, sizeof(word)) || (strcmp(word, "0") && strcmp(word, "1")))
		return pmucnt_fail(-EINVAL, "'%.20s' is not 0 or 1", text);
	pmucnt__user_reads = word[0] == '1';
	return 0;
}

static char *copy_path(const char *path)
{
	char *copy, *directory;

	if (!path)
		return NULL;
	directory = path[0] == '/' ? NULL : getcwd(NULL, 0);
	if (asprintf(&copy, "%s%s%s", directory ?: "", directory ? "/" : "", path) < 0)
		copy = NULL;
	free(directory);
	return copy;
}

/* The last "%p" stands for the process id. */
static const char *find_pid_mark(const char *pattern)
{
	const char *last = NULL;

	for (const char *at = pattern; at && (at = strstr(at, "%p")); at++)
		last = at;
	return last;
}

static FILE *open_output(const char *pattern)
{
	const char *mark = find_pid_mark(pattern);
	char path[PATH_MAX];
	FILE *file;
	int fd;

	if (mark)
		snprintf(path, sizeof(path), "%.*s%d%s", (int)(mark - pattern), pattern, getpid(),
			 mark + 2);
	fd = pmucnt_file_create(mark ? path : pattern, O_TRUNC, 0666, true);
	file = fd < 0 ? NULL : fdopen(fd, "w");
	if (fd >= 0 && !file) {
		pmucnt_no_memory();
		close(fd);
	}
	return file;
}

static int open_report(void)
{
	report = NULL;
	report_file = report_path ? open_output(report_path) : stderr;
	if (!report_file)
		return -EIO;
	/* Unbuffered, or a forked child would write out its copy of the buffer a second time. */
	if (report_path)
		setvbuf(report_file, NULL, _IONBF, 0);
	return pmucnt_app_report_new(report_file, &report_options, &report);
}

static int start_report(const char *format_name)
{
	const char *interval = get("PMUCNT_REPORT_INTERVAL");
	uint64_t interval_ns = 0;
	char word[16];
	int format;

	format = next_word(format_name, word, sizeof(word)) ? -EINVAL : pmucnt_format_parse(word);
	if (format < 0)
		return pmucnt_set_error(format, "'%.20s' is not table, csv or json", format_name);
	if (interval && pmucnt_interval_parse(interval, &interval_ns))
		return -EINVAL;
	report_options.format = format;
	report_options.flags = interval_ns ? PMUCNT_APP_REPORT_DELTAS : 0;
	report_path = copy_path(get("PMUCNT_REPORT_FILE"));
	return open_report() ?: pmucnt__report_start(report, interval_ns);
}

static int write_trace(void)
{
	FILE *file = open_output(trace_path);
	int err;

	if (!file)
		return -EIO;
	err = pmucnt__trace_print(file);
	if (fclose(file) && !err)
		err = pmucnt_fail_errno("cannot write the trace");
	return err;
}

/* A child writes only files of its own, that is, those with its id in their name. */
static void at_exit(void)
{
	const bool is_child = getpid() != first_pid;
	sigset_t old;
	int err = 0;

	pmucnt__shield_raise(&old);
	pmucnt__regions_settle();
	if (!is_child)
		err = pmucnt_app_report_free(report);
	else if (find_pid_mark(report_path))
		err = open_report() ?: pmucnt__report_print(report, NULL);
	if (err)
		complain("PMUCNT_REPORT");
	if (trace_path && (!is_child || find_pid_mark(trace_path)) && write_trace())
		complain("PMUCNT_TRACE");
	pmucnt__shield_lower(&old);
}

void pmucnt__environment_apply(void)
{
	const char *groups = get("PMUCNT_GROUPS");
	const char *format = get("PMUCNT_REPORT");
	const char *rdpmc = get("PMUCNT_RDPMC");

	if (rdpmc && choose_reads(rdpmc))
		complain("PMUCNT_RDPMC");
	if (!format && (get("PMUCNT_REPORT_FILE") || get("PMUCNT_REPORT_INTERVAL")))
		format = "table";
	first_pid = getpid();
	trace_path = copy_path(get("PMUCNT_TRACE"));
	if (format || trace_path)
		atexit(at_exit);
	if (groups && enable_groups(groups))
		complain("PMUCNT_GROUPS");
	if (format && start_report(format))
		complain("PMUCNT_REPORT");
}

static void select_first(void)
{
	const char *names = secure_getenv("PMUCNT_INSTRUMENTS");
	const char *trace = secure_getenv("PMUCNT_TRACE");

	if (names && *names) {
		if (!pmucnt__instruments_select(names, true))
			return;
		complain("PMUCNT_INSTRUMENTS");
	}
	pmucnt__instruments_select(trace && *trace ? TRACE_INSTRUMENTS : DEFAULT_INSTRUMENTS,
				   false);
}

void pmucnt__environment_select(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, select_first);
}

void pmucnt__environment_select_again(void)
{
	const char *names = get("PMUCNT_INSTRUMENTS");

	if (names)
		pmucnt__instruments_select(names, true);
}
