// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * What the environment asks of any program that counts. There is no caller to return an error to,
 * so this is the one place where the library writes to standard error.
 */
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "meter.h"
#include "report.h"

#define BLANKS " \t\r\n"

/* Copied at the start, as the program may change its environment and its directory. */
static char *report_path, *trace_path;
static struct pmucnt_app_report_options report_options = { .size = sizeof(report_options) };
static struct pmucnt_app_report *report;
static FILE *report_file;
static pid_t first_pid;

void pmucnt__environment_complain(const char *variable)
{
	fprintf(stderr, "libpmucnt: %s: ", variable);
	pmucnt_text_print(stderr, PMUCNT_FORMAT_TABLE, pmucnt_last_error());
	fputc('\n', stderr);
}

static const char *get(const char *variable)
{
	const char *value = secure_getenv(variable);

	return value && value[strspn(value, BLANKS)] ? value : NULL;
}

/* Copy the next of a list of words, trimmed; one that is too long is cut. Returns the rest. */
static const char *next_word(const char *text, char *word, size_t size)
{
	size_t len;

	text += strspn(text, BLANKS);
	len = strcspn(text, ",");
	snprintf(word, size, "%.*s", (int)(len < size ? len : size), text);
	for (size_t end = strlen(word); end && strchr(BLANKS, word[end - 1]); end--)
		word[end - 1] = '\0';
	return text[len] ? text + len + 1 : NULL;
}

static int enable_groups(const char *list)
{
	char group[PMUCNT_GROUP_MAX + 2];
	int err;

	pmucnt__app_lock();
	err = pmucnt__group_set(NULL, false);
	while (list && !err) {
		list = next_word(list, group, sizeof(group));
		if (group[0])
			err = pmucnt__group_check(group) ?: pmucnt__group_set(group, true);
	}
	if (err)
		pmucnt__group_set(NULL, true);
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

	if (mark)
		snprintf(path, sizeof(path), "%.*s%d%s", (int)(mark - pattern), pattern, getpid(),
			 mark + 2);
	file = fopen(mark ? path : pattern, "we");
	if (!file)
		pmucnt_set_error(-errno, "cannot create %s: %s", mark ? path : pattern,
				 strerror(errno));
	return file;
}

static int open_report(void)
{
	report = NULL;
	report_file = report_path ? open_output(report_path) : stderr;
	if (!report_file)
		return -EIO;
	/* A child would write out its copy of a buffer again. */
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
	return open_report() ?: pmucnt__reporter_start(report, interval_ns);
}

static int write_trace(void)
{
	FILE *file = open_output(trace_path);
	int err;

	if (!file)
		return -EIO;
	err = pmucnt_trace_write(file);
	if (fclose(file) && !err)
		err = pmucnt_set_error(-errno, "cannot write the trace: %s", strerror(errno));
	return err;
}

/* A child writes only files of its own, that is, those with its id in their name. */
static void at_exit(void)
{
	const bool is_child = getpid() != first_pid;
	int err = 0;

	if (!is_child)
		err = pmucnt_app_report_free(report);
	else if (find_pid_mark(report_path))
		err = open_report() ?: pmucnt_app_report_print(report, NULL);
	if (err)
		pmucnt__environment_complain("PMUCNT_REPORT");
	if (trace_path && (!is_child || find_pid_mark(trace_path)) && write_trace())
		pmucnt__environment_complain("PMUCNT_TRACE");
}

void pmucnt__environment_apply(void)
{
	const char *groups = get("PMUCNT_GROUPS");
	const char *format = get("PMUCNT_REPORT");
	const char *rdpmc = get("PMUCNT_RDPMC");

	if (rdpmc && choose_reads(rdpmc))
		pmucnt__environment_complain("PMUCNT_RDPMC");
	if (!format && (get("PMUCNT_REPORT_FILE") || get("PMUCNT_REPORT_INTERVAL")))
		format = "table";
	first_pid = getpid();
	trace_path = copy_path(get("PMUCNT_TRACE"));
	if (format || trace_path)
		atexit(at_exit);
	if (groups && enable_groups(groups))
		pmucnt__environment_complain("PMUCNT_GROUPS");
	if (format && start_report(format))
		pmucnt__environment_complain("PMUCNT_REPORT");
}
