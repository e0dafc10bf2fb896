// SPDX-License-Identifier: GPL-2.0-only
/* The command line of pmucnt record. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "record.h"

#define DEFAULT_INTERVAL_NS (100 * CLI_NS_PER_MS)
#define MIN_ROTATE_BYTES 1024
#define MAX_ROTATE_BYTES (UINT64_C(1) << 50)

enum {
	OPT_COUNT = CLI_OPT_COMMAND,
	OPT_DURATION,
	OPT_FLUSH,
	OPT_KEEP,
	OPT_ROTATE,
	OPT_SHOW,
};

/* clang-format off */
static const char help[] =
	"Usage: pmucnt record [-o FILE] [OPTION]...\n"
	"Store the counts of every CPU until interrupted, for pmucnt report or top -i.\n"
	"\n"
	"  -o, --output FILE      where to write (" CLI_DEFAULT_RECORDING "); - is standard output\n"
	"  -f, --force            overwrite FILE if it exists\n"
	"  -I, --interval TIME    time between samples, from 1ms (100ms); a bare number is ms\n"
	"      --count N          stop after N intervals\n"
	"      --duration TIME    stop after this long, such as 30s or 2h\n"
	"      --rotate SIZE      at this size, such as 64M, rename FILE to FILE.1, FILE.2, ...\n"
	"      --keep N           with --rotate, keep only the last N files, FILE included\n"
	"      --flush TIME       the most that a crash may lose (1s)\n"
	"  -q, --quiet            show no progress and no closing line\n"
	CLI_SOURCE_HELP
	"      --show             also print as pmucnt show does; the next two imply this\n"
	CLI_PRINT_HELP
	"  -h, --help             show this help\n";
/* clang-format on */

static const struct option longs[] = {
	CLI_SOURCE_LONGS,
	CLI_PRINT_LONGS,
	{ "count", required_argument, NULL, OPT_COUNT },
	{ "duration", required_argument, NULL, OPT_DURATION },
	{ "flush", required_argument, NULL, OPT_FLUSH },
	{ "force", no_argument, NULL, 'f' },
	{ "help", no_argument, NULL, 'h' },
	{ "keep", required_argument, NULL, OPT_KEEP },
	{ "output", required_argument, NULL, 'o' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "rotate", required_argument, NULL, OPT_ROTATE },
	{ "show", no_argument, NULL, OPT_SHOW },
	{},
};

static const char *skip_space(const char *text)
{
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

/* Bytes, or powers of 1024 in the spellings 64k, 64 MB and 1.5GiB. */
static uint64_t parse_size(const char *option, const char *text)
{
	static const char units[] = "kmgt";
	const char *rest = skip_space(text);
	const size_t digits = strspn(rest, "0123456789.");
	const char *unit;
	char *end;
	double size = strtod(rest, &end);
	const bool decimal = digits && end == rest + digits;

	rest = skip_space(end);
	unit = *rest ? strchr(units, tolower((unsigned char)*rest)) : NULL;
	if (unit) {
		size *= (double)(UINT64_C(1024) << 10 * (unit - units));
		rest += strncasecmp(rest + 1, "ib", 2) ? 1 : 2;
	}
	if (tolower((unsigned char)*rest) == 'b')
		rest++;
	if (!decimal || *skip_space(rest))
		cli_usage_error("%s: '%s' is not a size such as 500K, 64M or 2G", option, text);
	if (size < MIN_ROTATE_BYTES || size > MAX_ROTATE_BYTES)
		cli_usage_error("%s: '%s' is not between 1K and 1024T", option, text);
	return (uint64_t)size;
}

static void take_option(struct record_options *options, int option, const char *value)
{
	switch (option) {
	case 'f':
		options->output.force = true;
		break;
	case 'h':
		cli_help(help);
	case 'o':
		options->output.path = value;
		break;
	case 'q':
		options->quiet = true;
		break;
	case OPT_COUNT:
		options->count = cli_parse_number("--count", value, 1, INT64_MAX);
		break;
	case OPT_DURATION:
		options->duration_ns = cli_parse_duration("--duration", value);
		break;
	case OPT_FLUSH:
		options->flush_ns = cli_parse_duration("--flush", value);
		break;
	case OPT_KEEP:
		options->output.keep = cli_parse_number("--keep", value, 1, UINT32_MAX);
		break;
	case OPT_ROTATE:
		options->output.rotate_bytes = parse_size("--rotate", value);
		break;
	case OPT_SHOW:
		options->show = true;
		break;
	default:
		if (!cli_source_option(&options->source, option, value))
			options->show |= cli_print_option(&options->print, option, value);
	}
}

void record_parse_options(struct record_options *options, int argc, char **argv)
{
	int option;

	*options = (struct record_options){
		.source.interval_ns = DEFAULT_INTERVAL_NS,
		.output.path = CLI_DEFAULT_RECORDING,
		.flush_ns = CLI_NS_PER_S,
	};
	while ((option = cli_getopt(argc, argv, CLI_SOURCE_SHORTS "fho:q", longs)) != -1)
		take_option(options, option, optarg);
	cli_no_arguments(argc, argv);

	if (!options->output.path[0])
		cli_usage_error("-o needs the name of a file");
	if (options->output.keep && !options->output.rotate_bytes)
		cli_usage_error("--keep needs --rotate SIZE");
	if (options->show && output_is_stdout(&options->output))
		cli_usage_error("the recording and the rows cannot both go to standard output");
}
