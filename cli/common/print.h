/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say how to print, and the printer of rows. Failures explain and exit. */
#ifndef CLI_COMMON_PRINT_H
#define CLI_COMMON_PRINT_H

#include "source.h"

/* clang-format off */
#define CLI_PER_LONG { "per", required_argument, NULL, CLI_OPT_PER }
#define CLI_PER_HELP \
	"      --per GROUP        a row for each cpu (the default), core, llc, die, socket,\n" \
	"                         node, type, set or machine\n"
#define CLI_FORMAT_LONG { "format", required_argument, NULL, CLI_OPT_FORMAT }
#define CLI_FORMAT_HELP "      --format FORMAT    table (the default), csv or json\n"

#define CLI_PRINT_LONGS CLI_PER_LONG, CLI_FORMAT_LONG
#define CLI_PRINT_HELP CLI_PER_HELP CLI_FORMAT_HELP
/* clang-format on */

/* All zero is a table with a row for each CPU. */
struct cli_print {
	enum pmucnt_level level;
	enum pmucnt_format format;
};

/* Take @option, as cli_getopt() returned it, if it is one of the above. */
bool cli_print_option(struct cli_print *print, int option, const char *value);

/* Rows for the open @cli->source, grouped by @level. */
struct pmucnt_rows *cli_rows_new(struct cli_source *cli, enum pmucnt_level level);

/* Writes the rows of one source to standard output. */
struct cli_printer;

struct cli_printer *cli_printer_new(const struct cli_print *print,
				    const struct pmucnt_source *source);
/* Print one interval. For people it has a heading, which @title may start, and a total. */
void cli_printer_rows(struct cli_printer *printer, const struct pmucnt_rows *rows,
		      const char *title);
/* Write out what is buffered, as a live command does after each interval. */
void cli_printer_flush(struct cli_printer *printer);
/* Flush and free. */
void cli_printer_close(struct cli_printer *printer);

#endif /* CLI_COMMON_PRINT_H */
