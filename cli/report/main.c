// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt report: print a recording. */
#include <stdlib.h>

#include "report.h"

enum {
	OPT_COUNT = CLI_OPT_COMMAND,
	OPT_FROM,
	OPT_INFO,
	OPT_SUMMARY,
	OPT_TO,
};

/* clang-format off */
static const char help[] =
	"Usage: pmucnt report [-i FILE]... [OPTION]... [FILE]...\n"
	"Print a recording from pmucnt record, or a profile from pmucnt profile.\n"
	"\n"
	"  -i, --input FILE       what to read (" CLI_DEFAULT_RECORDING "); - is standard input.\n"
	"                         Several files, such as rotated ones, are read in order of time.\n"
	"      --from TIME        only intervals that end after TIME: 90s from the start,\n"
	"                         -5m from the end, or 2026-01-31T08:00:00Z\n"
	"      --to TIME          only intervals that end no later than TIME\n"
	CLI_SELECT_HELP
	"  -I, --interval TIME    sum into intervals this long; a bare number is ms\n"
	"      --count N          stop after N intervals\n"
	"      --summary          sum into a single interval\n"
	"      --info             say where, when and what was recorded\n"
	CLI_PER_HELP
	"      --format FORMAT    table (the default), csv, json, or svg for a chart\n"
	"  -h, --help             show this help\n"
	"      --help-profile     show the options for profiles, which differ from these\n";
/* clang-format on */

static const struct option longs[] = {
	CLI_SELECT_LONGS,
	CLI_PRINT_LONGS,
	{ "count", required_argument, NULL, OPT_COUNT },
	{ "from", required_argument, NULL, OPT_FROM },
	{ "help", no_argument, NULL, 'h' },
	{ "info", no_argument, NULL, OPT_INFO },
	{ "input", required_argument, NULL, 'i' },
	{ "interval", required_argument, NULL, 'I' },
	{ "summary", no_argument, NULL, OPT_SUMMARY },
	{ "to", required_argument, NULL, OPT_TO },
	{},
};

static void choose_view(struct report *report, enum report_view view)
{
	if (report->view != REPORT_INTERVALS && report->view != view)
		cli_usage_error("choose one of --summary, --info and --format svg");
	report->view = view;
}

static void choose_format(struct report *report, const char *value)
{
	static const char *const formats[] = { "svg", "table", "csv", "json", NULL };

	if (cli_parse_choice("--format", value, formats))
		cli_print_option(&report->print, CLI_OPT_FORMAT, value);
	else
		choose_view(report, REPORT_SVG);
}

static void take_option(struct report *report, int option, const char *value)
{
	switch (option) {
	case 'h':
		cli_help(help);
	case 'i':
		report->paths[report->nr_paths++] = value;
		break;
	case CLI_OPT_FORMAT:
		choose_format(report, value);
		break;
	case OPT_COUNT:
		report->count = cli_parse_number("--count", value, 1, INT64_MAX);
		break;
	case OPT_FROM:
		report->range.from = moment_parse("--from", value);
		break;
	case OPT_INFO:
		choose_view(report, REPORT_INFO);
		break;
	case OPT_SUMMARY:
		choose_view(report, REPORT_SUMMARY);
		break;
	case OPT_TO:
		report->range.to = moment_parse("--to", value);
		break;
	default:
		if (!cli_source_option(&report->source, option, value))
			cli_print_option(&report->print, option, value);
	}
}

static void parse_options(struct report *report, int argc, char **argv)
{
	int option;

	report->paths = cli_check_alloc(calloc(argc + 1, sizeof(*report->paths)));
	while ((option = cli_getopt(argc, argv, CLI_SOURCE_SHORTS "hi:", longs)) != -1)
		take_option(report, option, optarg);
	while (optind < argc)
		report->paths[report->nr_paths++] = argv[optind++];
	if (!report->nr_paths)
		report->paths[report->nr_paths++] = CLI_DEFAULT_RECORDING;

	if (report->count && report->view != REPORT_INTERVALS)
		cli_usage_error("--count is for a list of intervals; use --from and --to");
	if (report->source.interval_ns &&
	    (report->view == REPORT_SUMMARY || report->view == REPORT_INFO))
		cli_usage_error("-I does not go with --summary or --info");
}

static void check_interval(const struct report *report)
{
	const uint64_t wanted_ns = report->source.interval_ns;
	char text[DURATION_SIZE];

	if (wanted_ns && wanted_ns < report->info->interval_ns)
		cli_usage_error("-I cannot be shorter than the recorded interval, which is %s",
				format_duration(report->info->interval_ns, text));
}

static void show_view(struct report *report)
{
	switch (report->view) {
	case REPORT_INTERVALS:
		report_intervals(report);
		break;
	case REPORT_SUMMARY:
		report_summary(report);
		break;
	case REPORT_INFO:
		report_info(report);
		break;
	case REPORT_SVG:
		report_svg(report);
		break;
	}
}

int main(int argc, char **argv)
{
	struct pmucnt_recording *recording;
	struct report report = {};

	cli_init("pmucnt report");
	report_pass_on_profile(argc, argv);
	parse_options(&report, argc, argv);

	recording = cli_recording_open(&report.source, report.paths, report.nr_paths, NULL);
	report.info = pmucnt_recording_get_info(recording);
	check_interval(&report);
	report.range.source = report.source.source;
	report.range.interval_ns = report.info->interval_ns;
	range_resolve(&report.range);
	show_view(&report);

	cli_source_close(&report.source);
	pmucnt_recording_close(recording);
	free(report.paths);
	return EXIT_SUCCESS;
}
