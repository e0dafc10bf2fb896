// SPDX-License-Identifier: GPL-2.0-only
/* The options that say what to read, and opening it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "source.h"

#define MIN_INTERVAL_NS CLI_NS_PER_MS
#define MAX_INTERVAL_NS (86400 * CLI_NS_PER_S)

/* How far ahead to put the first deadline of a long interval. It is whole 10 ms slots. */
#define BASELINE_LEAD_NS (50 * CLI_NS_PER_MS)

static void append(char **list, const char *option, const char *more)
{
	char *joined;

	if (!more[strspn(more, ", \t\r\n")])
		cli_usage_error("%s: the list is empty", option);
	if (asprintf(&joined, "%s%s%s", *list ?: "", *list ? "," : "", more) < 0)
		cli_die("out of memory");
	free(*list);
	*list = joined;
}

static void add_definition(struct cli_source *cli, const char *definition)
{
	cli->definitions = cli_check_alloc(reallocarray(cli->definitions, cli->nr_definitions + 1,
							sizeof(const char *)));
	cli->definitions[cli->nr_definitions++] = definition;
}

bool cli_source_option(struct cli_source *cli, int option, const char *value)
{
	static const char *const kinds[] = { "auto", "device", "netlink", "perf", NULL };

	switch (option) {
	case 'C':
		append(&cli->cpu_list, "-C", value);
		return true;
	case 'e':
		append(&cli->event_list, "-e", value);
		return true;
	case 'I':
		cli->interval_ns = cli_parse_duration("-I", value);
		return true;
	case CLI_OPT_SOURCE:
		cli->kind = cli_parse_choice("--source", value, kinds);
		return true;
	case CLI_OPT_SET:
		add_definition(cli, value);
		return true;
	case CLI_OPT_CONFIG:
		cli->config = value;
		return true;
	case CLI_OPT_NO_WAKE:
		cli->no_wake = true;
		return true;
	default:
		return false;
	}
}

const struct pmucnt_sets *cli_source_sets(struct cli_source *cli)
{
	if (cli->sets_read)
		return cli->sets;
	cli->sets_read = true;

	if (!cli->sets)
		cli_check(pmucnt_sets_new(&cli->sets));
	if (cli_config_load(cli->config, cli->sets))
		cli_usage_error("%s", pmucnt_last_error());
	for (unsigned int i = 0; i < cli->nr_definitions; i++) {
		if (cli_config_define(cli->definitions[i], cli->sets))
			cli_usage_error("--set: %s", pmucnt_last_error());
	}
	return cli->sets;
}

const struct pmucnt_cpuset *cli_source_cpus(struct cli_source *cli)
{
	int err;

	/* What the user named is checked even if it is not used. Otherwise no file is read idly. */
	if (cli->config || cli->nr_definitions)
		cli_source_sets(cli);
	if (cli->cpus || !cli->cpu_list)
		return cli->cpus;

	err = pmucnt_cpuset_parse(cli->cpu_list, NULL, &cli->cpus);
	if (err == -ENOENT)
		err = pmucnt_cpuset_parse(cli->cpu_list, cli_source_sets(cli), &cli->cpus);
	if (err)
		cli_usage_error("-C: %s", pmucnt_last_error());
	return cli->cpus;
}

/* An event that is named twice would make two columns with one key. */
static struct pmucnt_event_list *without_repeats(struct pmucnt_event_list *named)
{
	struct pmucnt_event_list *events;

	if (pmucnt_event_list_new(&events))
		cli_die("out of memory");
	for (size_t i = 0; i < pmucnt_event_list_count(named); i++) {
		const struct pmucnt_event *const event = pmucnt_event_list_get(named, i);

		if (pmucnt_event_list_find(events, pmucnt_event_name(event)) < 0 &&
		    pmucnt_event_list_add(events, event))
			cli_die("out of memory");
	}
	pmucnt_event_list_free(named);
	return events;
}

const struct pmucnt_event_list *cli_source_events(struct cli_source *cli)
{
	if (cli->events || !cli->event_list)
		return cli->events;

	if (pmucnt_event_list_new(&cli->events))
		cli_die("out of memory");
	if (pmucnt_event_list_parse(cli->events, cli->event_list))
		cli_usage_error("-e: %s", pmucnt_event_list_error(cli->events));
	cli->events = without_repeats(cli->events);
	return cli->events;
}

int cli_source_try_open(struct cli_source *cli)
{
	struct pmucnt_source_options options = {
		.size = sizeof(options),
		.kind = cli->kind,
		.flags = cli->no_wake ? PMUCNT_SOURCE_NO_WAKE : 0,
	};
	int err;

	if (cli->no_wake && cli->kind == PMUCNT_SOURCE_PERF)
		cli_usage_error("--no-wake needs the module, so it cannot go with --source perf");
	if (cli->interval_ns &&
	    (cli->interval_ns < MIN_INTERVAL_NS || cli->interval_ns > MAX_INTERVAL_NS))
		cli_usage_error("-I: the interval must be from 1 ms to 24 hours");
	options.cpus = cli_source_cpus(cli);
	options.events = cli_source_events(cli);

	err = pmucnt_source_open(&options, &cli->source);
	if (err == -ENODEV)
		cli_usage_error("-C: %s", pmucnt_last_error());
	if (!err && !cli->quiet && pmucnt_source_fallback(cli->source))
		cli_warn("%s; using perf_event_open", pmucnt_source_fallback(cli->source));
	return err;
}

static const char *remedy(const struct cli_source *cli, int err)
{
	const bool may_use_perf = cli->kind != PMUCNT_SOURCE_AUTO && !cli->no_wake;

	switch (err) {
	case -ENOENT:
		return may_use_perf ? "; run 'modprobe pmucnt' as root, or use --source perf" :
				      "; run 'modprobe pmucnt' as root";
	case -EACCES:
		return "; run as root, or see 'pmucnt doctor'";
	case -EOPNOTSUPP:
	case -ENOSPC:
		return may_use_perf ? "; use --source perf" : "";
	case -EMFILE:
		return "; raise it with 'ulimit -n', or load the module";
	default:
		return "";
	}
}

struct pmucnt_source *cli_source_open(struct cli_source *cli)
{
	const int err = cli_source_try_open(cli);

	if (err)
		cli_die("%s%s", pmucnt_last_error(), remedy(cli, err));
	return cli->source;
}

/* The source's clock, which a time namespace can set apart from ours. */
static uint64_t source_time_ns(struct pmucnt_source *source)
{
	struct pmucnt_snapshot *snapshot;
	uint64_t now;

	cli_check(pmucnt_snapshot_new(&snapshot));
	cli_check(pmucnt_source_read(source, snapshot));
	now = pmucnt_snapshot_time_ns(snapshot);
	pmucnt_snapshot_free(snapshot);
	return now;
}

struct pmucnt_subscription *cli_source_subscribe(struct cli_source *cli, unsigned int batch)
{
	struct pmucnt_subscription_options options = {
		.size = sizeof(options),
		.interval_ns = cli->interval_ns,
		.batch = batch,
	};
	struct pmucnt_subscription *subscription;

	if (options.interval_ns <= CLI_NS_PER_S ||
	    pmucnt_source_get_kind(cli->source) == PMUCNT_SOURCE_CUSTOM) {
		cli_check(pmucnt_subscription_open(cli->source, &options, &subscription));
		return subscription;
	}

	/* If we are held up past the deadline, the baseline would be a whole interval away. */
	for (uint64_t lead = BASELINE_LEAD_NS;; lead *= 2) {
		const uint64_t deadline = (source_time_ns(cli->source) / lead + 2) * lead;

		options.phase_ns = deadline % options.interval_ns;
		cli_check(pmucnt_subscription_open(cli->source, &options, &subscription));
		if (lead > CLI_NS_PER_S / 4 || source_time_ns(cli->source) < deadline)
			return subscription;
		pmucnt_subscription_close(subscription);
	}
}

bool cli_next_sample(struct pmucnt_subscription *subscription, struct pmucnt_snapshot *snapshot)
{
	while (!cli_stop_signal()) {
		const int err = pmucnt_subscription_read(subscription, snapshot, 0);

		if (!err || err == -ENODATA)
			return !err;
		if (err == -EAGAIN)
			cli_wait(pmucnt_subscription_fd(subscription), -1);
		else if (err != -EINTR)
			cli_check(err);
	}
	return false;
}

const char *cli_state_advice(enum pmucnt_state state)
{
	switch (state) {
	case PMUCNT_STATE_OK:
		return "it was counted all the time";
	case PMUCNT_STATE_OFFLINE:
		return "the CPU is offline";
	case PMUCNT_STATE_EXCLUDED:
		return "the CPU is isolated, or outside the module's cpus=; name it there to count it";
	case PMUCNT_STATE_STARVED:
		return "others hold every counter; 'pmucnt doctor' says more";
	case PMUCNT_STATE_UNSUPPORTED:
		return "there is no such counter here, as in a virtual machine without a PMU; see 'pmucnt doctor'";
	case PMUCNT_STATE_PARTIAL:
		return "it was counted on only some CPUs, or for only some of the time";
	case PMUCNT_STATE_STALE:
		return "there is no newer sample, as when a CPU is left idle or isolated";
	case PMUCNT_STATE_OVERFLOW:
		return "the sum does not fit 64 bits";
	default:
		return "the source gave no reason that this version knows";
	}
}

void cli_source_close(struct cli_source *cli)
{
	pmucnt_source_close(cli->source);
	pmucnt_event_list_free(cli->events);
	pmucnt_cpuset_free(cli->cpus);
	pmucnt_sets_free(cli->sets);
	free(cli->definitions);
	free(cli->event_list);
	free(cli->cpu_list);
	memset(cli, 0, sizeof(*cli));
}
