/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say what to read, and opening it. Every failure here explains and exits. */
#ifndef CLI_COMMON_SOURCE_H
#define CLI_COMMON_SOURCE_H

#include "command.h"

/* Entries for a table of options. @cli points to a struct cli_source. */
/* clang-format off */
#define CLI_CPU_OPTION(cli) \
	{ 'C', "cpu", "CPUS", "only these CPUs or named sets, such as 0-3,8 or 0-15:2", \
	  .take = cli_take_cpus, .data = (cli) }
#define CLI_SET_OPTIONS(cli) \
	{ 0, "set", "NAME=CPUS", "name a set of CPUs; may be repeated", \
	  .words = &(cli)->definitions }, \
	{ 0, "config", "FILE", "read sets and metrics from FILE, not from the usual places", \
	  .text = &(cli)->config }
#define CLI_SELECT_OPTIONS(cli) \
	CLI_CPU_OPTION(cli), \
	{ 'e', "event", "EVENTS", "these events, such as cycles,instructions,branches", \
	  .take = cli_take_events, .data = (cli) }, \
	CLI_SET_OPTIONS(cli)
#define CLI_METRIC_OPTION(cli) \
	{ 'M', "metrics", "METRICS", "these too, such as branch_miss_pct,mpki or topdown", \
	  .take = cli_take_metrics, .data = (cli) }
#define CLI_CGROUP_OPTION(cli) \
	{ 'G', "cgroup", "PATHS", "only these cgroups and those below; implies --per cgroup", \
	  .take = cli_take_cgroups, .data = (cli) }
#define CLI_SOURCE_OPTION(cli) \
	{ 0, "source", "SOURCE", "auto (the default), device, netlink or perf", \
	  .choice = &(cli)->kind, .choices = cli_source_kinds }
#define CLI_LIVE_OPTIONS(cli) \
	CLI_SOURCE_OPTION(cli), \
	{ 0, "no-wake", NULL, "leave idle CPUs asleep; needs the module and CAP_PERFMON", \
	  .flag = &(cli)->no_wake }
#define CLI_INTERVAL_OPTION(cli, help) \
	{ 'I', "interval", "TIME", help, .take = cli_take_interval, .data = (cli) }
/* clang-format on */

extern const char *const cli_source_kinds[];
void cli_take_cpus(void *cli, const char *value);
void cli_take_events(void *cli, const char *value);
void cli_take_metrics(void *cli, const char *value);
void cli_take_cgroups(void *cli, const char *value);
void cli_take_interval(void *cli, const char *value);

/* A bare interval below this is too short for people to follow, and was meant as seconds. */
#define CLI_READABLE_MS 10

/* Start with all zero, or with the command's own defaults. */
struct cli_source {
	/* Set by the options. Repeats of -C, -e and -M are joined by commas. */
	enum pmucnt_source_kind kind;
	bool no_wake;
	uint64_t interval_ns;
	const char *interval_text;
	char *cpu_list;
	char *event_list;
	char *metric_list;
	const char *config;
	struct cli_words definitions;
	bool sets_read;
	/* The clean paths of -G and a NULL, or NULL. */
	char **cgroups;

	/* Set by the command: don't say that the module is not in use. */
	bool quiet;
	/* That it has no use for busy time. */
	bool without_busy;
	/* And which of PMUCNT_SOURCE_CGROUPS and PMUCNT_SOURCE_PROCESSES it needs. */
	unsigned int owners;

	/* NULL until made below, unless the command puts its own here. All are freed on close. */
	struct pmucnt_sets *sets;
	struct pmucnt_metrics *defined_metrics;
	struct pmucnt_metrics *metrics;
	struct pmucnt_cpuset *cpus;
	struct pmucnt_event_list *events;
	struct pmucnt_source *source;
};

/* Add the configuration at @path, or the usual one for NULL, to ->sets and ->defined_metrics. */
void cli_source_configure(struct cli_source *cli, const char *path);
/* The named sets: any already in ->sets, then the configuration's, then --set's. Read once. */
const struct pmucnt_sets *cli_source_sets(struct cli_source *cli);
/* The CPUs of -C, or NULL for all. */
const struct pmucnt_cpuset *cli_source_cpus(struct cli_source *cli);
/* The metrics of -M, or NULL for none. */
const struct pmucnt_metrics *cli_source_metrics(struct cli_source *cli);
/* The events of -e and -M, or NULL for the defaults. */
const struct pmucnt_event_list *cli_source_events(struct cli_source *cli);

/* If the source is netlink, wait until the module is loaded, or for @timeout_ns unless that is 0. */
void cli_source_await(struct cli_source *cli, uint64_t timeout_ns);
/* Open ->source, and say if that is without the module. */
struct pmucnt_source *cli_source_open(struct cli_source *cli);
/* As cli_source_open(), but return a negative errno if the source itself does not open. */
int cli_source_try_open(struct cli_source *cli);

/* Why something in @state was not counted, and what to do about it; one line. */
const char *cli_state_advice(enum pmucnt_state state);
/* Whether waiting cannot bring a count of something in @state. */
bool cli_state_is_lasting(enum pmucnt_state state);
/* Say that @event is in @state, and why. */
void cli_explain_event(const struct cli_source *cli, unsigned int event, enum pmucnt_state state);
/* Exit with the reason for which @rows have no counts. */
void cli_die_uncounted(const struct pmucnt_rows *rows) CLI_NORETURN;

/* The same options, for a second recording. @cli must not have been used yet. */
struct cli_source cli_source_copy(const struct cli_source *cli);

void cli_source_close(struct cli_source *cli);

#endif /* CLI_COMMON_SOURCE_H */
