/* SPDX-License-Identifier: GPL-2.0-only */
/* What every command shares: messages, exit status, option errors, signals and output errors. */
#ifndef CLI_COMMON_CLI_H
#define CLI_COMMON_CLI_H

#include <getopt.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <pmucnt.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

#define CLI_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define CLI_NORETURN __attribute__((noreturn))

/* Besides EXIT_SUCCESS and EXIT_FAILURE. */
#define CLI_EXIT_USAGE 2

#define CLI_NS_PER_MS UINT64_C(1000000)
#define CLI_NS_PER_S UINT64_C(1000000000)

/* Call this first. @name, such as "pmucnt top", starts each message. */
void cli_init(const char *name);

/* One line on standard error, with control characters escaped. The format has no newline. */
void cli_warn(const char *format, ...) CLI_PRINTF(1, 2);
/* The same, then exit with EXIT_FAILURE. */
void cli_die(const char *format, ...) CLI_PRINTF(1, 2) CLI_NORETURN;
/* The same, then exit with CLI_EXIT_USAGE. */
void cli_usage_error(const char *format, ...) CLI_PRINTF(1, 2) CLI_NORETURN;
/* Die with pmucnt_last_error() if a library call's @result is negative, or else return it. */
int cli_check(int result);
/* Die if an allocation failed, or else return it. */
void *cli_check_alloc(void *memory);

/* As getopt_long(), but a bad option is a usage error. @shorts may start with '+', not ':'. */
int cli_getopt(int argc, char *const argv[], const char *shorts, const struct option *longs);
/* A usage error if arguments remain after the options. */
void cli_no_arguments(int argc, char *const argv[]);

/* Parse the value of @option, such as "--count". A bad one is a usage error. */
uint64_t cli_parse_number(const char *option, const char *text, uint64_t min, uint64_t max);
/* A length of time above 0, in nanoseconds. */
uint64_t cli_parse_duration(const char *option, const char *text);
/* The index of @text in @choices, which ends with NULL, ignoring case and outer white space. */
unsigned int cli_parse_choice(const char *option, const char *text, const char *const choices[]);
/* The one of @choices, which ends with NULL, that @text is probably a misspelling of; or NULL. */
const char *cli_suggest(const char *text, const char *const choices[]);

/* From now on SIGINT, SIGTERM and SIGHUP interrupt system calls and ask for a stop. */
void cli_catch_stop(void);
/* The signal that asked for a stop, or 0. */
int cli_stop_signal(void);
/*
 * Wait until @fd is readable (0), a stop is asked for or another handler runs (-EINTR), or
 * @timeout_ms passes (-EAGAIN; -1 is for ever). A stop just before the call is not missed.
 */
int cli_wait(int fd, int timeout_ms);

/* As open() for writing with O_CREAT and @flags, of a file that only its owner may read. */
int cli_open_private(const char *path, int flags);

/* Writing to @name failed with the positive @error: exit, quietly if the pipe was closed. */
void cli_write_failed(const char *name, int error) CLI_NORETURN;
/* Flush @stream, and call cli_write_failed() if that or any earlier write failed. */
void cli_flush(FILE *stream, const char *name);
/* Print --help's @text on standard output and exit. */
void cli_help(const char *text) CLI_NORETURN;

#endif /* CLI_COMMON_CLI_H */
