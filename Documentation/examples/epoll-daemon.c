// SPDX-License-Identifier: GPL-2.0-only
/*
 * A daemon's event loop: print each socket's IPC ten times a second, through reloads of the module.
 *
 *	cc epoll-daemon.c $(pkg-config --cflags --libs libpmucnt)
 *	./a.out [INTERVALS]
 */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <pmucnt.h>

static void check(int result)
{
	if (result < 0) {
		fprintf(stderr, "epoll-daemon: %s\n", pmucnt_last_error());
		exit(EXIT_FAILURE);
	}
}

static void print_rows(const struct pmucnt_rows *rows)
{
	for (unsigned int i = 0; i < pmucnt_rows_count(rows); i++) {
		const struct pmucnt_row *const row = pmucnt_rows_get(rows, i);

		if (isnan(pmucnt_row_ipc(row)))
			printf("%s %s\n", pmucnt_row_name(row),
			       pmucnt_state_name(pmucnt_row_state(row)));
		else
			printf("%s IPC %.2f\n", pmucnt_row_name(row), pmucnt_row_ipc(row));
	}
	fflush(stdout);
}

static void serve(struct pmucnt_subscription *subscription, struct pmucnt_rows *rows, long left)
{
	struct epoll_event event = { .events = EPOLLIN };
	const int epoll = epoll_create1(EPOLL_CLOEXEC);
	struct pmucnt_snapshot *last, *next;

	if (epoll_ctl(epoll, EPOLL_CTL_ADD, pmucnt_subscription_fd(subscription), &event) < 0) {
		perror("epoll-daemon: epoll");
		exit(EXIT_FAILURE);
	}
	check(pmucnt_snapshot_new(&last));
	check(pmucnt_snapshot_new(&next));

	while (left) {
		const int err = pmucnt_subscription_read(subscription, next, 0);

		/* Sleep only when everything has been read. */
		if (err == -EAGAIN) {
			epoll_wait(epoll, &event, 1, -1);
			continue;
		}
		check(err);

		/* The first sample is the baseline. Rows across a reload are "stale". */
		if (pmucnt_snapshot_nr_cpus(last)) {
			check(pmucnt_rows_update(rows, last, next));
			print_rows(rows);
			left -= left > 0;
		}
		check(pmucnt_snapshot_copy(last, next));
	}
	pmucnt_snapshot_free(next);
	pmucnt_snapshot_free(last);
	close(epoll);
}

int main(int argc, char **argv)
{
	const struct pmucnt_source_options what = {
		.size = sizeof(what),
		.kind = PMUCNT_SOURCE_NETLINK,
	};
	const struct pmucnt_subscription_options when = {
		.size = sizeof(when),
		.interval_ns = 100000000,
	};
	const struct pmucnt_rows_options how = { .size = sizeof(how),
						 .level = PMUCNT_LEVEL_SOCKET };
	struct pmucnt_subscription *subscription;
	struct pmucnt_source *source;
	struct pmucnt_rows *rows;

	check(pmucnt_source_open(&what, &source));
	check(pmucnt_subscription_open(source, &when, &subscription));
	check(pmucnt_rows_new(source, &how, &rows));

	serve(subscription, rows, argc > 1 ? strtol(argv[1], NULL, 10) : -1);

	pmucnt_rows_free(rows);
	pmucnt_subscription_close(subscription);
	pmucnt_source_close(source);
	return EXIT_SUCCESS;
}
