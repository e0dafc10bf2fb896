// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt top: the options and the event loop. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recording.h"
#include "term.h"
#include "top.h"

struct options {
	struct cli_source source;
	struct cli_print print;
	struct cli_words inputs;
	const char *sort;
	struct order order;
	bool batch;
	uint64_t count;
};

static void parse_options(struct options *options, int argc, char **argv)
{
	static const struct cli_command command = {
		.usage =
			"Usage: pmucnt top [OPTION]...\n"
			"Watch the cycles, instructions and IPC of each CPU, or of whoever runs on them.\n"
			"Press F1 or h for the keys.\n",
	};
	bool replay = false;
	const struct cli_option table[] = {
		CLI_INTERVAL_OPTION(&options->source,
				    "update every TIME, such as 500ms or 2s (default 1s)"),
		{ 'i', "input", "FILE",
		  "replay a recording; may be repeated for rotated files.\n"
		  "Without FILE, " CLI_DEFAULT_RECORDING " or else the flight recorder's",
		  .bare = &replay, .words = &options->inputs },
		CLI_SELECT_OPTIONS(&options->source),
		CLI_METRIC_OPTION(&options->source),
		CLI_LIVE_OPTIONS(&options->source),
		CLI_PER_OPTION(&options->print),
		CLI_CGROUP_OPTION(&options->source),
		{ 0, "sort", "COLUMN", "sort by name, cpus, ipc, avg_ghz, a metric or an event",
		  .text = &options->sort },
		{ 0, "reverse", NULL, "reverse the order", .flag = &options->order.reverse },
		{ 0, "flat", NULL, "list cgroups by their whole paths, not as a tree",
		  .flag = &options->order.flat },
		{ 'b', "batch", NULL, "print each interval as text; needs no terminal",
		  .flag = &options->batch },
		{ 'n', "count", "N", "stop after N intervals; implies --batch",
		  .number = &options->count, .min = 1 },
		{},
	};

	cli_parse(&command, table, argc, argv);
	if (replay)
		cli_recording_defaults(&options->inputs);
	cli_print_resolve(&options->print, &options->source);
	options->batch |= options->count != 0;
	if (!options->inputs.count)
		cli_hint_short_time("-I", options->source.interval_text, CLI_READABLE_MS + 1);
	for (unsigned int i = 0; i < options->inputs.count; i++) {
		if (!strcmp(options->inputs.words[i], "-"))
			cli_usage_error(
				"cannot replay standard input, which is needed for the keys");
	}
	if (options->inputs.count && (options->source.kind || options->source.no_wake))
		cli_usage_error("--source and --no-wake do not apply to a recording");
}

/* False once the terminal has gone. */
static bool wait_for_work(const struct feed *feed)
{
	struct pollfd fds[] = {
		{ .fd = STDIN_FILENO, .events = POLLIN },
		{ .fd = cli_intervals_fd(&feed->intervals), .events = POLLIN },
	};

	poll(fds, ARRAY_SIZE(fds), feed_timeout_ms(feed));
	return !(fds[0].revents & ~POLLIN);
}

static void run(struct top *top)
{
	int key;

	term_open();
	draw_init();
	screen_draw(top);
	while (!top->quit && !cli_stop_signal() && wait_for_work(&top->feed)) {
		/* What a key does can depend on the layout that the one before it led to. */
		while (!top->quit && (key = getch()) != ERR) {
			keys_handle(top, key);
			screen_compose(top);
		}
		feed_run(&top->feed);
		screen_draw(top);
	}
	term_close();
}

/* Start with a figure that there is something to show of. */
static unsigned int first_counted(const struct model *model)
{
	for (unsigned int m = 0; m < model->nr_metrics; m++)
		if (model->metrics[m].kind == METRIC_RATE && model->total.value[m] >= 0)
			return m;
	return 0;
}

static void choose_order(struct top *top, const struct options *options)
{
	const bool owners = model_has_owners(&top->model);

	top->order = options->order;
	top->order.column = owners ? SORT_BY_USED : SORT_BY_NAME;
	if (options->sort)
		top->order.column = lines_parse_column(&top->model, options->sort);
	if (top->order.column != SORT_BY_NAME || top->order.reverse)
		top->view = VIEW_ROWS;
	top->other_level = owners ? PMUCNT_LEVEL_CPU : PMUCNT_LEVEL_CGROUP;
}

int main(int argc, char **argv)
{
	struct options options = { .source = { .interval_ns = NS_PER_S, .quiet = true } };
	struct pmucnt_recording *recording = NULL;
	struct top top = {};

	cli_init("pmucnt top");
	parse_options(&options, argc, argv);
	if (options.inputs.count) {
		recording = cli_recording_open(&options.source, &options.inputs);
		top.feed.file = options.inputs.words[0];
		top.feed.spacing_ns = pmucnt_recording_get_info(recording)->interval_ns;
	} else {
		cli_source_await(&options.source, 0);
		cli_source_open(&options.source);
	}
	/* Regrouping needs the sets, and a mistake in them is better found now. */
	cli_source_sets(&options.source);
	model_init(&top.model, &options.source, options.print.level);
	choose_order(&top, &options);

	top.feed.model = &top.model;
	top.feed.ops = recording ? &replay_ops : &live_ops;
	top.feed.interval_ns = options.source.interval_ns;
	if (options.batch) {
		batch_run(&top, options.count);
	} else {
		term_require();
		feed_start(&top.feed);
		top.focus = first_counted(&top.model);
		run(&top);
	}

	cli_intervals_close(&top.feed.intervals);
	model_free(&top.model);
	cli_source_close(&options.source);
	pmucnt_recording_close(recording);
	free(options.inputs.words);
	return EXIT_SUCCESS;
}
