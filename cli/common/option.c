// SPDX-License-Identifier: GPL-2.0-only
/* Options and their values. Each mistake gets one line. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli.h"

/* Longer words get no suggestion. */
#define MAX_WORD 32
#define MAX_OPTIONS 128

static unsigned int smaller(unsigned int a, unsigned int b)
{
	return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The number of letters to add, drop, change or swap. Both are shorter than MAX_WORD. */
static unsigned int distance(const char *a, const char *b)
{
	const size_t rows = strlen(a), columns = strlen(b);
	unsigned char cost[MAX_WORD][MAX_WORD] = {};

	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			unsigned int best = i + j;

			if (i && j) {
				best = smaller(cost[i - 1][j], cost[i][j - 1]) + 1;
				best = smaller(best, cost[i - 1][j - 1] +
							     !same_letter(a[i - 1], b[j - 1]));
			}
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				best = smaller(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

const char *cli_suggest(const char *text, const char *const choices[])
{
	const size_t length = strlen(text);
	unsigned int limit = length <= 4 ? 1 : 2;
	const char *best = NULL;

	for (; length < MAX_WORD && *choices; choices++) {
		unsigned int found;

		if (strlen(*choices) >= MAX_WORD)
			continue;
		found = distance(text, *choices);
		if (length >= 3 && found > 1 && strncasecmp(text, *choices, length) == 0)
			found = 1;
		if (found < limit || (found == limit && !best)) {
			limit = found;
			best = *choices;
		}
	}
	return best;
}

static const char *long_name(const struct option *longs, int value)
{
	for (; longs && longs->name; longs++) {
		if (longs->val == value)
			return longs->name;
	}
	return NULL;
}

static void CLI_NORETURN unknown_long(const char *argument, const struct option *longs)
{
	const char *names[MAX_OPTIONS + 1] = {}, *matches[2] = {}, *guess;
	char name[2 * MAX_WORD];

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(argument + 2, "="), argument + 2);
	for (size_t i = 0; i < MAX_OPTIONS && longs && longs[i].name; i++) {
		names[i] = longs[i].name;
		if (strncmp(names[i], name, strlen(name)) == 0)
			matches[!!matches[0]] = names[i];
	}
	if (matches[1])
		cli_usage_error("option '--%s' is ambiguous: --%s or --%s?", name, matches[0],
				matches[1]);
	guess = cli_suggest(name, names);
	if (guess)
		cli_usage_error("unknown option '--%s'; did you mean '--%s'?", name, guess);
	cli_usage_error("unknown option '--%s'; see --help", name);
}

int cli_getopt(int argc, char *const argv[], const char *shorts, const struct option *longs)
{
	const bool in_order = shorts[0] == '+';
	const int before = optind;
	char spec[2 * MAX_OPTIONS];
	const char *argument;
	bool is_long;
	int option;

	snprintf(spec, sizeof(spec), "%s:%s", in_order ? "+" : "", shorts + in_order);
	option = getopt_long(argc, argv, spec, longs, NULL);
	if (option != '?' && option != ':')
		return option;

	/* In the middle of a cluster such as -xy, optind has not yet moved on. */
	argument = argv[optind - 1];
	is_long = optind > before && strncmp(argument, "--", 2) == 0;
	if (option == ':' && is_long)
		cli_usage_error("option '%s' needs a value", argument);
	if (option == ':')
		cli_usage_error("option '-%c' needs a value", optopt);
	if (!is_long)
		cli_usage_error("unknown option '-%c'; see --help", optopt);
	if (optopt && long_name(longs, optopt))
		cli_usage_error("option '--%s' takes no value", long_name(longs, optopt));
	unknown_long(argument, longs);
}

void cli_no_arguments(int argc, char *const argv[])
{
	if (optind < argc)
		cli_usage_error("unexpected argument '%s'; see --help", argv[optind]);
}

/* Step @text over white space, and give its length without that at the end. */
static size_t trim(const char **text)
{
	size_t length;

	while (isspace((unsigned char)**text))
		(*text)++;
	for (length = strlen(*text); length && isspace((unsigned char)(*text)[length - 1]);)
		length--;
	return length;
}

uint64_t cli_parse_number(const char *option, const char *text, uint64_t min, uint64_t max)
{
	const size_t length = trim(&text);
	uint64_t value;

	if (!length || strspn(text, "0123456789") != length)
		cli_usage_error("%s: '%.40s' is not a whole number from %" PRIu64 " up", option,
				text, min);
	errno = 0;
	value = strtoull(text, NULL, 10);
	if (errno || value > max)
		cli_usage_error("%s: '%.40s' is above the limit of %" PRIu64, option, text, max);
	if (value < min)
		cli_usage_error("%s must be at least %" PRIu64, option, min);
	return value;
}

uint64_t cli_parse_duration(const char *option, const char *text)
{
	uint64_t ns;

	if (pmucnt_interval_parse(text, &ns))
		cli_usage_error("%s: %s", option, pmucnt_last_error());
	if (!ns)
		cli_usage_error("%s must be above 0", option);
	return ns;
}

unsigned int cli_parse_choice(const char *option, const char *text, const char *const choices[])
{
	const size_t length = trim(&text);
	char list[256] = "";

	for (unsigned int i = 0; choices[i]; i++) {
		const size_t used = strlen(list);
		const char *const separator = choices[i + 1] ? ", " : " or ";

		if (strlen(choices[i]) == length && strncasecmp(text, choices[i], length) == 0)
			return i;
		snprintf(list + used, sizeof(list) - used, "%s%s", i ? separator : "", choices[i]);
	}
	cli_usage_error("%s: '%.40s' is not one of %s", option, text, list);
}
