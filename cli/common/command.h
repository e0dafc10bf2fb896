/* SPDX-License-Identifier: GPL-2.0-only */
/* A command line, parsed by a table of options from which --help is made too. */
#ifndef CLI_COMMON_COMMAND_H
#define CLI_COMMON_COMMAND_H

#include "cli.h"

/* The values of an option that may be repeated. Its owner frees @words. */
struct cli_words {
	const char **words;
	unsigned int count;
};

void cli_words_add(struct cli_words *list, const char *word);

/**
 * struct cli_option - an option: how it is written, what it means, and where its value goes
 * @letter: its short form, or 0
 * @name: its long form. Without one, the entry is a heading in the help.
 * @value: what the help calls its value, such as "FILE"; NULL if it takes none
 * @help: its lines in the help, or NULL to leave it out
 * @bare: set if it is given with no value after it, which is then allowed
 * @flag: set if the option is given
 * @text: receives the value as it is
 * @words: has it appended
 * @duration: receives it as a length of time above 0, in nanoseconds. An unlikely bare number gets a
 *	hint, unless the command takes the @text too and judges for itself.
 * @number: receives it as a whole number
 * @min: the least @number
 * @max: the greatest, or 0 for INT64_MAX
 * @choice: receives the value's index in @choices, or without those @constant
 * @choices: the words that the value may be, ending with NULL
 * @constant: see @choice
 * @take: called with @data and the value
 * @data: see @take
 */
struct cli_option {
	char letter;
	const char *name;
	const char *value;
	const char *help;

	bool *bare;
	bool *flag;
	const char **text;
	struct cli_words *words;
	uint64_t *duration;
	uint64_t *number;
	uint64_t min;
	uint64_t max;
	unsigned int *choice;
	const char *const *choices;
	unsigned int constant;
	void (*take)(void *data, const char *value);
	void *data;
};

enum cli_operands {
	CLI_NO_OPERANDS,
	CLI_OPERANDS, /* anywhere among the options */
	CLI_RUNS_COMMAND, /* the first operand ends the options */
};

/**
 * struct cli_command - a command line
 * @usage: the help above the options
 * @epilogue: the help below them, or NULL
 * @operands: whether anything but options may be given
 * @unknown: NULL, or called before the usual complaint with an unknown option's letter or name
 */
struct cli_command {
	const char *usage;
	const char *epilogue;
	enum cli_operands operands;
	void (*unknown)(char letter, const char *name);
};

/*
 * Take the options, and -h and --help. @options ends with an empty entry. Returns the operands, which
 * end with NULL. A mistake is a usage error.
 */
char **cli_parse(const struct cli_command *command, const struct cli_option *options, int argc,
		 char **argv);
/* A usage error unless the list of @operands is at its end. */
void cli_no_operands(char *const *operands);

#endif /* CLI_COMMON_COMMAND_H */
