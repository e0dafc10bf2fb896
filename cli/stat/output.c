// SPDX-License-Identifier: GPL-2.0-only
/* Where the counts go, and the order of their lines. */
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "stat.h"

static void open_file(struct stat_session *session)
{
	const struct stat_options *options = &session->options;
	const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (options->append ? O_APPEND : O_TRUNC);
	const time_t now = time(NULL);
	char date[32];

	session->output_name = options->output;
	session->fd = open(options->output, flags, 0666);
	if (session->fd < 0)
		cli_die("cannot create %s: %s", options->output, strerror(errno));
	if (options->format != PMUCNT_FORMAT_TABLE)
		return;
	/* Written at once, so that a full disk is found before a long command rather than after. */
	stat_printf(&session->buffer, "# started on %s\n", ctime_r(&now, date));
	stat_output_flush(session);
}

void stat_output_open(struct stat_session *session)
{
	const struct stat_options *options = &session->options;

	session->fd = STDERR_FILENO;
	session->output_name = "standard error";
	if (options->output) {
		open_file(session);
	} else if (options->log_fd) {
		session->fd = options->log_fd;
		session->output_name = "the descriptor of --log-fd";
		if (options->append)
			fcntl(session->fd, F_SETFL, fcntl(session->fd, F_GETFL) | O_APPEND);
	}

	if (options->format != PMUCNT_FORMAT_TABLE) {
		session->printer = &stat_table_printer;
	} else if (options->separator || options->json) {
		session->printer = &stat_perf_printer;
	} else {
		session->printer = &stat_human_printer;
		setlocale(LC_NUMERIC, "");
	}
}

void stat_output_flush(struct stat_session *session)
{
	struct stat_buffer *buffer = &session->buffer;
	size_t done = 0;

	while (done < buffer->len) {
		const ssize_t len = write(session->fd, buffer->data + done, buffer->len - done);

		if (len >= 0)
			done += len;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = session->fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			cli_write_failed(session->output_name, errno);
	}
	buffer->len = 0;
}

void stat_output_close(struct stat_session *session)
{
	pmucnt_table_free(session->table);
	if (session->stream)
		fclose(session->stream);
	free(session->buffer.data);
	/* NFS reports a full disk only now. */
	if (session->options.output && close(session->fd))
		cli_write_failed(session->output_name, errno);
}

static void visit(struct stat_session *session, const struct stat_tally *tally, unsigned int group,
		  unsigned int event, stat_line_fn fn)
{
	const unsigned int row = session->groups[group].row;
	const struct stat_line line = {
		.tally = tally,
		.group = &session->groups[group],
		.event = event,
		.cell = stat_cell(session, tally, row, event),
	};

	if (stat_cell_applies(session, tally, row, event))
		fn(session, &line);
}

/* perf lists the CPUs under each event, but the events under each larger group. */
void stat_walk_lines(struct stat_session *session, const struct stat_tally *tally, stat_line_fn fn)
{
	if (session->options.aggregation == STAT_PER_CPU) {
		for (unsigned int event = 0; event < session->nr_events; event++) {
			for (unsigned int group = 0; group < session->nr_groups; group++)
				visit(session, tally, group, event, fn);
		}
		return;
	}
	for (unsigned int group = 0; group < session->nr_groups; group++) {
		for (unsigned int event = 0; event < session->nr_events; event++)
			visit(session, tally, group, event, fn);
	}
}

/* What stands in place of a count, or NULL if there is one. */
const char *stat_missing_text(const struct stat_cell *cell)
{
	if (cell->sum.running_ns)
		return NULL;
	return cell->sum.state == PMUCNT_STATE_UNSUPPORTED ? "<not supported>" : "<not counted>";
}
