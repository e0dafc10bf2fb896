// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "format.h"
#include "options.h"

/* Just off a round number, so that samples do not fall in step with timers. */
#define DEFAULT_FREQUENCY 999
#define DEFAULT_BUFFER_KIB 256
#define BUFFER_KIB_MAX (1 << 20)

enum {
	OPT_BUFFER = CLI_OPT_COMMAND,
	OPT_NO_STACKS,
};

/* clang-format off */
static const char help[] =
	"Usage: pmucnt profile [OPTION]... [--] COMMAND [ARGUMENT]...\n"
	"       pmucnt profile [OPTION]... -p PIDS | -a | -C CPUS\n"
	"Sample which code is running, for pmucnt report. Samples are taken on cycles,\n"
	"or on the clock where there is no PMU.\n"
	"\n"
	"  -p, --pid PIDS         these processes, and what they start from now on\n"
	"  -a, --all-cpus         everything, on all CPUs that are not isolated\n"
	CLI_SELECT_HELP
	"  -F, --frequency HZ     samples for each second that a CPU is busy (999)\n"
	"  -c, --period N         one sample for each N events instead\n"
	"      --no-stacks        do not sample callers\n"
	"      --buffer KIB       the kernel's buffer for each CPU and event (256)\n"
	"  -d, --duration TIME    stop after this long, such as 30s\n"
	"  -o, --output FILE      write to FILE, not to " PROFILE_DEFAULT_FILE "\n"
	"  -f, --force            overwrite the file\n"
	"  -q, --quiet            no summary, unless samples were lost\n"
	"  -h, --help             show this help\n"
	"\n"
	"With -p, -a or -C, a command only says how long to sample.\n";

static const struct option longs[] = {
	CLI_SELECT_LONGS,
	{ "pid", required_argument, NULL, 'p' },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "frequency", required_argument, NULL, 'F' },
	{ "period", required_argument, NULL, 'c' },
	{ "no-stacks", no_argument, NULL, OPT_NO_STACKS },
	{ "buffer", required_argument, NULL, OPT_BUFFER },
	{ "duration", required_argument, NULL, 'd' },
	{ "output", required_argument, NULL, 'o' },
	{ "force", no_argument, NULL, 'f' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "help", no_argument, NULL, 'h' },
	{}
};
/* clang-format on */

static void take_option(struct options *options, int option, const char *value)
{
	struct sampler_config *sampling = &options->sampling;

	switch (option) {
	case 'p':
		if (options->pid_list)
			cli_usage_error("give --pid once, with commas between the processes");
		options->pid_list = value;
		break;
	case 'a':
		options->all_cpus = true;
		break;
	case 'F':
		sampling->frequency = cli_parse_number("--frequency", value, 1, INT32_MAX);
		break;
	case 'c':
		sampling->period = cli_parse_number("--period", value, 1, INT64_MAX);
		break;
	case OPT_NO_STACKS:
		sampling->stacks = false;
		break;
	case OPT_BUFFER:
		sampling->buffer_size = cli_parse_number("--buffer", value, 4, BUFFER_KIB_MAX)
					<< 10;
		break;
	case 'd':
		options->duration_ns = cli_parse_duration("--duration", value);
		break;
	case 'o':
		options->output = value;
		break;
	case 'f':
		options->force = true;
		break;
	case 'q':
		options->quiet = true;
		break;
	case 'h':
		cli_help(help);
	default:
		cli_source_option(&options->select, option, value);
	}
}

/* The kernel lowers this limit by itself when its interrupts take too long. */
static uint64_t max_frequency(void)
{
	FILE *file = fopen("/proc/sys/kernel/perf_event_max_sample_rate", "re");
	uint64_t limit = 0;
	char text[32];

	if (file && fgets(text, sizeof(text), file))
		limit = strtoull(text, NULL, 10);
	if (file)
		fclose(file);
	return limit ?: UINT64_MAX;
}

static void settle_rate(struct sampler_config *sampling)
{
	const uint64_t limit = max_frequency();

	if (sampling->frequency && sampling->period)
		cli_usage_error("--frequency and --period cannot be combined");
	if (sampling->frequency > limit)
		cli_warn(
			"sampling at %llu Hz, the most that kernel.perf_event_max_sample_rate allows",
			(unsigned long long)limit);
	if (!sampling->frequency)
		sampling->frequency = DEFAULT_FREQUENCY;
	if (sampling->frequency > limit)
		sampling->frequency = limit;
}

void options_parse(struct options *options, int argc, char **argv)
{
	const struct pmucnt_event_list *events;
	int option;

	*options = (struct options){
		.sampling = { .stacks = true, .buffer_size = DEFAULT_BUFFER_KIB << 10 },
		.output = PROFILE_DEFAULT_FILE,
	};
	while ((option = cli_getopt(argc, argv, "+" CLI_SELECT_SHORTS "p:aF:c:d:o:fqh", longs)) !=
	       -1)
		take_option(options, option, optarg);
	if (optind < argc)
		options->command = argv + optind;

	if (options->pid_list && options->all_cpus)
		cli_usage_error("--pid and --all-cpus cannot be combined");
	if (!options->pid_list && options->select.cpu_list)
		options->all_cpus = true;
	if (!options->command && !options->pid_list && !options->all_cpus)
		cli_usage_error("nothing to sample: give a command, --pid, --all-cpus or --cpu");
	events = cli_source_events(&options->select);
	if (events && pmucnt_event_list_count(events) > SAMPLER_EVENTS_MAX)
		cli_usage_error("at most %d events can be sampled at once", SAMPLER_EVENTS_MAX);
	options->sampling.events = events;
	settle_rate(&options->sampling);
}
