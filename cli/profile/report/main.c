// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt report, for the files of pmucnt profile. */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "input.h"
#include "process.h"
#include "request.h"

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
	if (report->view.annotated.count && !report->view.sums.count)
		cli_die("no sampled function or file with source lines matches '%s'; lines need -g or a debug file",
			report->view.annotated.words[0]);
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
	static struct request request;
	static struct report report;

	cli_init("pmucnt report");
	report_init(&report);
	request_parse(&request, &report, argc, argv);
	cli_raise_file_limit();
	signal(SIGBUS, on_bus_error);

	for (size_t i = 0; i < request.inputs.count; i++)
		input_read(&report, request.inputs.words[i]);
	totals_warn(&report.totals);
	if (report.other_event && !request.select.event_list)
		cli_warn("showing %s; for another event, such as %s, give -e", report.totals.event,
			 report.other_event);
	if (request.wants_ipc && !report.totals.partner)
		cli_die("IPC needs samples of both events in every profile");
	check_result(&report);
	/* The format has no unit, and its tools assume one. */
	if (request.format == FORMAT_FOLDED && !request.weight_given)
		cli_warn(
			"the numbers are %s, not samples: tell flamegraph.pl --countname, or give --weight samples",
			report.totals.is_clock ? "nanoseconds" : report.totals.event);
	report.view.type->print(&report.view, &report.totals, stdout);
	cli_flush(stdout, "standard output");

	report_clear(&report);
	cli_source_close(&request.select);
	free(request.inputs.words);
	return EXIT_SUCCESS;
}
