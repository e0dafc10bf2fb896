// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "request.h"

static void choose_view(struct request *request, const char *option, const struct view_type *view)
{
	if (request->view_option && strcmp(request->view_option, option) != 0)
		cli_usage_error("%s and %s cannot be combined", request->view_option, option);
	request->view_option = option;
	request->view = view;
}

static void take_per(void *request, const char *text)
{
	static const char *const names[] = {
		"function", "line", "object", "process", "thread", "cgroup", "cpu", NULL,
	};
	static const struct view_type *const views[] = {
		&view_functions, &view_lines,	&view_objects, &view_processes,
		&view_threads,	 &view_cgroups, &view_cpus,
	};

	choose_view(request, "--per", views[cli_parse_choice("--per", text, names)]);
}

static bool is_empty(const struct moment *from, const struct moment *to)
{
	if (!from->base || from->base != to->base || from->base == MOMENT_TIME_OF_DAY)
		return false;
	return from->base == MOMENT_BEFORE_END ? from->ns <= to->ns : from->ns >= to->ns;
}

static void take_selector(struct report *report, const char *text, bool exclude)
{
	const char *error = selectors_add(&report->selectors, text, exclude);

	if (error)
		cli_usage_error("%s '%.80s': %s", exclude ? "--exclude" : "--include", text, error);
}

static void take_include(void *report, const char *text)
{
	take_selector(report, text, false);
}

static void take_exclude(void *report, const char *text)
{
	take_selector(report, text, true);
}

static void check_directory(const char *option, const char *dir)
{
	struct stat st;

	if (stat(dir, &st))
		cli_die("%s %s: %s", option, dir, strerror(errno));
	if (!S_ISDIR(st.st_mode))
		cli_die("%s %s: %s", option, dir, strerror(ENOTDIR));
}

static void take_symbols(void *files, const char *dir)
{
	int err;

	check_directory("--symbols", dir);
	err = files_add_dir(files, dir);
	if (err)
		cli_die("--symbols %s: %s", dir, strerror(-err));
}

static void take_source(void *dirs, const char *dir)
{
	check_directory("--source", dir);
	cli_words_add(dirs, dir);
}

static void take_annotate(void *data, const char *text)
{
	struct report *const report = data;
	const size_t length = pmucnt_text_trim(&text);

	if (!length)
		cli_usage_error("--annotate needs a function or a source file");
	cli_words_add(&report->view.annotated, intern_text(&report->symbols.names, text, length));
}

/* Use the event's usual name. One that this machine lacks may be in a profile from another. */
static void choose_event(struct request *request, struct report *report, const char *text)
{
	struct pmucnt_event_list *list;

	cli_check(pmucnt_event_list_new(&list));
	if (!pmucnt_event_list_parse(list, text)) {
		const size_t count = pmucnt_event_list_count(list);

		text = count ? pmucnt_event_name(pmucnt_event_list_get(list, 0)) : "";
		request->wants_ipc =
			count == 2 && report->view.type->needs & WANT_PARTNER &&
			events_are_partners(text,
					    pmucnt_event_name(pmucnt_event_list_get(list, 1)));
		if (count != 1 && !request->wants_ipc)
			cli_usage_error(
				"a profile is reported for one event at a time, or in a table for cycles and instructions");
	}
	report->totals.event = symbols_keep(&report->symbols, text);
	report->one_event = !request->wants_ipc;
	pmucnt_event_list_free(list);
}

static void take_options(struct request *request, struct report *report, int argc, char **argv)
{
	static const struct cli_command command = {
		.usage =
			"Usage: pmucnt report [OPTION]... [-i] PROFILE...\n"
			"Show where the samples of pmucnt profile fell. Several profiles are summed.\n",
		.epilogue =
			"A selector is a function, a source file, FILE:LINE, FILE:FIRST-LAST, or KIND=NAME with\n"
			"function, file, line, object, stack, process, thread or cgroup. Names may hold * and ?.\n",
		.operands = CLI_OPERANDS,
	};
	static const char *const formats[] = { "table", "csv",	 "json", "folded",
					       "gmon",	"pprof", NULL };
	static const char *const styles[] = { "short", "full", "mangled", NULL };
	static const char *const weights[] = { "period", "samples", NULL };
	const char *callers = NULL, *callees = NULL;
	const struct cli_option table[] = {
		{ 'i', "input", "FILE", "a profile (" PROFILE_DEFAULT_FILE "); may be repeated",
		  .words = &request->inputs },
		{ 0, "per", "GROUP",
		  "function (the default), line, object, process, thread, cgroup\nor cpu",
		  .take = take_per, .data = request },
		{ 0, "callers", "FUNCTION", "what called it", .text = &callers },
		{ 0, "callees", "FUNCTION", "what it called", .text = &callees },
		{ 0, "annotate", "NAME", "the source of a function or file; may be repeated",
		  .take = take_annotate, .data = report },
		{ 0, "source", "DIR", "look for source files in DIR first; may be repeated",
		  .take = take_source, .data = &report->view.source_dirs },
		{ 0, "format", "FORMAT",
		  "table (the default), csv, json, folded (for flame graphs),\ngmon (for gprof) or pprof",
		  .choice = &request->format, .choices = formats },
		{ 0, "weight", "WEIGHT",
		  "what a folded stack's number is: period (the default) or samples",
		  .flag = &request->weight_given, .choice = &report->view.by_samples,
		  .choices = weights },
		{ 0, "names", "STYLE",
		  "of C++ and Rust: short, full or mangled; the default is short,\nbut full in csv, json and folded",
		  .flag = &request->names_given, .choice = &report->symbols.style,
		  .choices = styles },
		{ 0, "inlines", NULL, "inlined functions as frames, also in csv, json and folded",
		  .flag = &request->inlines },
		{ 0, "no-inlines", NULL, "inlined functions as part of their callers",
		  .flag = &request->no_inlines },
		{ 0, "include", "SELECTOR", "only samples that match; may be repeated",
		  .take = take_include, .data = report },
		{ 0, "exclude", "SELECTOR", "no samples that match; may be repeated",
		  .take = take_exclude, .data = report },
		{ 0, "from", "TIME",
		  "from 10s after the start, -10s before the end, or a time such as\n08:00, 2026-01-31 08:00:30 or @1769846400",
		  .take = moment_take_from, .data = &report->from },
		{ 0, "to", "TIME", "up to that time", .take = moment_take_to, .data = &report->to },
		CLI_CPU_OPTION(&request->select),
		CLI_SET_OPTIONS(&request->select),
		{ 'e', "event", "EVENT", "this event, not the profile's first",
		  .take = cli_take_events, .data = &request->select },
		{ 0, "symbols", "DIR", "also look for binaries and debug files in DIR",
		  .take = take_symbols, .data = &report->symbols.files },
		{},
	};

	for (char **path = cli_parse(&command, table, argc, argv); *path; path++)
		cli_words_add(&request->inputs, *path);
	if (callers)
		choose_view(request, "--callers", &view_callers);
	if (callees)
		choose_view(request, "--callees", &view_callees);
	if (report->view.annotated.count)
		choose_view(request, "--annotate", &view_annotated);
	report->view.function = callers ?: callees;
}

static void settle_format(struct request *request, struct report *report)
{
	if (request->format == FORMAT_FOLDED)
		choose_view(request, "--format folded", &view_folded);
	else if (request->format == FORMAT_GMON)
		choose_view(request, "--format gmon", &view_gmon);
	else if (request->format == FORMAT_PPROF)
		choose_view(request, "--format pprof", &view_pprof);
	else
		report->view.format = request->format;
	if (request->format >= FORMAT_GMON && isatty(STDOUT_FILENO))
		cli_usage_error("%s is not for a terminal; add > %s", request->view_option,
				request->format == FORMAT_GMON ? "gmon.out" : "profile.pb.gz");
	if (request->weight_given && request->format != FORMAT_FOLDED)
		cli_usage_error("--weight is for --format folded");
	report_set_view(report, request->view ?: &view_functions);
}

/* Programs rely on the names and the shares in CSV, JSON and folded stacks, so those must be asked. */
static void settle_names(const struct request *request, struct report *report)
{
	const bool for_people = request->format == PMUCNT_FORMAT_TABLE ||
				request->format == FORMAT_PPROF || request->view == &view_annotated;

	if (request->inlines && request->no_inlines)
		cli_usage_error("--inlines and --no-inlines cannot be combined");
	if (request->inlines && request->format == FORMAT_GMON)
		cli_usage_error("gprof knows nothing of inlined functions");
	report->view.inlines = request->inlines || (for_people && !request->no_inlines);
	if (!request->names_given)
		report->symbols.style = for_people ? NAMES_SHORT : NAMES_STABLE;
}

void request_parse(struct request *request, struct report *report, int argc, char **argv)
{
	take_options(request, report, argc, argv);
	if (!request->inputs.count)
		cli_words_add(&request->inputs, PROFILE_DEFAULT_FILE);
	settle_format(request, report);
	settle_names(request, report);
	if (report->view.source_dirs.count && !report->view.annotated.count)
		cli_usage_error("--source is for --annotate");
	if (report->from.base == MOMENT_MARK || report->to.base == MOMENT_MARK)
		cli_usage_error("a profile has no marks");
	if (is_empty(&report->from, &report->to))
		cli_usage_error("--from must be before --to");

	report->cpus = cli_source_cpus(&request->select);
	if (request->select.event_list)
		choose_event(request, report, request->select.event_list);
}
