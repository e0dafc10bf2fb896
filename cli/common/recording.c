// SPDX-License-Identifier: GPL-2.0-only
/* Recordings as the source of a command. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "metrics.h"
#include "recording.h"

static void print_warning(const char *message, void *data)
{
	(void)data;
	cli_warn("%s", message);
}

static void copy_metrics(struct pmucnt_metrics *to, const struct pmucnt_metrics *from)
{
	const struct pmucnt_metric *metric;

	for (unsigned int i = 0; (metric = pmucnt_metrics_get(from, i)); i++)
		cli_check(pmucnt_metrics_define(to, metric->key, metric->formula));
}

/* What was stored outranks this machine's usual configuration, but not --config or --set. */
static void adopt_definitions(struct cli_source *cli, const struct pmucnt_recording_info *info)
{
	if (!pmucnt_sets_count(info->sets) &&
	    !(pmucnt_metrics_count(info->metrics) && cli->metric_list))
		return;
	cli_source_configure(cli, cli->config ? "/dev/null" : NULL);
	cli->config = cli->config ?: "/dev/null";
	for (unsigned int i = 0; i < pmucnt_sets_count(info->sets); i++)
		cli_check(pmucnt_sets_define(cli->sets, pmucnt_sets_name(info->sets, i),
					     pmucnt_sets_cpus(info->sets, i)));
	copy_metrics(cli->defined_metrics, info->metrics);
}

/* Without a choice of either, the metrics come with the events that were recorded for them. */
static void choose_metrics(struct cli_source *cli, const struct pmucnt_metrics *stored)
{
	if (cli->metric_list) {
		cli_source_sets(cli);
		cli->metrics = cli_metrics_choose(cli->metric_list, cli->defined_metrics, true,
						  pmucnt_source_has_busy(cli->source));
	} else if (!cli->event_list) {
		cli_check(pmucnt_metrics_new(&cli->metrics));
		copy_metrics(cli->metrics, stored);
	}
}

static void check_metrics(const struct cli_source *cli)
{
	const struct pmucnt_rows_options options = { .size = sizeof(options),
						     .metrics = cli->metrics };
	const struct pmucnt_metric *metric;
	struct pmucnt_rows *rows;

	cli_check(pmucnt_rows_new(cli->source, &options, &rows));
	for (unsigned int i = 0; (metric = pmucnt_rows_metric(rows, i)); i++) {
		const int event = pmucnt_rows_metric_event(rows, i, 0);
		const char *modifiers;

		if (pmucnt_metrics_find(cli->metrics, metric->key) < 0)
			continue;
		if (event < 0)
			cli_usage_error("-M: %s = %s, but not all those events are %s", metric->key,
					metric->formula,
					cli->event_list ? "in -e" : "in the recording");
		modifiers = strchr(pmucnt_source_event_name(cli->source, event), ':');
		if (modifiers && !strcasestr(metric->formula, modifiers))
			cli_warn("%s is of events that were counted with %s", metric->key,
				 modifiers);
	}
	pmucnt_rows_free(rows);
}

static void check_owners(const struct cli_source *cli)
{
	const unsigned int missing = cli->owners & ~pmucnt_source_owners(cli->source);

	if (missing && cli->cpus)
		cli_usage_error(
			"-C does not go with cgroups or processes, whose counts are summed over the CPUs");
	if (missing & PMUCNT_SOURCE_PROCESSES)
		cli_die("the recording has no processes; make one with 'pmucnt record --per process'");
	if (missing)
		cli_die("the recording has no cgroups; make one with 'pmucnt record --per cgroup'");
}

/* The open file has no number, and a higher one is later. */
static int latest_first(const void *a, const void *b)
{
	const char *const x = *(char *const *)a, *const y = *(char *const *)b;

	return (!strcmp(y, CLI_FLIGHT_RECORDING) - !strcmp(x, CLI_FLIGHT_RECORDING)) ?:
		       strverscmp(y, x);
}

/* The recorder may have been restarted with other events, and such files cannot be read as one. */
static size_t count_alike(const glob_t *found)
{
	struct pmucnt_recording_options options = {
		.size = sizeof(options),
		.paths = (const char *const *)found->gl_pathv,
		.nr_paths = found->gl_pathc,
	};

	for (; options.nr_paths > 1; options.nr_paths--) {
		struct pmucnt_recording *recording = NULL;
		const int err = pmucnt_recording_open(&options, &recording);

		pmucnt_recording_close(recording);
		if (err != -EINVAL)
			break;
	}
	return options.nr_paths;
}

void cli_recording_defaults(struct cli_words *paths)
{
	static glob_t found;
	size_t count;

	if (!access(CLI_DEFAULT_RECORDING, F_OK) || access(CLI_FLIGHT_DIR, F_OK)) {
		cli_words_add(paths, CLI_DEFAULT_RECORDING);
		return;
	}
	if (access(CLI_FLIGHT_DIR, R_OK | X_OK))
		cli_die("there is no " CLI_DEFAULT_RECORDING
			" here, and the flight recorder's files are for root");
	if (glob(CLI_FLIGHT_RECORDING "{,.[0-9]*}", GLOB_BRACE, NULL, &found))
		cli_die("there is no " CLI_DEFAULT_RECORDING " here, and no " CLI_FLIGHT_RECORDING);
	qsort(found.gl_pathv, found.gl_pathc, sizeof(*found.gl_pathv), latest_first);
	count = count_alike(&found);
	for (size_t i = 0; i < count; i++)
		cli_words_add(paths, found.gl_pathv[i]);
	cli_warn("reading the flight recorder's files in " CLI_FLIGHT_DIR);
	if (count < found.gl_pathc)
		cli_warn("%s is unlike the later ones, so it and older files are left out",
			 found.gl_pathv[count]);
}

struct pmucnt_recording *cli_recording_open(struct cli_source *cli, const struct cli_words *paths)
{
	const struct pmucnt_recording_options options = {
		.size = sizeof(options),
		.paths = paths->words,
		.nr_paths = paths->count,
		.warn = print_warning,
	};
	struct pmucnt_recording *recording;
	int err;

	cli_check(pmucnt_recording_open(&options, &recording));
	adopt_definitions(cli, pmucnt_recording_get_info(recording));
	err = pmucnt_recording_source(recording, cli_source_cpus(cli), cli->event_list,
				      &cli->source);
	if (err == -ENODEV || err == -ENOENT)
		cli_usage_error("%s: %s", err == -ENODEV ? "-C" : "-e", pmucnt_last_error());
	cli_check(err);
	choose_metrics(cli, pmucnt_recording_get_info(recording)->metrics);
	check_owners(cli);
	if (cli->metric_list)
		check_metrics(cli);
	return recording;
}

unsigned int cli_file_kind(const char *path)
{
	struct pmucnt_block_reader *reader = NULL;
	struct pmucnt_file_version version;
	struct stat status;
	int fd, err;

	/* Even opening a FIFO would disturb its writer. */
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return 0;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	err = pmucnt_block_reader_open(fd, &version, &reader);
	pmucnt_block_reader_close(reader);
	close(fd);
	return err ? 0 : version.kind;
}
