// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt-exporter: the options and the event loop. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "http.h"
#include "listen.h"
#include "metrics.h"
#include "textfile.h"

#define DEFAULT_LISTEN "127.0.0.1:9785"
#define MAX_INTERVAL_NS (3600 * CLI_NS_PER_S)

/* clang-format off */
static const char help[] =
	"Usage: pmucnt-exporter [OPTION]...\n"
	"Serve each CPU's cycles and instructions to Prometheus, at /metrics.\n"
	"\n"
	"      --listen ADDRESS:PORT\n"
	"                         where to serve (default " DEFAULT_LISTEN "); :PORT is\n"
	"                         every address\n"
	"      --node-names       also give the totals under node_exporter's names\n"
	"      --textfile FILE    keep FILE up to date for node_exporter's textfile\n"
	"                         collector, and serve only if an address is given too\n"
	"  -I, --interval TIME    how often to write FILE, from 1s to 1h (default 1s)\n"
	"      --once             write the metrics to FILE or standard output, and exit\n"
	"  -C, --cpu CPUS         only these CPUs or named sets, such as 0-3,8 or 0-15:2\n"
	"      --set NAME=CPUS    name a set of CPUs; may be repeated\n"
	"      --config FILE      read named sets from FILE, not from the usual places\n"
	"      --version          show the version\n"
	"  -h, --help             show this help\n";
/* clang-format on */

enum {
	OPT_LISTEN = CLI_OPT_COMMAND,
	OPT_NODE_NAMES,
	OPT_TEXTFILE,
	OPT_ONCE,
	OPT_VERSION,
};

static const struct option longs[] = {
	{ "listen", required_argument, NULL, OPT_LISTEN },
	{ "node-names", no_argument, NULL, OPT_NODE_NAMES },
	{ "textfile", required_argument, NULL, OPT_TEXTFILE },
	{ "interval", required_argument, NULL, 'I' },
	{ "once", no_argument, NULL, OPT_ONCE },
	{ "cpu", required_argument, NULL, 'C' },
	{ "set", required_argument, NULL, CLI_OPT_SET },
	{ "config", required_argument, NULL, CLI_OPT_CONFIG },
	{ "version", no_argument, NULL, OPT_VERSION },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

struct exporter {
	struct cli_source cli;
	const char *listen;
	struct listen_address address;
	const char *textfile;
	bool node_names;
	bool once;

	struct reader reader;
	struct http *http;
	char *page; /* the metrics as of the last read */
	size_t page_size;
	uint64_t write_due_ns;
	int write_error;
};

static void take_option(struct exporter *exporter, int option, const char *value)
{
	switch (option) {
	case OPT_LISTEN:
		exporter->listen = value;
		break;
	case OPT_NODE_NAMES:
		exporter->node_names = true;
		break;
	case OPT_TEXTFILE:
		exporter->textfile = value;
		break;
	case OPT_ONCE:
		exporter->once = true;
		break;
	case OPT_VERSION:
		cli_help("pmucnt-exporter " PMUCNT_VERSION "\n");
	case 'h':
		cli_help(help);
	default:
		cli_source_option(&exporter->cli, option, value);
	}
}

static void check_options(struct exporter *exporter)
{
	uint64_t *interval_ns = &exporter->cli.interval_ns;

	if (exporter->once && exporter->listen)
		cli_usage_error("--once does not serve, so it cannot go with --listen");
	if (*interval_ns && (exporter->once || !exporter->textfile))
		cli_usage_error("--interval applies only to --textfile, without --once");
	if (!*interval_ns)
		*interval_ns = CLI_NS_PER_S;
	if (*interval_ns < CLI_NS_PER_S || *interval_ns > MAX_INTERVAL_NS)
		cli_usage_error("--interval must be from 1s to 1h; a bare number is milliseconds");

	if (!exporter->listen && !exporter->once && !exporter->textfile)
		exporter->listen = DEFAULT_LISTEN;
	if (exporter->listen && listen_parse(exporter->listen, &exporter->address))
		cli_usage_error("--listen: '%s' is not ADDRESS:PORT, such as " DEFAULT_LISTEN
				" or [::1]:9785",
				exporter->listen);
	/* Report mistakes in these now, and not when the module first answers. */
	cli_source_sets(&exporter->cli);
	cli_source_cpus(&exporter->cli);
}

static void refresh(void *arg)
{
	struct exporter *exporter = arg;
	FILE *out;

	if (!reader_refresh(&exporter->reader))
		return;
	free(exporter->page);
	out = cli_check_alloc(open_memstream(&exporter->page, &exporter->page_size));
	metrics_write(out, &exporter->reader, exporter->node_names);
	cli_flush(out, "the metrics");
	fclose(out);
	if (exporter->http)
		http_publish(exporter->http, exporter->page, exporter->page_size);
}

/* Only the first failure is fatal: a later one, such as a full disk, may pass. */
static void write_textfile(struct exporter *exporter)
{
	const int err = textfile_write(exporter->textfile, exporter->page, exporter->page_size);
	const bool first = !exporter->write_due_ns;

	if (err && err != exporter->write_error)
		cli_warn("cannot write %s: %s", exporter->textfile,
			 err == -EEXIST ? "it is not a regular file" : strerror(-err));
	if (err && first)
		exit(EXIT_FAILURE);
	/* Totals that stand still would read as a rate of zero. */
	if (err && err != -EEXIST)
		unlink(exporter->textfile);
	exporter->write_error = err;
	exporter->write_due_ns = cli_now_ns() + exporter->cli.interval_ns;
}

static int run_once(struct exporter *exporter)
{
	refresh(exporter);
	if (exporter->textfile) {
		write_textfile(exporter);
	} else {
		fwrite(exporter->page, 1, exporter->page_size, stdout);
		cli_flush(stdout, "standard output");
	}
	return exporter->reader.up ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int timeout_ms(const struct exporter *exporter)
{
	const int http_ms = exporter->http ? http_timeout_ms(exporter->http) : -1;
	const uint64_t now = cli_now_ns();
	int write_ms = 0;

	if (!exporter->textfile)
		return http_ms;
	if (exporter->write_due_ns > now)
		write_ms = (int)((exporter->write_due_ns - now) / CLI_NS_PER_MS) + 1;
	return http_ms >= 0 && http_ms < write_ms ? http_ms : write_ms;
}

static int serve(struct exporter *exporter)
{
	signal(SIGPIPE, SIG_IGN);
	cli_catch_stop();
	if (exporter->listen) {
		exporter->http = http_start(listen_open(&exporter->address), refresh, exporter);
		if (!exporter->http)
			cli_die("cannot start the HTTP server");
	}
	/* Say now, and not at the first scrape, if there is nothing to serve. */
	refresh(exporter);
	while (!cli_stop_signal()) {
		if (exporter->textfile && cli_now_ns() >= exporter->write_due_ns) {
			refresh(exporter);
			write_textfile(exporter);
		}
		cli_wait(exporter->http ? http_fd(exporter->http) : -1, timeout_ms(exporter));
		if (exporter->http)
			http_run(exporter->http);
	}
	http_stop(exporter->http);
	if (exporter->textfile && exporter->write_due_ns && !exporter->write_error)
		unlink(exporter->textfile);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	struct exporter exporter = { .cli = { .kind = PMUCNT_SOURCE_NETLINK, .quiet = true } };
	int option, status;

	cli_init("pmucnt-exporter");
	while ((option = cli_getopt(argc, argv, "C:I:h", longs)) != -1)
		take_option(&exporter, option, optarg);
	cli_no_arguments(argc, argv);
	check_options(&exporter);

	reader_init(&exporter.reader, &exporter.cli);
	status = exporter.once ? run_once(&exporter) : serve(&exporter);
	reader_free(&exporter.reader);
	cli_source_close(&exporter.cli);
	free(exporter.page);
	return status;
}
