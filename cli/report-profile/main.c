// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt report, for the files of pmucnt profile. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "process.h"
#include "profile/alloc.h"
#include "report.h"
#include "common/source.h"

enum {
	OPT_CALLERS = CLI_OPT_COMMAND,
	OPT_CALLEES,
	OPT_INCLUDE,
	OPT_EXCLUDE,
	OPT_FROM,
	OPT_TO,
	OPT_SYMBOLS,
};

enum {
	FORMAT_FOLDED = PMUCNT_FORMAT_JSON + 1,
	FORMAT_GMON
};

struct options {
	struct cli_source select;
	const char **inputs;
	size_t nr_inputs;
	const struct view_type *view;
	const char *view_option; /* the one that chose the view */
	unsigned int format;
};

/* clang-format off */
static const char help[] =
	"Usage: pmucnt report [OPTION]... [-i] PROFILE...\n"
	"Show where the samples of pmucnt profile fell. Several profiles are summed.\n"
	"\n"
	"  -i, --input FILE       a profile (" PROFILE_DEFAULT_FILE "); may be repeated\n"
	"      --per GROUP        function (the default), line, object, process, cgroup or cpu\n"
	"      --callers FUNCTION what called it\n"
	"      --callees FUNCTION what it called\n"
	"      --format FORMAT    table (the default), csv, json, folded (for flame graphs)\n"
	"                         or gmon (for gprof)\n"
	"      --include SELECTOR only samples that match; may be repeated\n"
	"      --exclude SELECTOR no samples that match; may be repeated\n"
	"      --from TIME        from 10s after the start, -10s before the end, or an RFC 3339 time\n"
	"      --to TIME          up to that time\n"
	"  -C, --cpu CPUS         only these CPUs or named sets, such as 0-3,8\n"
	"      --set NAME=CPUS    name a set of CPUs; may be repeated\n"
	"      --config FILE      read named sets from FILE, not from the usual places\n"
	"  -e, --event EVENT      this event, not the profile's first\n"
	"      --symbols DIR      also look for binaries and debug files in DIR\n"
	"  -h, --help             show this help\n"
	"\n"
	"A selector is a function, a source file, FILE:LINE, FILE:FIRST-LAST, or KIND=NAME with\n"
	"function, file, line, object, stack, process or cgroup. Names may hold * and ?.\n";

static const struct option longs[] = {
	CLI_SELECT_LONGS,
	{ "input", required_argument, NULL, 'i' },
	{ "per", required_argument, NULL, CLI_OPT_PER },
	{ "format", required_argument, NULL, CLI_OPT_FORMAT },
	{ "callers", required_argument, NULL, OPT_CALLERS },
	{ "callees", required_argument, NULL, OPT_CALLEES },
	{ "include", required_argument, NULL, OPT_INCLUDE },
	{ "exclude", required_argument, NULL, OPT_EXCLUDE },
	{ "from", required_argument, NULL, OPT_FROM },
	{ "to", required_argument, NULL, OPT_TO },
	{ "symbols", required_argument, NULL, OPT_SYMBOLS },
	{ "help", no_argument, NULL, 'h' },
	{}
};
/* clang-format on */

static void choose_view(struct options *options, const char *option, const struct view_type *view)
{
	if (options->view_option && strcmp(options->view_option, option) != 0)
		cli_usage_error("%s and %s cannot be combined", options->view_option, option);
	options->view_option = option;
	options->view = view;
}

static const struct view_type *parse_group(const char *text)
{
	static const char *const names[] = {
		"function", "line", "object", "process", "cgroup", "cpu", NULL,
	};
	static const struct view_type *const views[] = {
		&view_functions, &view_lines,	&view_objects,
		&view_processes, &view_cgroups, &view_cpus,
	};

	return views[cli_parse_choice("--per", text, names)];
}

static unsigned int parse_format(const char *text)
{
	static const char *const names[] = {
		[PMUCNT_FORMAT_TABLE] = "table", [PMUCNT_FORMAT_CSV] = "csv",
		[PMUCNT_FORMAT_JSON] = "json",	 [FORMAT_FOLDED] = "folded",
		[FORMAT_GMON] = "gmon",		 NULL,
	};

	return cli_parse_choice("--format", text, names);
}

static struct time_bound parse_time(const char *option, const char *text)
{
	struct time_bound bound = { .base = TIME_FROM_START };
	const char *length = text + strspn(text, " \t");
	int64_t wall_ns;

	if (*length == '-')
		bound.base = TIME_FROM_END;
	if (!pmucnt_interval_parse(length + (*length == '-' || *length == '+'), &bound.ns))
		return bound;
	if (pmucnt_time_parse(text, &wall_ns))
		cli_usage_error(
			"%s: '%s' is neither a length of time, such as 10s, nor an RFC 3339 time",
			option, text);
	bound.base = TIME_WALL;
	bound.ns = wall_ns < 0 ? 0 : wall_ns;
	return bound;
}

static bool is_empty(const struct time_bound *from, const struct time_bound *to)
{
	if (!from->base || from->base != to->base)
		return false;
	return from->base == TIME_FROM_END ? from->ns <= to->ns : from->ns >= to->ns;
}

static void add_selector(struct report *report, const char *text, bool exclude)
{
	const char *error = selectors_add(&report->selectors, text, exclude);

	if (error)
		cli_usage_error("%s '%.80s': %s", exclude ? "--exclude" : "--include", text, error);
}

static void add_symbols(struct report *report, const char *dir)
{
	const int err = symbols_add_dir(&report->symbols, dir);

	if (err)
		cli_die("--symbols %s: %s", dir, strerror(-err));
}

static void take_option(struct options *options, struct report *report, int option,
			const char *value)
{
	switch (option) {
	case 'i':
		*array_push(options->inputs, options->nr_inputs) = value;
		break;
	case CLI_OPT_PER:
		choose_view(options, "--per", parse_group(value));
		break;
	case OPT_CALLERS:
		choose_view(options, "--callers", &view_callers);
		report->view.function = value;
		break;
	case OPT_CALLEES:
		choose_view(options, "--callees", &view_callees);
		report->view.function = value;
		break;
	case CLI_OPT_FORMAT:
		options->format = parse_format(value);
		break;
	case OPT_INCLUDE:
	case OPT_EXCLUDE:
		add_selector(report, value, option == OPT_EXCLUDE);
		break;
	case OPT_FROM:
		report->from = parse_time("--from", value);
		break;
	case OPT_TO:
		report->to = parse_time("--to", value);
		break;
	case OPT_SYMBOLS:
		add_symbols(report, value);
		break;
	case 'h':
		cli_help(help);
	default:
		cli_source_option(&options->select, option, value);
	}
}

/* A name that means nothing on this machine may still be in a profile from another. */
static void choose_event(struct report *report, const char *text)
{
	struct pmucnt_event_list *list;

	cli_check(pmucnt_event_list_new(&list));
	if (!pmucnt_event_list_parse(list, text)) {
		if (pmucnt_event_list_count(list) != 1)
			cli_usage_error("a profile is reported for one event at a time");
		text = pmucnt_event_name(pmucnt_event_list_get(list, 0));
	}
	report->totals.event = symbols_keep(&report->symbols, text);
	pmucnt_event_list_free(list);
}

static void parse_options(struct options *options, struct report *report, int argc, char **argv)
{
	int option;

	while ((option = cli_getopt(argc, argv, CLI_SELECT_SHORTS "i:h", longs)) != -1)
		take_option(options, report, option, optarg);
	while (optind < argc)
		*array_push(options->inputs, options->nr_inputs) = argv[optind++];
	if (!options->nr_inputs)
		*array_push(options->inputs, options->nr_inputs) = PROFILE_DEFAULT_FILE;

	if (options->format == FORMAT_FOLDED)
		choose_view(options, "--format folded", &view_folded);
	else if (options->format == FORMAT_GMON)
		choose_view(options, "--format gmon", &view_gmon);
	else
		report->view.format = options->format;
	if (options->format == FORMAT_GMON && isatty(STDOUT_FILENO))
		cli_usage_error("--format gmon is not for a terminal; add > gmon.out");
	if (is_empty(&report->from, &report->to))
		cli_usage_error("--from must be before --to");

	report_set_view(report, options->view ?: &view_functions);
	report->cpus = cli_source_cpus(&options->select);
	if (options->select.event_list)
		choose_event(report, options->select.event_list);
}

static void warn_gaps(const struct totals *totals)
{
	const struct profile_loss *loss = &totals->loss;

	if (loss->samples)
		cli_warn("%" PRIu64 " samples were lost (%.1f%%), so the shares may be biased",
			 loss->samples,
			 100.0 * (double)loss->samples /
				 ((double)loss->samples + (double)totals->all.samples));
	if (loss->throttles)
		cli_warn("the kernel paused sampling %" PRIu64
			 " times, so the shares may be biased",
			 loss->throttles);
	if (loss->mappings)
		cli_warn("%" PRIu64
			 " records of processes were lost, so some names may be missing or wrong",
			 loss->mappings);
}

static void check_result(const struct report *report)
{
	const struct totals *totals = &report->totals;

	if (!totals->all.samples)
		cli_die("there are no samples%s%s", totals->event ? " of " : "",
			totals->event ?: "");
	if (!totals->selected.samples)
		cli_die("none of the %" PRIu64 " samples is selected", totals->all.samples);
	if (report->view.function && !totals->with_callers)
		cli_die("the samples have no stacks; profile without --no-stacks");
	if (report->view.function && !report->view.sums.count)
		cli_die("no sampled function matches '%s'", report->view.function);
	if (!report->view.sums.count)
		cli_die("gmon.out needs samples in a program or library that is here, and there are none");
}

/* libdw maps binaries, and their owners can truncate them at any time. */
static void on_bus_error(int number)
{
	static const char message[] =
		"pmucnt report: a binary was cut short while it was being read; try again\n";

	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	_exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	static struct options options;
	static struct report report;

	cli_init("pmucnt report");
	report_init(&report);
	report.view.output = "standard output";
	parse_options(&options, &report, argc, argv);
	cli_raise_file_limit();
	signal(SIGBUS, on_bus_error);

	for (size_t i = 0; i < options.nr_inputs; i++)
		report_add_file(&report, options.inputs[i]);
	warn_gaps(&report.totals);
	if (report.other_event && !options.select.event_list)
		cli_warn("showing %s; for another event, such as %s, give -e", report.totals.event,
			 report.other_event);
	check_result(&report);
	report.view.type->print(&report.view, &report.totals, stdout);
	cli_flush(stdout, report.view.output);

	report_clear(&report);
	cli_source_close(&options.select);
	free(options.inputs);
	return EXIT_SUCCESS;
}
