// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt counters: the counters, values and regions of a running program. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "print.h"

/* How soon the end of the program is noticed during a long interval. */
#define POLL_MS 200

enum {
	OPT_COUNT = CLI_OPT_COMMAND,
	OPT_SORT,
	OPT_CUMULATIVE
};

struct options {
	struct pmucnt_app_report_options report;
	uint64_t interval_ns;
	uint64_t count;
	bool cumulative;
	pid_t pid;
};

/* clang-format off */
static const char help[] =
	"Usage: pmucnt counters [OPTION]... PID\n"
	"Show the counters, values and regions of a running program that uses libpmucnt.\n"
	"\n"
	"  -I, --interval TIME    show what changed in each TIME, such as 500ms or 2s, until\n"
	"                         the program ends; a bare number is milliseconds\n"
	"      --count N          stop after N intervals, of a second unless -I is given\n"
	"      --cumulative       at each interval, show the counts since the program began\n"
	"  -g, --group GROUP      show only this group\n"
	"      --sort KEY         within a group, by name (the default) or by value\n"
	CLI_FORMAT_HELP
	"  -h, --help             show this help\n";

static const struct option longs[] = {
	{ "interval", required_argument, NULL, 'I' },
	{ "count", required_argument, NULL, OPT_COUNT },
	{ "cumulative", no_argument, NULL, OPT_CUMULATIVE },
	{ "group", required_argument, NULL, 'g' },
	{ "sort", required_argument, NULL, OPT_SORT },
	CLI_FORMAT_LONG,
	{ "help", no_argument, NULL, 'h' },
	{ NULL, 0, NULL, 0 },
};

/* clang-format on */

static void parse_options(int argc, char **argv, struct options *options)
{
	static const char *const sort_keys[] = { "name", "value", NULL };
	struct cli_print print = { 0 };
	int option;

	while ((option = cli_getopt(argc, argv, "I:g:h", longs)) != -1) {
		if (option == 'I')
			options->interval_ns = cli_parse_duration("-I", optarg);
		else if (option == OPT_COUNT)
			options->count = cli_parse_number("--count", optarg, 1, UINT64_MAX);
		else if (option == OPT_CUMULATIVE)
			options->cumulative = true;
		else if (option == 'g')
			options->report.group = optarg;
		else if (option == OPT_SORT)
			options->report.flags = cli_parse_choice("--sort", optarg, sort_keys) ?
							PMUCNT_APP_REPORT_BY_VALUE :
							0;
		else if (!cli_print_option(&print, option, optarg))
			cli_help(help);
	}
	options->report.format = print.format;
	if (options->interval_ns && options->interval_ns < CLI_NS_PER_MS)
		cli_usage_error("-I: the shortest interval is 1ms");
	if (options->count && !options->interval_ns)
		options->interval_ns = CLI_NS_PER_S;
	if (optind == argc)
		cli_usage_error("which process? Give its PID");
	options->pid = (pid_t)cli_parse_number("PID", argv[optind++], 1, INT_MAX);
	cli_no_arguments(argc, argv);
}

static uint64_t now_ns(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return (uint64_t)ts.tv_sec * CLI_NS_PER_S + (uint64_t)ts.tv_nsec;
}

/* Wait for the next multiple of the interval. False if the program ended or a stop was asked for. */
static bool wait_for_tick(const struct pmucnt_app *app, uint64_t start_ns, uint64_t interval_ns)
{
	uint64_t now = now_ns();
	const uint64_t deadline = now + interval_ns - (now - start_ns) % interval_ns;

	for (; now < deadline; now = now_ns()) {
		const uint64_t ms = (deadline - now + CLI_NS_PER_MS - 1) / CLI_NS_PER_MS;

		cli_wait(-1, ms < POLL_MS ? (int)ms : POLL_MS);
		if (cli_stop_signal() || !pmucnt_app_running(app))
			return false;
	}
	return true;
}

static void print(struct pmucnt_app_report *report, const struct pmucnt_app_snapshot *snapshot)
{
	const int err = pmucnt_app_report_print(report, snapshot);

	if (err)
		cli_write_failed("standard output", -err);
}

/* The last interval is printed even if it was cut short, so that the deltas add up. */
static void watch(const struct pmucnt_app *app, const struct options *options,
		  struct pmucnt_app_report *report, struct pmucnt_app_snapshot **baseline)
{
	const uint64_t start_ns = now_ns();
	bool more = true;

	for (uint64_t done = 0; more && (!options->count || done < options->count); done++) {
		struct pmucnt_app_snapshot *snapshot, *delta = NULL;

		more = wait_for_tick(app, start_ns, options->interval_ns);
		cli_check(pmucnt_app_read(app, &snapshot));
		if (!options->cumulative)
			cli_check(pmucnt_app_snapshot_delta(snapshot, *baseline, &delta));
		print(report, delta ? delta : snapshot);
		pmucnt_app_snapshot_free(delta);
		pmucnt_app_snapshot_free(*baseline);
		*baseline = snapshot;
	}
	if (!more && !cli_stop_signal())
		cli_warn("the program in process %d has ended", options->pid);
}

static bool has_group(const struct pmucnt_app_snapshot *snapshot, const char *group)
{
	const struct pmucnt_app_row *row;

	for (size_t i = 0; (row = pmucnt_app_snapshot_row(snapshot, i)); i++)
		if (!strcmp(row->group, group))
			return true;
	return false;
}

int main(int argc, char **argv)
{
	struct options options = { .report.size = sizeof(options.report) };
	struct pmucnt_app_snapshot *snapshot;
	struct pmucnt_app_report *report;
	struct pmucnt_app *app;

	cli_init("pmucnt counters");
	parse_options(argc, argv, &options);
	if (pmucnt_app_report_new(stdout, &options.report, &report))
		cli_usage_error("--group: %s", pmucnt_last_error());
	cli_check(pmucnt_app_open(options.pid, &app));
	cli_check(pmucnt_app_read(app, &snapshot));

	if (options.report.group && !has_group(snapshot, options.report.group)) {
		if (!options.interval_ns)
			cli_die("process %d has no group '%s'", options.pid, options.report.group);
		cli_warn("process %d has no group '%s' yet", options.pid, options.report.group);
	}
	if (options.interval_ns) {
		cli_catch_stop();
		watch(app, &options, report, &snapshot);
	} else {
		print(report, snapshot);
	}

	pmucnt_app_snapshot_free(snapshot);
	pmucnt_app_report_free(report);
	pmucnt_app_close(app);
	return EXIT_SUCCESS;
}
