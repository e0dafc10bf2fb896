// SPDX-License-Identifier: GPL-2.0-only
/* Printing findings, and keeping the score. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "doctor.h"

#define TEXT_SIZE 1024
#define INDENT 18 /* past the verdict and the topic */

static const struct {
	const char *word;
	const char *color; /* parameters of an SGR sequence */
} verdicts[NR_VERDICTS] = {
	[VERDICT_OK] = { "ok", "32" },	     [VERDICT_NOTE] = { "note", "36" },
	[VERDICT_SKIP] = { "skip", "36" },   [VERDICT_WARN] = { "warn", "1;33" },
	[VERDICT_FAIL] = { "FAIL", "1;31" },
};

static unsigned int score[NR_VERDICTS];

static bool wants_color(void)
{
	const char *no_color = getenv("NO_COLOR");
	const char *term = getenv("TERM");

	return isatty(STDOUT_FILENO) && !(no_color && *no_color) && term && strcmp(term, "dumb");
}

/* It is escaped because findings quote firmware strings and the names of processes. */
static CLI_PRINTF(1, 0) void print_text(const char *format, va_list arguments)
{
	char text[TEXT_SIZE], *rest = text;

	vsnprintf(text, sizeof(text), format, arguments);
	while (rest) {
		pmucnt_text_print(stdout, PMUCNT_FORMAT_TABLE, strsep(&rest, "\n"));
		printf("\n%*s", rest ? INDENT : 0, "");
	}
	cli_flush(stdout, "standard output");
}

void finding(enum verdict verdict, const char *topic, const char *format, ...)
{
	va_list arguments;

	score[verdict]++;
	if (wants_color())
		printf("\033[%sm%-4s\033[0m", verdicts[verdict].color, verdicts[verdict].word);
	else
		printf("%-4s", verdicts[verdict].word);
	printf("  %-10s  ", topic);
	va_start(arguments, format);
	print_text(format, arguments);
	va_end(arguments);
}

void remedy(const char *format, ...)
{
	va_list arguments;

	printf("%*s", INDENT, "-> ");
	va_start(arguments, format);
	print_text(format, arguments);
	va_end(arguments);
}

int conclude(void)
{
	const unsigned int failures = score[VERDICT_FAIL];
	const unsigned int warnings = score[VERDICT_WARN];

	if (failures || warnings)
		printf("\n%u failure%s, %u warning%s.\n", failures, failures == 1 ? "" : "s",
		       warnings, warnings == 1 ? "" : "s");
	else
		puts("\nNo problem found.");
	cli_flush(stdout, "standard output");
	return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
