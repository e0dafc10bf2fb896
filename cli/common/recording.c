// SPDX-License-Identifier: GPL-2.0-only
/* Recordings as the source of a command. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config.h"
#include "recording.h"

static void print_warning(const char *message, void *data)
{
	(void)data;
	cli_warn("%s", message);
}

/* Stored sets outrank this machine's usual configuration, but not --config or --set. */
static void adopt_sets(struct cli_source *cli, const struct pmucnt_sets *sets)
{
	if (!pmucnt_sets_count(sets))
		return;
	if (!cli->sets)
		cli_check(pmucnt_sets_new(&cli->sets));
	if (!cli->config) {
		if (cli_config_load(NULL, cli->sets))
			cli_usage_error("%s", pmucnt_last_error());
		cli->config = "/dev/null";
	}
	for (unsigned int i = 0; i < pmucnt_sets_count(sets); i++)
		cli_check(pmucnt_sets_define(cli->sets, pmucnt_sets_name(sets, i),
					     pmucnt_sets_cpus(sets, i)));
}

struct pmucnt_recording *cli_recording_open(struct cli_source *cli, const char *const *paths,
					    unsigned int nr_paths,
					    void (*warn)(const char *message, void *data))
{
	const struct pmucnt_recording_options options = {
		.size = sizeof(options),
		.paths = paths,
		.nr_paths = nr_paths,
		.warn = warn ? warn : print_warning,
	};
	struct pmucnt_recording *recording;
	int err;

	cli_check(pmucnt_recording_open(&options, &recording));
	adopt_sets(cli, pmucnt_recording_get_info(recording)->sets);
	err = pmucnt_recording_source(recording, cli_source_cpus(cli), cli->event_list,
				      &cli->source);
	if (err == -ENODEV || err == -ENOENT)
		cli_usage_error("%s: %s", err == -ENODEV ? "-C" : "-e", pmucnt_last_error());
	cli_check(err);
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
