// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt report: print a recording. */
#include <stdlib.h>

#include "report.h"

#define MAX_WORST 10000

static const char *const view_options[] = {
	[REPORT_SUMMARY] = "--summary",	   [REPORT_SPREAD] = "--spread",
	[REPORT_WORST] = "--worst",	   [REPORT_MARKS] = "--marks",
	[REPORT_INFO] = "--info",	   [REPORT_SVG] = "--format svg",
	[REPORT_TRACE] = "--format trace",
};

static void choose_view(struct report *report, enum report_view view)
{
	if (report->view != REPORT_INTERVALS && report->view != view)
		cli_usage_error("choose one of %s and %s", view_options[MIN(view, report->view)],
				view_options[MAX(view, report->view)]);
	report->view = view;
}

static void take_format(void *data, const char *value)
{
	static const char *const formats[] = { "table", "csv", "json", "svg", "trace", NULL };
	const unsigned int choice = cli_parse_choice("--format", value, formats);
	struct report *const report = data;

	if (choice <= PMUCNT_FORMAT_JSON)
		report->print.format = choice;
	else
		choose_view(report, choice == PMUCNT_FORMAT_JSON + 1 ? REPORT_SVG : REPORT_TRACE);
}

static void check_options(struct report *report, bool has_overlay)
{
	const enum report_view view = report->view;

	if (report->count && view != REPORT_INTERVALS)
		cli_usage_error("--count is for a list of intervals; use --from and --to");
	if (report->source.interval_ns &&
	    (view == REPORT_SUMMARY || view == REPORT_INFO || view == REPORT_MARKS))
		cli_usage_error("-I does not go with %s", view_options[view]);
	if ((report->by || report->end) && view != REPORT_WORST)
		cli_usage_error("--by, --highest and --lowest go with --worst N");
	if (has_overlay && (view != REPORT_SVG || report->print.has_level || report->source.owners))
		cli_usage_error(
			"--overlay draws whole machines, with --format svg and no --per or -G");
	if (view == REPORT_WORST && !report->print.has_level && !report->source.owners)
		report->print.level = PMUCNT_LEVEL_MACHINE;
}

static void parse_options(struct report *report, struct cli_words *overlay, int argc, char **argv)
{
	static const struct cli_command command = {
		.usage =
			"Usage: pmucnt report [-i FILE]... [OPTION]... [FILE]...\n"
			"Print a recording from pmucnt record, or a profile from pmucnt profile.\n",
		.operands = CLI_OPERANDS,
	};
	bool summary = false, spread = false, marks = false, info = false;
	const struct cli_option options[] = {
		{ 'i', "input", "FILE",
		  "what to read (" CLI_DEFAULT_RECORDING ", or else the flight recorder's\n"
		  "files); - is standard input.\n"
		  "Several files, such as rotated ones, are read in order of time.",
		  .words = &report->paths },
		{ 0, "from", "TIME",
		  "only intervals that end after TIME: 90s from the start,\n"
		  "-5m from the end, 08:00, 2026-01-31 08:00:30, @1769846400\n"
		  "or mark:TEXT",
		  .take = moment_take_from, .data = &report->range.from },
		{ 0, "to", "TIME", "only intervals that end no later than TIME",
		  .take = moment_take_to, .data = &report->range.to },
		CLI_SELECT_OPTIONS(&report->source),
		CLI_METRIC_OPTION(&report->source),
		CLI_INTERVAL_OPTION(&report->source,
				    "sum into intervals this long; a bare number is ms"),
		{ 0, "count", "N", "stop after N intervals", .number = &report->count, .min = 1 },
		{ 0, "summary", NULL, "sum into a single interval", .flag = &summary },
		{ 0, "spread", NULL,
		  "summarise by each rate's minimum, median, 99th percentile\nand peak",
		  .flag = &spread },
		{ 0, "worst", "N", "list the N worst intervals, and who was running",
		  .number = &report->worst, .min = 1, .max = MAX_WORST },
		{ 0, "by", "COLUMN", "what they are worst by (the first event's rate)",
		  .text = &report->by },
		{ 0, "highest", NULL, "the highest is the worst, as it is for most columns",
		  .choice = &report->end, .constant = REPORT_HIGHEST },
		{ 0, "lowest", NULL, "the lowest is, as for ipc, busy_ghz and retiring_pct",
		  .choice = &report->end, .constant = REPORT_LOWEST },
		{ 0, "marks", NULL, "list the marks", .flag = &marks },
		{ 0, "info", NULL, "say where, when and what was recorded", .flag = &info },
		CLI_PER_OPTION(&report->print),
		CLI_CGROUP_OPTION(&report->source),
		{ 0, "format", "FORMAT",
		  "table (the default), csv, json, svg for a chart,\nor trace for Perfetto",
		  .take = take_format, .data = report },
		{ 0, "overlay", "FILE", "draw this recording over the first; may be repeated",
		  .words = overlay },
		{ 0, "help-profile",
		  .help = "show the options for profiles, which differ from these" },
		{},
	};

	for (char **path = cli_parse(&command, options, argc, argv); *path; path++)
		cli_words_add(&report->paths, *path);
	if (!report->paths.count)
		cli_recording_defaults(&report->paths);
	cli_print_resolve(&report->print, &report->source);
	if (summary || spread)
		choose_view(report, spread ? REPORT_SPREAD : REPORT_SUMMARY);
	if (report->worst)
		choose_view(report, REPORT_WORST);
	if (marks)
		choose_view(report, REPORT_MARKS);
	if (info)
		choose_view(report, REPORT_INFO);
	check_options(report, overlay->count);
}

static void check_interval(const struct report *report)
{
	const uint64_t wanted_ns = report->source.interval_ns;
	char text[DURATION_SIZE];

	if (wanted_ns && wanted_ns < report->info->interval_ns)
		cli_usage_error("-I cannot be shorter than the recorded interval, which is %s%s",
				format_duration(report->info->interval_ns, text),
				cli_is_bare_number(report->source.interval_text) ?
					"; a bare number is milliseconds, so write seconds as 10s" :
					"");
}

static void open_recording(struct report *report)
{
	report->recording = cli_recording_open(&report->source, &report->paths);
	report->info = pmucnt_recording_get_info(report->recording);
	check_interval(report);
	range_resolve(&report->range, report->recording, report->source.source);
}

static void close_recording(struct report *report)
{
	cli_source_close(&report->source);
	pmucnt_recording_close(report->recording);
	free(report->paths.words);
}

static void (*const views[])(struct report *report) = {
	[REPORT_INTERVALS] = report_rows, [REPORT_SUMMARY] = report_rows,
	[REPORT_SPREAD] = report_spread,  [REPORT_WORST] = report_worst,
	[REPORT_MARKS] = report_marks,	  [REPORT_INFO] = report_info,
	[REPORT_SVG] = report_svg,	  [REPORT_TRACE] = report_trace,
};

int main(int argc, char **argv)
{
	struct report report = {}, overlay = {};

	cli_init("pmucnt report");
	report_pass_on_profile(argc, argv);
	parse_options(&report, &overlay.paths, argc, argv);
	if (overlay.paths.count) {
		overlay.source = cli_source_copy(&report.source);
		overlay.range = report.range;
		report.overlay = &overlay;
	}

	open_recording(&report);
	if (report.overlay)
		open_recording(&overlay);
	views[report.view](&report);

	close_recording(&report);
	close_recording(&overlay);
	return EXIT_SUCCESS;
}
