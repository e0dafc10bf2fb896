// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt show: counts over one interval or many. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "commands.h"
#include "print.h"

enum {
	OPT_COUNT = CLI_OPT_COMMAND,
};

/* clang-format off */
static const char help[] =
	"Usage: pmucnt [show] [OPTION]...\n"
	"Print cycles, instructions, average GHz and IPC for each CPU, over one second.\n"
	"\n"
	"  -I, --interval TIME    print again every TIME, such as 100, 100ms or 0.5s\n"
	"      --count N          stop after N intervals\n"
	CLI_PRINT_HELP
	CLI_SOURCE_HELP
	"  -h, --help             print this\n"
	"\n"
	"Examples:\n"
	"  pmucnt show -I 1s --per socket\n"
	"  pmucnt show -I 100 --count 50 -C 0-3 --format csv\n"
	"  pmucnt show --set db=0-3 --set web=4-7 --per set\n";
/* clang-format on */

struct show {
	struct cli_source source;
	struct cli_print print;
	/* Intervals to print, or 0 for no end. */
	uint64_t count;

	struct cli_printer *printer;
	struct pmucnt_snapshot *from;
	struct pmucnt_snapshot *to;
	struct pmucnt_rows *rows;
	/* All intervals, for a table that is interrupted; otherwise NULL. */
	struct pmucnt_rows *summary;
	uint64_t printed;
	bool counted;
};

static void parse_options(struct show *show, int argc, char **argv)
{
	static const struct option longs[] = {
		CLI_SOURCE_LONGS,
		CLI_PRINT_LONGS,
		{ "count", required_argument, NULL, OPT_COUNT },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	int option;

	while ((option = cli_getopt(argc, argv, CLI_SOURCE_SHORTS "h", longs)) != -1) {
		if (option == 'h')
			cli_help(help);
		else if (option == OPT_COUNT)
			show->count = cli_parse_number("--count", optarg, 1, UINT64_MAX);
		else if (!cli_source_option(&show->source, option, optarg))
			cli_print_option(&show->print, option, optarg);
	}
	cli_no_arguments(argc, argv);
	if (show->count && !show->source.interval_ns)
		show->source.interval_ns = CLI_NS_PER_S;
	if (show->print.level == PMUCNT_LEVEL_SET)
		cli_source_sets(&show->source);
}

static bool is_lasting(enum pmucnt_state state)
{
	return state == PMUCNT_STATE_UNSUPPORTED || state == PMUCNT_STATE_EXCLUDED;
}

/* Whether to give up, since waiting longer cannot bring a count. */
static bool is_hopeless(const struct show *show)
{
	const struct pmucnt_row *const total = pmucnt_rows_total(show->rows);

	for (unsigned int i = 0; i < pmucnt_source_nr_events(show->source.source); i++) {
		if (!is_lasting(pmucnt_row_event_state(total, i)))
			return false;
	}
	return !show->counted;
}

/* A row has room for only one state, so name each event that is missing from all rows. */
static void explain_missing(const struct show *show)
{
	const struct pmucnt_row *const total = pmucnt_rows_total(show->rows);
	const struct pmucnt_source *const source = show->source.source;

	for (unsigned int i = 0; i < pmucnt_source_nr_events(source); i++) {
		const enum pmucnt_state state = pmucnt_row_event_state(total, i);

		if (!pmucnt_row_event_cpus(total, i))
			cli_warn("'%s' is %s: %s", pmucnt_source_event_name(source, i),
				 pmucnt_state_name(state), cli_state_advice(state));
	}
}

static void print_interval(struct show *show)
{
	struct pmucnt_snapshot *const spare = show->from;

	if (pmucnt_snapshot_instance(show->from) != pmucnt_snapshot_instance(show->to))
		cli_warn("the module was reloaded, so this interval has no counts");
	cli_check(pmucnt_rows_update(show->rows, show->from, show->to));
	if (show->summary)
		cli_check(pmucnt_rows_add(show->summary, show->from, show->to));
	cli_printer_rows(show->printer, show->rows, NULL);
	cli_printer_flush(show->printer);
	show->printed++;

	if (!show->counted && pmucnt_row_cpus_counted(pmucnt_rows_total(show->rows))) {
		show->counted = true;
		explain_missing(show);
	}
	show->from = show->to;
	show->to = spare;
}

/* An interrupt shortens the second, and still gets its table. */
static void show_once(struct show *show)
{
	cli_check(pmucnt_source_read(show->source.source, show->from));
	cli_wait(-1, CLI_NS_PER_S / CLI_NS_PER_MS);
	cli_check(pmucnt_source_read(show->source.source, show->to));
	print_interval(show);
}

static void show_intervals(struct show *show)
{
	struct pmucnt_subscription *const subscription = cli_source_subscribe(&show->source, 1);
	uint64_t lost = 0;

	if (show->print.format == PMUCNT_FORMAT_TABLE)
		show->summary = cli_rows_new(&show->source, show->print.level);

	if (cli_next_sample(subscription, show->from))
		lost = pmucnt_snapshot_lost(show->from);
	while (cli_next_sample(subscription, show->to)) {
		print_interval(show);
		if (show->printed == show->count || is_hopeless(show))
			break;
	}
	pmucnt_subscription_close(subscription);

	if (show->summary && show->printed && cli_stop_signal())
		cli_printer_rows(show->printer, show->summary, "summary");
	lost = pmucnt_snapshot_lost(show->from) - lost;
	if (lost)
		cli_warn("missed %" PRIu64 " sample%s; the intervals around %s are longer", lost,
			 lost == 1 ? "" : "s", lost == 1 ? "it" : "them");
}

static int verdict(const struct show *show)
{
	enum pmucnt_state state;

	if (show->counted || !show->printed)
		return EXIT_SUCCESS;
	state = pmucnt_row_state(pmucnt_rows_total(show->rows));
	cli_warn("nothing was counted (%s): %s", pmucnt_state_name(state), cli_state_advice(state));
	return EXIT_FAILURE;
}

int cmd_show(int argc, char **argv)
{
	struct show show = {};
	int status;

	parse_options(&show, argc, argv);
	cli_source_open(&show.source);
	show.rows = cli_rows_new(&show.source, show.print.level);
	show.printer = cli_printer_new(&show.print, show.source.source);
	cli_check(pmucnt_snapshot_new(&show.from));
	cli_check(pmucnt_snapshot_new(&show.to));

	cli_catch_stop();
	if (show.source.interval_ns)
		show_intervals(&show);
	else
		show_once(&show);
	cli_printer_close(show.printer);
	status = verdict(&show);

	pmucnt_snapshot_free(show.to);
	pmucnt_snapshot_free(show.from);
	pmucnt_rows_free(show.summary);
	pmucnt_rows_free(show.rows);
	cli_source_close(&show.source);
	return status;
}
