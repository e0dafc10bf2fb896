// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "options.h"

#define DEFAULT_LISTEN "127.0.0.1:9785"
#define DEFAULT_WORKLOADS 500
#define MAX_WORKLOADS 10000
#define MAX_INTERVAL_NS (3600 * NS_PER_S)

static void print_version(void *data, const char *value)
{
	cli_help("pmucnt-exporter " PMUCNT_VERSION "\n");
}

static void take_group(struct options *o, const char *text)
{
	static const char *const names[] = { "cpu",  "core", "llc",	"die",	   "socket",
					     "node", "type", "machine", "service", "container",
					     "pod",  "none", NULL };
	const char *const name = names[cli_parse_choice("--per", text, names)];
	enum pmucnt_level level = PMUCNT_LEVEL_CPU;

	while (level <= PMUCNT_LEVEL_POD && strcmp(pmucnt_kind_get(level)->name, name) != 0)
		level++;
	if (level > PMUCNT_LEVEL_MACHINE) {
		o->has_kinds = true;
		o->wishes.kinds |= WORKLOAD_KIND(level) & ALL_WORKLOAD_KINDS;
		return;
	}
	if (o->has_level && o->wishes.level != level)
		cli_usage_error("--per takes one way of grouping CPUs, not both %s and %s",
				pmucnt_level_name(o->wishes.level), name);
	o->has_level = true;
	o->wishes.level = level;
}

static void take_groups(void *options, const char *value)
{
	char *const copy = cli_check_alloc(strdup(value));

	for (char *rest = copy; rest;)
		take_group(options, strsep(&rest, ","));
	free(copy);
}

static void take_options(struct options *o, int argc, char **argv)
{
	static const struct cli_command command = {
		.usage = "Usage: pmucnt-exporter [OPTION]...\n"
			 "Serve each CPU's cycles and instructions to Prometheus, at /metrics.\n",
	};
	const struct cli_option options[] = {
		{ 0, "listen", "ADDRESS:PORT",
		  "where to serve (default " DEFAULT_LISTEN "); :PORT is\nevery address",
		  .text = &o->listen },
		{ 0, "tls-cert", "FILE", "serve HTTPS, with this certificate and its chain",
		  .text = &o->tls.certificate.path },
		{ 0, "tls-key", "FILE", "and this key", .text = &o->tls.key.path },
		{ 0, "tls-client-ca", "FILE",
		  "only to clients with a certificate from one of these",
		  .text = &o->tls.client_ca.path },
		{ 0, "node-names", NULL, "also give the totals under node_exporter's names",
		  .flag = &o->node_names },
		{ 0, "per", "GROUP",
		  "series for each cpu (the default), core, llc, die, socket,\n"
		  "node, type or machine; and after commas, for each service,\n"
		  "container or pod, or none (default: all if the module has track=)",
		  .take = take_groups, .data = o },
		{ 0, "max-workloads", "N",
		  "give at most N of a kind their own series (default 500)",
		  .number = &o->wishes.limit, .min = 1, .max = MAX_WORKLOADS },
		{ 0, "textfile", "FILE",
		  "keep FILE up to date for node_exporter's textfile\n"
		  "collector, and serve only if an address is given too",
		  .text = &o->textfile },
		CLI_INTERVAL_OPTION(&o->cli, "how often to write FILE, from 1s to 1h (default 1s)"),
		{ 0, "once", NULL, "write the metrics to FILE or standard output, and exit",
		  .flag = &o->once },
		CLI_SOURCE_OPTION(&o->cli),
		{ 'e', "event", "EVENTS",
		  "these beside cycles and instructions, not the module's own",
		  .take = cli_take_events, .data = &o->cli },
		CLI_METRIC_OPTION(&o->cli),
		CLI_CPU_OPTION(&o->cli),
		CLI_SET_OPTIONS(&o->cli),
		{ 0, "version", NULL, "show the version", .take = print_version },
		{},
	};

	cli_parse(&command, options, argc, argv);
}

static void check_rows(struct options *o)
{
	struct reader_wishes *const wishes = &o->wishes;

	if (wishes->level && o->node_names)
		cli_usage_error("--node-names are of each CPU, so they cannot go with --per %s",
				pmucnt_level_name(wishes->level));
	if ((wishes->kinds || wishes->level) && o->once)
		cli_usage_error(
			"--per counts from the exporter's start, so it cannot go with --once");
	if (wishes->kinds && o->cli.cpu_list)
		cli_usage_error(
			"-C does not go with --per: a workload's counts are summed over the CPUs");
	if (!o->has_kinds && !o->once && !o->cli.cpu_list)
		wishes->kinds = ALL_WORKLOAD_KINDS;
	wishes->limit = wishes->limit ?: DEFAULT_WORKLOADS;
}

static void check_options(struct options *o)
{
	uint64_t *interval_ns = &o->cli.interval_ns;

	if (o->once && o->listen)
		cli_usage_error("--once does not serve, so it cannot go with --listen");
	if (o->once && o->cli.metric_list)
		cli_usage_error("-M needs two reads, so it cannot go with --once");
	if (*interval_ns && (o->once || !o->textfile))
		cli_usage_error("--interval applies only to --textfile, without --once");
	if (!*interval_ns)
		*interval_ns = NS_PER_S;
	if (*interval_ns < NS_PER_S || *interval_ns > MAX_INTERVAL_NS)
		cli_usage_error("--interval must be from 1s to 1h; a bare number is milliseconds");

	if (!o->listen && !o->once && !o->textfile)
		o->listen = DEFAULT_LISTEN;
	if (o->listen && listen_parse(o->listen, &o->address))
		cli_usage_error("--listen: '%s' is not ADDRESS:PORT, such as " DEFAULT_LISTEN
				" or [::1]:9785",
				o->listen);
}

static void check_tls(struct options *o)
{
	struct tls *const tls = &o->tls;

	if (!tls->certificate.path != !tls->key.path || (tls->client_ca.path && !tls->key.path))
		cli_usage_error("TLS needs both --tls-cert and --tls-key");
	if (tls->key.path && !o->listen)
		cli_usage_error("TLS is for serving; give --listen");
	tls_load(tls);
}

/* Cycles and instructions have metrics of their own, so they are always counted, and come first. */
static void check_source(struct options *o)
{
	char *const given = o->cli.event_list;

	if (given)
		o->cli.event_list = cli_format("cycles,instructions,%s", given);
	free(given);
	if (o->cli.kind == PMUCNT_SOURCE_PERF && o->has_kinds && o->wishes.kinds)
		cli_usage_error(
			"only the module counts workloads, so --source perf cannot serve them");
	if (o->cli.kind == PMUCNT_SOURCE_PERF && o->once && o->textfile)
		cli_usage_error(
			"perf's totals start with each run, so --once would make false rates");
	/* Report mistakes in these now, and not when a source first opens. */
	cli_source_sets(&o->cli);
	cli_source_cpus(&o->cli);
	cli_source_events(&o->cli);
}

void options_parse(struct options *options, struct reader *reader, int argc, char **argv)
{
	*options = (struct options){ .cli.quiet = true };
	take_options(options, argc, argv);
	check_options(options);
	check_rows(options);
	check_source(options);
	check_tls(options);

	reader->wishes = options->wishes;
	reader->feed = (struct feed){
		.cli = &options->cli,
		.asked = options->cli.kind,
		.may_fall_back = !(options->once && options->textfile),
		.wants_cgroups = options->wishes.kinds,
		.only_if_tracked = !options->has_kinds,
	};
}
