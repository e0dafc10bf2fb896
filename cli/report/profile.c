// SPDX-License-Identifier: GPL-2.0-only
/*
 * Profiles are reported by a program of their own, so that only they pay for loading libdw. It has
 * options that we don't know, so the command line is only skimmed here.
 */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "profile/format/format.h"
#include "report.h"

#define PROGRAM "pmucnt-report-profile"

static CLI_NORETURN void run_profile_report(char **argv)
{
	char *const path = cli_sibling_path(PROGRAM);

	argv[0] = path;
	execv(path, argv);
	cli_die("cannot run %s: %s", path, strerror(errno));
}

static bool takes_next_word(const char *option)
{
	static const char *const flags[] = { "-h",	  "--help",	  "--info",   "--summary",
					     "--spread",  "--marks",	  "--lowest", "--highest",
					     "--inlines", "--no-inlines", "--" };

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (!strcmp(option, flags[i]))
			return false;
	return option[1] == '-' ? !strchr(option, '=') : !option[2];
}

static const char *first_file(int argc, char **argv)
{
	static const char long_form[] = "--input=";

	for (int i = 1; i < argc; i++) {
		const char *word = argv[i];

		if (word[0] != '-' || !word[1])
			return word;
		if (!strcmp(word, "-i") || !strcmp(word, "--input"))
			return i + 1 < argc ? argv[i + 1] : "";
		if (word[1] == 'i')
			return word + 2;
		if (!strncmp(word, long_form, strlen(long_form)))
			return word + strlen(long_form);
		i += takes_next_word(word);
	}
	return access(CLI_DEFAULT_RECORDING, F_OK) ? PROFILE_DEFAULT_FILE : CLI_DEFAULT_RECORDING;
}

void report_pass_on_profile(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		if (!strcmp(argv[i], "--help-profile"))
			run_profile_report((char *[]){ argv[0], (char[]){ "--help" }, NULL });
	if (cli_file_kind(first_file(argc, argv)) == PMUCNT_FILE_PROFILE)
		run_profile_report(argv);
}
