/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say what to read, and opening it. Every failure here explains and exits. */
#ifndef CLI_COMMON_SOURCE_H
#define CLI_COMMON_SOURCE_H

#include "cli.h"

/* Values of shared long options. A command numbers its own from CLI_OPT_COMMAND. */
enum {
	CLI_OPT_SOURCE = 0x100,
	CLI_OPT_SET,
	CLI_OPT_CONFIG,
	CLI_OPT_NO_WAKE,
	CLI_OPT_PER,
	CLI_OPT_FORMAT,
	CLI_OPT_COMMAND = 0x200,
};

/* clang-format off */
#define CLI_SELECT_SHORTS "C:e:"
#define CLI_SELECT_LONGS \
	{ "cpu", required_argument, NULL, 'C' }, \
	{ "event", required_argument, NULL, 'e' }, \
	{ "set", required_argument, NULL, CLI_OPT_SET }, \
	{ "config", required_argument, NULL, CLI_OPT_CONFIG }
#define CLI_SELECT_HELP \
	"  -C, --cpu CPUS         only these CPUs or named sets, such as 0-3,8 or 0-15:2\n" \
	"  -e, --event EVENTS     these events, such as cycles,instructions,branches\n" \
	"      --set NAME=CPUS    name a set of CPUs; may be repeated\n" \
	"      --config FILE      read named sets from FILE, not from the usual places\n"

#define CLI_LIVE_LONGS \
	{ "source", required_argument, NULL, CLI_OPT_SOURCE }, \
	{ "no-wake", no_argument, NULL, CLI_OPT_NO_WAKE }
#define CLI_LIVE_HELP \
	"      --source SOURCE    auto (the default), device, netlink or perf\n" \
	"      --no-wake          leave idle CPUs asleep; needs the module and CAP_PERFMON\n"

/* All of the above, and -I, whose help is the command's own. */
#define CLI_SOURCE_SHORTS CLI_SELECT_SHORTS "I:"
#define CLI_SOURCE_LONGS \
	CLI_SELECT_LONGS, CLI_LIVE_LONGS, { "interval", required_argument, NULL, 'I' }
#define CLI_SOURCE_HELP CLI_SELECT_HELP CLI_LIVE_HELP
/* clang-format on */

/* Start with all zero, or with the command's own defaults. */
struct cli_source {
	/* Set by cli_source_option(). Repeats of -C and -e are joined by commas. */
	enum pmucnt_source_kind kind;
	bool no_wake;
	uint64_t interval_ns;
	char *cpu_list;
	char *event_list;
	const char *config;
	const char **definitions;
	unsigned int nr_definitions;
	bool sets_read;

	/* Set by the command: don't say that the module is not in use. */
	bool quiet;

	/* NULL until made below, unless the command puts its own here. All are freed on close. */
	struct pmucnt_sets *sets;
	struct pmucnt_cpuset *cpus;
	struct pmucnt_event_list *events;
	struct pmucnt_source *source;
};

/* Take @option, as cli_getopt() returned it, if it is one of the above. */
bool cli_source_option(struct cli_source *cli, int option, const char *value);

/* The named sets: any already in ->sets, then the configuration's, then --set's. Read once. */
const struct pmucnt_sets *cli_source_sets(struct cli_source *cli);
/* The CPUs of -C, or NULL for all. */
const struct pmucnt_cpuset *cli_source_cpus(struct cli_source *cli);
/* The events of -e, or NULL for the defaults. */
const struct pmucnt_event_list *cli_source_events(struct cli_source *cli);

/* Open ->source, and say if that is without the module. */
struct pmucnt_source *cli_source_open(struct cli_source *cli);
/* As cli_source_open(), but return a negative errno if the source itself does not open. */
int cli_source_try_open(struct cli_source *cli);

/*
 * Subscribe to ->source at ->interval_ns, waking for each @batch samples. The first sample, which is
 * the baseline, comes within a second: deadlines are the shared ones unless the interval is longer.
 */
struct pmucnt_subscription *cli_source_subscribe(struct cli_source *cli, unsigned int batch);
/* Wait for the next sample. False when a stop is asked for, or at the end of a recording. */
bool cli_next_sample(struct pmucnt_subscription *subscription, struct pmucnt_snapshot *snapshot);

/* Why something in @state was not counted, and what to do about it; one line. */
const char *cli_state_advice(enum pmucnt_state state);

void cli_source_close(struct cli_source *cli);

#endif /* CLI_COMMON_SOURCE_H */
