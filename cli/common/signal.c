// SPDX-License-Identifier: GPL-2.0-only
/* Stopping in good order when a signal asks. */
#include <errno.h>
#include <poll.h>
#include <signal.h>

#include "cli.h"

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };

static volatile sig_atomic_t stop_signal;

static void on_stop(int signal)
{
	stop_signal = signal;
}

void cli_catch_stop(void)
{
	const struct sigaction action = { .sa_handler = on_stop };

	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
		struct sigaction old;

		/* nohup(1) means it. A shell ignores SIGINT for a background job without asking. */
		if (stop_signals[i] == SIGHUP && sigaction(SIGHUP, NULL, &old) == 0 &&
		    old.sa_handler == SIG_IGN)
			continue;
		sigaction(stop_signals[i], &action, NULL);
	}
}

int cli_stop_signal(void)
{
	return stop_signal;
}

int cli_wait(int fd, int timeout_ms)
{
	const struct timespec timeout = { timeout_ms / 1000, timeout_ms % 1000 * 1000000L };
	struct pollfd waiter = { .fd = fd, .events = POLLIN };
	sigset_t blocked, usual;
	int result = -EINTR;

	sigemptyset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++)
		sigaddset(&blocked, stop_signals[i]);

	/* While they are blocked, none can come between the check and the sleep. */
	sigprocmask(SIG_BLOCK, &blocked, &usual);
	if (!stop_signal) {
		const int ready = ppoll(&waiter, 1, timeout_ms < 0 ? NULL : &timeout, &usual);

		if (ready < 0 && errno != EINTR)
			cli_die("cannot wait: %m");
		if (ready >= 0)
			result = ready ? 0 : -EAGAIN;
	}
	sigprocmask(SIG_SETMASK, &usual, NULL);
	return result;
}
