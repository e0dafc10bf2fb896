// SPDX-License-Identifier: GPL-2.0-only
/* The options of perf stat: those that we take, and those that we refuse by name. */
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "stat.h"

#define MAX_REPEAT 100000
#define MAX_INTERVAL_NS (CLI_NS_PER_S * 24 * 60 * 60)

enum {
	OPT_INTERVAL_COUNT = CLI_OPT_COMMAND,
	OPT_SUMMARY,
	OPT_NO_CSV_SUMMARY,
	OPT_TIMEOUT,
	OPT_PER_CORE,
	OPT_PER_DIE,
	OPT_PER_SOCKET,
	OPT_PER_NODE,
	OPT_APPEND,
	OPT_LOG_FD,
	OPT_ALL_USER,
	OPT_ALL_KERNEL,
	OPT_WARMUP,
	OPT_STRICT,
	OPT_SCALE,
	OPT_NO_SCALE,
	OPT_NO_BIG_NUM,
	OPT_NO_MERGE,
};

/* clang-format off */
static const char help[] =
	"Usage: pmucnt stat [OPTION]... [--] [COMMAND [ARGUMENT]...]\n"
	"Count events as perf stat does: for COMMAND and its children, or for CPUs or\n"
	"processes while COMMAND runs or until Ctrl-C. Counts go to standard error.\n"
	"\n"
	"What to count:\n"
	"  -a, --all-cpus         every CPU; the default without a command\n"
	CLI_SELECT_HELP
	"  -p, --pid PIDS         these running processes\n"
	"  -i, --no-inherit       not the children and threads that they start\n"
	"      --all-user         every event in user mode only\n"
	"      --all-kernel       every event in kernel mode only\n"
	CLI_LIVE_HELP
	"\n"
	"When:\n"
	"  -I, --interval-print TIME\n"
	"                         print every TIME, such as 100 (ms) or 0.5s\n"
	"      --interval-count N stop after N intervals\n"
	"      --summary          print the totals after the intervals\n"
	"      --timeout TIME     stop after TIME, and terminate the command\n"
	"  -r, --repeat N         run N times and give statistics; 0 is for ever\n"
	"      --warmup N         first run N times without reporting\n"
	"      --strict           fail if anything was not fully counted\n"
	"\n"
	"Output:\n"
	"  -A, --no-aggr          a line for each CPU\n"
	"      --per-core, --per-die, --per-socket, --per-node\n"
	"                         a line for each of those\n"
	"  -x, --field-separator SEP\n"
	"                         perf's CSV\n"
	"  -j, --json-output      perf's JSON\n"
	"      --format FORMAT    csv or json, with a row for every run\n"
	"  -o, --output FILE      write to FILE\n"
	"      --append           add to the file rather than replace it\n"
	"      --log-fd N         write to descriptor N\n"
	"      --scale            extrapolate what was counted for only part of the time\n"
	"      --no-big-num       no thousands separators\n"
	"      --no-csv-summary   no \"summary\" field in the totals of -x\n"
	"  -h, --help             show this help\n";
/* clang-format on */

static const struct option longs[] = {
	CLI_SOURCE_LONGS,
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "pid", required_argument, NULL, 'p' },
	{ "no-inherit", no_argument, NULL, 'i' },
	{ "all-user", no_argument, NULL, OPT_ALL_USER },
	{ "all-kernel", no_argument, NULL, OPT_ALL_KERNEL },
	{ "interval-print", required_argument, NULL, 'I' },
	{ "interval-count", required_argument, NULL, OPT_INTERVAL_COUNT },
	{ "summary", no_argument, NULL, OPT_SUMMARY },
	{ "timeout", required_argument, NULL, OPT_TIMEOUT },
	{ "repeat", required_argument, NULL, 'r' },
	{ "warmup", required_argument, NULL, OPT_WARMUP },
	{ "strict", no_argument, NULL, OPT_STRICT },
	{ "no-aggr", no_argument, NULL, 'A' },
	{ "per-core", no_argument, NULL, OPT_PER_CORE },
	{ "per-die", no_argument, NULL, OPT_PER_DIE },
	{ "per-socket", no_argument, NULL, OPT_PER_SOCKET },
	{ "per-node", no_argument, NULL, OPT_PER_NODE },
	{ "field-separator", required_argument, NULL, 'x' },
	{ "json-output", no_argument, NULL, 'j' },
	{ "format", required_argument, NULL, CLI_OPT_FORMAT },
	{ "output", required_argument, NULL, 'o' },
	{ "append", no_argument, NULL, OPT_APPEND },
	{ "log-fd", required_argument, NULL, OPT_LOG_FD },
	{ "scale", no_argument, NULL, OPT_SCALE },
	{ "no-scale", no_argument, NULL, OPT_NO_SCALE },
	{ "big-num", no_argument, NULL, 'B' },
	{ "no-big-num", no_argument, NULL, OPT_NO_BIG_NUM },
	{ "no-csv-summary", no_argument, NULL, OPT_NO_CSV_SUMMARY },
	{ "no-merge", no_argument, NULL, OPT_NO_MERGE },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

#define LACKED_SHORTS "bDdGgMnSTtv"

static const char lacked_shorts[] = LACKED_SHORTS;

/* The long forms of LACKED_SHORTS come first, in its order. */
static const char lacked[][20] = {
	"bpf-prog",
	"delay",
	"detailed",
	"cgroup",
	"group",
	"metrics",
	"null",
	"sync",
	"transaction",
	"tid",
	"verbose",
	"bpf-attr-map",
	"bpf-counters",
	"control",
	"cputype",
	"filter",
	"for-each-cgroup",
	"hybrid-merge",
	"interval-clear",
	"iostat",
	"metric-no-group",
	"metric-no-merge",
	"metric-only",
	"per-cache",
	"per-cluster",
	"per-thread",
	"percore-show-thread",
	"pfm-events",
	"post",
	"pre",
	"quiet",
	"smi-cost",
	"table",
	"td-level",
	"topdown",
};

/* Look at the argument that getopt is about to, so that perf's flags are not called unknown. */
static void refuse_lacked_long(const char *argument)
{
	size_t len;

	if (!argument || strncmp(argument, "--", 2) != 0)
		return;
	argument += 2;
	len = strcspn(argument, "=");
	for (size_t i = 0; i < ARRAY_SIZE(lacked); i++) {
		if (strlen(lacked[i]) == len && !strncmp(argument, lacked[i], len))
			cli_usage_error("perf's option --%s is not supported", lacked[i]);
	}
}

static void set_modes(struct stat_options *options, unsigned int modes)
{
	if (options->modes && options->modes != modes)
		cli_usage_error("--all-user and --all-kernel exclude each other");
	options->modes = modes;
}

static bool take_counting_option(struct stat_options *options, int option)
{
	switch (option) {
	case 'a':
		options->all_cpus = true;
		break;
	case 'p':
		options->pid_list = optarg;
		break;
	case 'i':
		options->no_inherit = true;
		break;
	case OPT_ALL_USER:
	case OPT_ALL_KERNEL:
		set_modes(options,
			  option == OPT_ALL_USER ? PMUCNT_EVENT_USER : PMUCNT_EVENT_KERNEL);
		break;
	case OPT_INTERVAL_COUNT:
		options->interval_count = cli_parse_number("--interval-count", optarg, 0,
							   INT64_MAX);
		break;
	case OPT_TIMEOUT:
		options->timeout_ns = cli_parse_duration("--timeout", optarg);
		break;
	case 'r':
		options->repeat = cli_parse_number("--repeat", optarg, 0, MAX_REPEAT);
		break;
	case OPT_WARMUP:
		options->warmup = cli_parse_number("--warmup", optarg, 0, MAX_REPEAT);
		break;
	case OPT_STRICT:
		options->strict = true;
		break;
	case OPT_SCALE:
	case OPT_NO_SCALE:
		options->scale = option == OPT_SCALE;
		break;
	default:
		return cli_source_option(&options->cli, option, optarg);
	}
	return true;
}

static bool take_output_option(struct stat_options *options, int option)
{
	static const char *const formats[] = { "table", "csv", "json", NULL };

	switch (option) {
	case 'A':
		options->aggregation = STAT_PER_CPU;
		break;
	case OPT_PER_CORE ... OPT_PER_NODE:
		options->aggregation = STAT_PER_CORE + (option - OPT_PER_CORE);
		break;
	case OPT_SUMMARY:
		options->summary = true;
		break;
	case OPT_NO_CSV_SUMMARY:
		options->no_csv_summary = true;
		break;
	case 'x':
		options->separator = strcmp(optarg, "\\t") != 0 ? optarg : "\t";
		break;
	case 'j':
		options->json = true;
		break;
	case CLI_OPT_FORMAT:
		options->format = cli_parse_choice("--format", optarg, formats);
		break;
	case 'o':
		options->output = strcmp(optarg, "-") != 0 ? optarg : NULL;
		break;
	case OPT_APPEND:
		options->append = true;
		break;
	case OPT_LOG_FD:
		options->log_fd = (int)cli_parse_number("--log-fd", optarg, 0, INT_MAX);
		break;
	case 'B':
	case OPT_NO_BIG_NUM:
		options->no_big_num = option == OPT_NO_BIG_NUM;
		break;
	case OPT_NO_MERGE:
		/* Every event that is named has its own lines already. */
		break;
	default:
		return false;
	}
	return true;
}

bool stat_counts_cpus(const struct stat_options *options)
{
	return options->all_cpus || options->cli.cpu_list;
}

static void check_target(const struct stat_options *options)
{
	const struct cli_source *cli = &options->cli;

	if (stat_counts_cpus(options)) {
		if (options->pid_list)
			cli_usage_error("--pid cannot be combined with -a or -C");
		return;
	}
	if (options->aggregation != STAT_GLOBAL)
		cli_usage_error("-A and --per-core, -die, -socket and -node need -a or -C");
	if (cli->no_wake || (cli->kind != PMUCNT_SOURCE_AUTO && cli->kind != PMUCNT_SOURCE_PERF))
		cli_usage_error(
			"the module counts CPUs, not tasks: --source and --no-wake need -a or -C");
}

static void check_times(const struct stat_options *options)
{
	const uint64_t interval_ns = options->cli.interval_ns;

	if (interval_ns && (interval_ns < CLI_NS_PER_MS || interval_ns > MAX_INTERVAL_NS))
		cli_usage_error("-I must be from 1ms to 24h");
	if (options->interval_count && !interval_ns)
		cli_usage_error("--interval-count needs -I");
	if ((options->repeat != 1 || options->warmup) && !options->command &&
	    !options->timeout_ns && !options->interval_count)
		cli_usage_error(
			"--repeat and --warmup need a command, --timeout or --interval-count");
}

static void check_output(struct stat_options *options)
{
	const int formats = !!options->separator + options->json +
			    (options->format != PMUCNT_FORMAT_TABLE);

	if (formats > 1)
		cli_usage_error("choose one of -x, -j and --format");
	if (options->output && options->log_fd)
		cli_usage_error("--output cannot be combined with --log-fd");
	if (options->log_fd) {
		const int flags = fcntl(options->log_fd, F_GETFL);

		if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
			cli_usage_error("--log-fd: descriptor %d is not open for writing",
					options->log_fd);
	}
	/* Scripts read standard error as data, which a remark about the module would spoil. */
	options->cli.quiet = formats && !options->output &&
			     (!options->log_fd || options->log_fd == STDERR_FILENO);
}

void stat_parse_options(struct stat_options *options, int argc, char **argv)
{
	options->repeat = 1;
	for (;;) {
		int option;

		refuse_lacked_long(argv[optind ? optind : 1]);
		option = cli_getopt(argc, argv, "+aAp:ir:x:jo:Bh" CLI_SOURCE_SHORTS LACKED_SHORTS,
				    longs);
		if (option == -1)
			break;
		if (option == 'h')
			cli_help(help);
		if (!take_counting_option(options, option) && !take_output_option(options, option))
			cli_usage_error("perf's option -%c (--%s) is not supported", option,
					lacked[strchr(lacked_shorts, option) - lacked_shorts]);
	}
	if (optind < argc)
		options->command = argv + optind;
	else if (!options->pid_list)
		options->all_cpus = true;
	if (options->command && strcmp(argv[optind - 1], "--") != 0 &&
	    (!strcmp(argv[optind], "record") || !strcmp(argv[optind], "report")))
		cli_usage_error("perf's 'stat %s' is not supported; see 'pmucnt %s'", argv[optind],
				argv[optind]);
	check_target(options);
	check_times(options);
	check_output(options);
}
