// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt top: the options and the event loop. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recording.h"
#include "term.h"
#include "top.h"

/* clang-format off */
static const char help[] =
	"Usage: pmucnt top [OPTION]...\n"
	"Watch the cycles, instructions and IPC of each CPU. Press F1 or h for the keys.\n"
	"\n"
	"  -I, --interval TIME    update every TIME, such as 500ms or 2s (default 1s)\n"
	"  -i, --input FILE       replay a recording; may be repeated for rotated files\n"
	CLI_SOURCE_HELP
	CLI_PER_HELP
	"  -h, --help             show this help\n";
/* clang-format on */

struct options {
	struct cli_source source;
	struct cli_print print;
	const char **inputs;
	unsigned int nr_inputs;
};

static void parse_options(struct options *options, int argc, char **argv)
{
	static const struct option longs[] = {
		CLI_SOURCE_LONGS,
		CLI_PER_LONG,
		{ "input", required_argument, NULL, 'i' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int option;

	options->inputs = cli_check_alloc(calloc(argc, sizeof(*options->inputs)));
	while ((option = cli_getopt(argc, argv, CLI_SOURCE_SHORTS "i:h", longs)) != -1) {
		if (option == 'h')
			cli_help(help);
		else if (option == 'i' && !strcmp(optarg, "-"))
			cli_usage_error(
				"cannot replay standard input, which is needed for the keys");
		else if (option == 'i')
			options->inputs[options->nr_inputs++] = optarg;
		else if (!cli_source_option(&options->source, option, optarg))
			cli_print_option(&options->print, option, optarg);
	}
	cli_no_arguments(argc, argv);
	if (options->nr_inputs && (options->source.kind || options->source.no_wake))
		cli_usage_error("--source and --no-wake do not apply to a recording");
}

/* False once the terminal has gone. */
static bool wait_for_work(const struct feed *feed)
{
	struct pollfd fds[] = {
		{ .fd = STDIN_FILENO, .events = POLLIN },
		{ .fd = feed_fd(feed), .events = POLLIN },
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

int main(int argc, char **argv)
{
	struct options options = { .source = { .interval_ns = CLI_NS_PER_S, .quiet = true } };
	struct pmucnt_recording *recording = NULL;
	struct top top = { .sort = SORT_BY_NAME };

	cli_init("pmucnt top");
	parse_options(&options, argc, argv);
	if (options.nr_inputs) {
		recording = cli_recording_open(&options.source, options.inputs, options.nr_inputs,
					       NULL);
		top.feed.file = options.inputs[0];
		top.feed.spacing_ns = pmucnt_recording_get_info(recording)->interval_ns;
	} else {
		cli_source_open(&options.source);
	}
	/* Regrouping needs the sets, and a mistake in them is better found now. */
	cli_source_sets(&options.source);
	model_init(&top.model, &options.source, options.print.level);
	term_require();

	top.feed.model = &top.model;
	top.feed.source = options.source.source;
	top.feed.interval_ns = options.source.interval_ns;
	feed_start(&top.feed);
	top.focus = first_counted(&top.model);
	run(&top);

	feed_stop(&top.feed);
	model_free(&top.model);
	cli_source_close(&options.source);
	pmucnt_recording_close(recording);
	free(options.inputs);
	return EXIT_SUCCESS;
}
