// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt-exporter: the event loop. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "http.h"
#include "metrics.h"
#include "options.h"
#include "textfile.h"

struct exporter {
	struct options options;
	struct reader reader;
	struct http *http;
	struct cli_buffer page; /* the metrics as of the last read */
	uint64_t write_due_ns;
	int write_error;
};

static void refresh(void *arg)
{
	struct exporter *exporter = arg;

	if (!reader_refresh(&exporter->reader))
		return;
	exporter->page.len = 0;
	metrics_write(&exporter->page, &exporter->reader, exporter->options.node_names);
	if (exporter->http)
		http_publish(exporter->http, exporter->page.data, exporter->page.len);
}

/* Only the first failure is fatal: a later one, such as a full disk, may pass. */
static void write_textfile(struct exporter *exporter)
{
	const int err = textfile_write(exporter->options.textfile, exporter->page.data,
				       exporter->page.len);
	const bool first = !exporter->write_due_ns;

	if (err && err != exporter->write_error)
		cli_warn("cannot write %s: %s", exporter->options.textfile,
			 err == -EEXIST ? "it is not a regular file" : strerror(-err));
	if (err && first)
		exit(EXIT_FAILURE);
	/* Totals that stand still would read as a rate of zero. */
	if (err && err != -EEXIST)
		unlink(exporter->options.textfile);
	exporter->write_error = err;
	exporter->write_due_ns = clock_ns(CLOCK_MONOTONIC) + exporter->options.cli.interval_ns;
}

static int check_counted(const struct reader *reader)
{
	enum pmucnt_state state;

	if (!reader->up)
		return EXIT_FAILURE;
	for (unsigned int i = 0; i < pmucnt_snapshot_nr_events(reader->intervals.to); i++)
		if (reader_count_cpus(reader, i, PMUCNT_STATE_OK))
			return EXIT_SUCCESS;
	state = reader_state(reader, 0, 0);
	cli_warn("nothing was counted (%s): %s", pmucnt_state_name(state), cli_state_advice(state));
	return EXIT_FAILURE;
}

static int run_once(struct exporter *exporter)
{
	refresh(exporter);
	if (exporter->options.textfile) {
		write_textfile(exporter);
	} else {
		fwrite(exporter->page.data, 1, exporter->page.len, stdout);
		cli_flush(stdout, "standard output");
	}
	return check_counted(&exporter->reader);
}

static int timeout_ms(const struct exporter *exporter)
{
	const int http_ms = exporter->http ? http_timeout_ms(exporter->http) : -1;
	const uint64_t now = clock_ns(CLOCK_MONOTONIC);
	int write_ms = 0;

	if (!exporter->options.textfile)
		return http_ms;
	if (exporter->write_due_ns > now)
		write_ms = (int)((exporter->write_due_ns - now) / NS_PER_MS) + 1;
	return http_ms >= 0 && http_ms < write_ms ? http_ms : write_ms;
}

static int serve(struct exporter *exporter)
{
	signal(SIGPIPE, SIG_IGN);
	cli_catch_stop();
	if (exporter->options.listen) {
		const struct tls *const tls = &exporter->options.tls;
		const int fd = listen_open(&exporter->options.address,
					   tls->key.path ? "https" : "http");

		exporter->http = http_start(fd, tls, refresh, exporter);
		if (!exporter->http)
			cli_die("cannot start the HTTP server");
	}
	/* Say now, and not at the first scrape, if there is nothing to serve. */
	refresh(exporter);
	while (!cli_stop_signal()) {
		if (exporter->options.textfile &&
		    clock_ns(CLOCK_MONOTONIC) >= exporter->write_due_ns) {
			refresh(exporter);
			write_textfile(exporter);
		}
		cli_wait(exporter->http ? http_fd(exporter->http) : -1, timeout_ms(exporter));
		if (exporter->http)
			http_run(exporter->http);
	}
	http_stop(exporter->http);
	if (exporter->options.textfile && exporter->write_due_ns && !exporter->write_error)
		unlink(exporter->options.textfile);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	static struct exporter exporter;
	int status;

	cli_init("pmucnt-exporter");
	options_parse(&exporter.options, &exporter.reader, argc, argv);
	reader_init(&exporter.reader);
	status = exporter.options.once ? run_once(&exporter) : serve(&exporter);
	reader_free(&exporter.reader);
	cli_source_close(&exporter.options.cli);
	tls_free(&exporter.options.tls);
	free(exporter.page.data);
	return status;
}
