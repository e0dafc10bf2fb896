// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "array.h"
#include "command.h"

#define MAX_OPTIONS 64
/* What getopt_long() returns for the first option. It is above every letter. */
#define FIRST_LONG 0x100
/* The column at which the help for an option starts. */
#define HELP_COLUMN 25

static const struct cli_option help_option = { 'h', "help", .help = "show this help" };

/* The table, in the forms that getopt_long() and cli_suggest() take. */
struct parser {
	const struct cli_command *command;
	unsigned int count;
	const struct cli_option *options[MAX_OPTIONS];
	const char *names[MAX_OPTIONS + 1];
	struct option longs[MAX_OPTIONS + 1];
	char shorts[2 * MAX_OPTIONS + 3];
};

static void add_option(struct parser *parser, const struct cli_option *option)
{
	const unsigned int index = parser->count++;
	char *const end = strchr(parser->shorts, '\0');

	if (index == MAX_OPTIONS)
		cli_die("a command can have at most %d options", MAX_OPTIONS);
	parser->options[index] = option;
	parser->names[index] = option->name;
	parser->longs[index] = (struct option){ option->name, !!option->value, NULL,
						option->letter ?: FIRST_LONG + (int)index };
	end[0] = option->letter;
	end[1] = option->letter && option->value ? ':' : '\0';
}

static const struct cli_option *find_option(const struct parser *parser, int code)
{
	for (unsigned int i = 0; i < parser->count; i++) {
		if (parser->longs[i].val == code)
			return parser->options[i];
	}
	return NULL;
}

static void print_option(const struct cli_option *option)
{
	int column;

	if (!option->name) {
		printf("\n%s\n", option->help);
		return;
	}
	column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
	column += printf("--%s%s%s", option->name, option->value ? " " : "", option->value ?: "");
	if (column >= HELP_COLUMN) {
		putchar('\n');
		column = 0;
	}
	for (const char *line = option->help, *end; *line; line = end + !!*end, column = 0) {
		end = strchrnul(line, '\n');
		printf("%*s%.*s\n", HELP_COLUMN - column, "", (int)(end - line), line);
	}
}

static void CLI_NORETURN print_help(const struct cli_command *command,
				    const struct cli_option *options)
{
	printf(options->help && !options->name ? "%s" : "%s\n", command->usage);
	for (; options->name || options->help; options++) {
		if (options->help)
			print_option(options);
	}
	print_option(&help_option);
	if (command->epilogue)
		putchar('\n');
	cli_help(command->epilogue ?: "");
}

static void CLI_NORETURN unknown_long(const struct parser *parser, const char *argument)
{
	const char *matches[2] = {}, *guess;
	char name[64];

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(argument + 2, "="), argument + 2);
	if (parser->command->unknown)
		parser->command->unknown(0, name);
	for (unsigned int i = 0; i < parser->count; i++) {
		if (strncmp(parser->names[i], name, strlen(name)) == 0)
			matches[!!matches[0]] = parser->names[i];
	}
	if (matches[1])
		cli_usage_error("option '--%s' is ambiguous: --%s or --%s?", name, matches[0],
				matches[1]);
	guess = cli_suggest(name, parser->names);
	if (guess)
		cli_usage_error("unknown option '--%s'; did you mean '--%s'?", name, guess);
	cli_usage_error("unknown option '--%s'; see --help", name);
}

/* @code is what getopt_long() returned, and @argument the long option that it refused, or NULL. */
static void CLI_NORETURN explain(const struct parser *parser, int code, const char *argument)
{
	if (code == ':' && argument)
		cli_usage_error("option '%s' needs a value", argument);
	if (code == ':')
		cli_usage_error("option '-%c' needs a value", optopt);
	if (argument && find_option(parser, optopt))
		cli_usage_error("option '--%s' takes no value", find_option(parser, optopt)->name);
	if (argument)
		unknown_long(parser, argument);
	if (parser->command->unknown)
		parser->command->unknown((char)optopt, "");
	cli_usage_error("unknown option '-%c'; see --help", optopt);
}

void cli_words_add(struct cli_words *list, const char *word)
{
	*array_push(list->words, list->count) = word;
}

static void take_option(const struct cli_option *option, const char *value)
{
	char label[64] = "--";

	pmucnt_text_copy(label + 2, sizeof(label) - 2, option->name);
	if (option->flag)
		*option->flag = true;
	if (option->text)
		*option->text = value;
	if (option->words)
		cli_words_add(option->words, value);
	if (option->duration)
		*option->duration = cli_parse_duration(label, value);
	if (option->duration && !option->text)
		cli_hint_long_time(label, value);
	if (option->number)
		*option->number = cli_parse_number(label, value, option->min,
						   option->max ?: INT64_MAX);
	if (option->choice)
		*option->choice = option->choices ?
					  cli_parse_choice(label, value, option->choices) :
					  option->constant;
	if (option->take)
		option->take(option->data, value);
}

void cli_no_operands(char *const *operands)
{
	if (*operands)
		cli_usage_error("unexpected argument '%s'; see --help", *operands);
}

/* Whether the option, which getopt_long() has given a value or refused, stands by itself. */
static bool take_bare(const struct parser *parser, int code, char **argv)
{
	const struct cli_option *const option = find_option(parser, code == ':' ? optopt : code);

	if (!option || !option->bare)
		return false;
	if (code != ':') {
		if (optarg != argv[optind - 1] || optarg[0] != '-' || !optarg[1] ||
		    !access(optarg, F_OK))
			return false;
		optind--;
	}
	*option->bare = true;
	return true;
}

char **cli_parse(const struct cli_command *command, const struct cli_option *options, int argc,
		 char **argv)
{
	struct parser parser = { .command = command };
	int code;

	strcpy(parser.shorts, command->operands == CLI_RUNS_COMMAND ? "+:" : ":");
	for (const struct cli_option *option = options; option->name || option->help; option++) {
		if (option->name)
			add_option(&parser, option);
	}
	add_option(&parser, &help_option);

	for (int before = optind;
	     (code = getopt_long(argc, argv, parser.shorts, parser.longs, NULL)) != -1;
	     before = optind) {
		const struct cli_option *const option = find_option(&parser, code);
		/* In the middle of a cluster such as -xy, optind has not yet moved on. */
		const bool is_long = optind > before && strncmp(argv[optind - 1], "--", 2) == 0;

		if (take_bare(&parser, code, argv))
			continue;
		if (!option)
			explain(&parser, code, is_long ? argv[optind - 1] : NULL);
		if (option == &help_option)
			print_help(command, options);
		take_option(option, optarg);
	}
	if (command->operands == CLI_NO_OPERANDS)
		cli_no_operands(argv + optind);
	return argv + optind;
}
