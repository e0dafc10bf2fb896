// SPDX-License-Identifier: GPL-2.0-only
/* Where the counts go. A failure to write is remembered, and never cuts the command short. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "session.h"

static void open_file(struct stat_session *session)
{
	const struct stat_options *options = &session->options;
	const int flags = options->append ? O_APPEND : O_TRUNC;
	const time_t now = time(NULL);
	char date[32];

	cli_check(cli_outfile_open(&session->file, options->output, flags, false));
	if (options->format != PMUCNT_FORMAT_TABLE)
		return;
	/* Written at once, so that a full disk is found before a long command rather than after. */
	cli_put_format(&session->buffer, "# started on %s\n", ctime_r(&now, date));
	stat_output_flush(session);
	if (session->write_error && session->write_error != EPIPE)
		exit(EXIT_FAILURE);
}

void stat_output_open(struct stat_session *session)
{
	const struct stat_options *options = &session->options;

	session->file = (struct cli_outfile){ "standard error", .fd = STDERR_FILENO };
	if (options->output) {
		open_file(session);
	} else if (options->log_fd) {
		session->file.fd = options->log_fd;
		session->file.path = "the descriptor of --log-fd";
		if (options->append)
			fcntl(options->log_fd, F_SETFL, fcntl(options->log_fd, F_GETFL) | O_APPEND);
	}
}

void stat_output_failed(struct stat_session *session, int error)
{
	if (session->write_error)
		return;
	session->write_error = error;
	if (error != EPIPE)
		cli_warn("cannot write to %s: %s", session->file.path, strerror(error));
}

void stat_output_flush(struct stat_session *session)
{
	struct cli_buffer *buffer = &session->buffer;
	const int fd = session->file.fd;
	size_t done = 0;

	while (done < buffer->len && !session->write_error) {
		const ssize_t len = write(fd, buffer->data + done, buffer->len - done);

		if (len >= 0)
			done += len;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			stat_output_failed(session, errno);
	}
	buffer->len = 0;
}

/* A copy of @text, for the caller to free, as the chosen format prints it. */
char *stat_escape(const struct stat_options *options, const char *text)
{
	struct cli_buffer copy = { .len = 0 };

	cli_put_escaped(&copy, options->json ? PMUCNT_FORMAT_JSON : PMUCNT_FORMAT_TABLE, text);
	return cli_check_alloc(realloc(copy.data, copy.len + 1));
}

/* In perf's words, for which scripts wait. */
void stat_say_paused(const struct stat_session *session, bool paused)
{
	const struct stat_options *options = &session->options;
	const bool spoils_table = options->format != PMUCNT_FORMAT_TABLE &&
				  session->file.fd == STDERR_FILENO;

	if (!options->quiet && !spoils_table)
		fprintf(stderr, "Events %s\n", paused ? "disabled" : "enabled");
}

bool stat_output_close(struct stat_session *session)
{
	const char *const loss = cli_outfile_loss(&session->file);

	pmucnt_table_free(session->table);
	if (session->stream)
		fclose(session->stream);
	free(session->buffer.data);
	/* NFS reports a full disk only now. */
	if (session->options.output && close(session->file.fd))
		stat_output_failed(session, errno);
	/* Copies that share a file cut it short for each other, as perf's do. */
	if (loss && !strcmp(loss, "deleted")) {
		cli_warn("%s was deleted while it was being written", session->file.path);
		return false;
	}
	return !session->write_error || session->write_error == EPIPE;
}
