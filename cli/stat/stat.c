// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt stat: runs, their intervals, and the exit status. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "commands.h"
#include "stat.h"

enum {
	POLL_SIGNALS,
	POLL_INTERVAL,
	POLL_PROCESS,
	NR_POLLS
};

/* A run in progress. */
struct watch {
	struct stat_session *session;
	struct stat_run *run;
	struct pollfd polls[NR_POLLS];
	uint64_t deadline_ns; /* or 0 */
	uint64_t nr_intervals;
	unsigned int nr_pids_seen;
	bool timed_out;
};

uint64_t stat_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * CLI_NS_PER_S + now.tv_nsec;
}

static void end_interval(struct watch *watch)
{
	struct stat_session *session = watch->session;

	stat_tally_add_interval(session, &watch->run->tally);
	watch->nr_intervals++;
	if (!session->options.cli.interval_ns || !session->run_number)
		return;
	session->printer->interval(session);
	session->nr_intervals++;
}

static bool has_enough_intervals(const struct watch *watch)
{
	const uint64_t wanted = watch->session->options.interval_count;

	return wanted && watch->nr_intervals >= wanted;
}

/* All must exit, so one at a time is enough to watch. Returns false when none is left. */
static bool watch_next_process(struct watch *watch)
{
	if (watch->nr_pids_seen == watch->session->pids.count)
		return false;
	watch->polls[POLL_PROCESS].fd = watch->session->pids.fds[watch->nr_pids_seen++];
	return true;
}

static void wait_for_news(struct watch *watch)
{
	const uint64_t now_ns = watch->deadline_ns ? stat_now_ns() : 0;
	const uint64_t left_ns = watch->deadline_ns > now_ns ? watch->deadline_ns - now_ns : 0;
	const struct timespec left = {
		.tv_sec = (time_t)(left_ns / CLI_NS_PER_S),
		.tv_nsec = (long)(left_ns % CLI_NS_PER_S),
	};

	for (int i = 0; i < NR_POLLS; i++) {
		watch->polls[i].events = POLLIN;
		watch->polls[i].revents = 0;
	}
	watch->timed_out = watch->deadline_ns && !left_ns;
	if (ppoll(watch->polls, NR_POLLS, watch->deadline_ns ? &left : NULL, NULL) < 0 &&
	    errno != EINTR)
		cli_die("cannot wait: %s", strerror(errno));
}

/* Returns whether the run goes on. */
static bool watch_step(struct watch *watch)
{
	struct stat_session *session = watch->session;

	wait_for_news(watch);
	while (watch->polls[POLL_INTERVAL].revents && session->counter->next(session)) {
		end_interval(watch);
		if (has_enough_intervals(watch))
			return false;
		/* Printing can take longer than an interval, and must not hide the run's end. */
		if (cli_signal_came() ||
		    (watch->deadline_ns && stat_now_ns() >= watch->deadline_ns))
			break;
	}
	if (watch->timed_out || (watch->polls[POLL_PROCESS].revents && !watch_next_process(watch)))
		return false;
	if (!watch->polls[POLL_SIGNALS].revents)
		return true;
	cli_signals_acknowledge();
	if (!session->options.command)
		return !cli_stop_asked();
	/* A command that is asked to stop is counted until it does. */
	return !cli_child_reap(&watch->run->status, &watch->run->usage, false);
}

static void run_once(struct stat_session *session, int signal_fd, struct stat_run *run)
{
	const struct stat_options *options = &session->options;
	const pid_t child = options->command ? cli_child_fork(options->command) : 0;
	struct watch watch = { .session = session, .run = run };

	*run = (struct stat_run){ .status = -1 };
	watch.polls[POLL_SIGNALS].fd = signal_fd;
	watch.polls[POLL_PROCESS].fd = -1;
	watch.polls[POLL_INTERVAL].fd = session->counter->start(session, child);
	if (options->timeout_ns)
		watch.deadline_ns = stat_now_ns() + options->timeout_ns;
	if (child)
		cli_child_release(options->command[0]);
	else
		watch_next_process(&watch);

	while (watch_step(&watch))
		;
	if (!has_enough_intervals(&watch)) {
		session->counter->read(session);
		end_interval(&watch);
	}
	session->counter->stop(session);
	if (watch.timed_out)
		cli_child_terminate();
	cli_child_reap(&run->status, &run->usage, true);
}

static void forget_runs(struct stat_session *session)
{
	while (session->nr_runs)
		free(session->runs[--session->nr_runs].tally.cells);
}

/* For --strict: name the first thing that was not fully counted. */
static bool is_complete(const struct stat_session *session, const struct stat_tally *sum)
{
	for (unsigned int i = 0; i < session->nr_groups * session->nr_events; i++) {
		const struct stat_group *group = &session->groups[i / session->nr_events];
		const unsigned int event = i % session->nr_events;
		const struct stat_cell *cell = stat_cell(session, sum, group->row, event);
		enum pmucnt_state state = stat_cell_state(cell);

		if (state == PMUCNT_STATE_OK && cell->runs < sum->nr_runs)
			state = PMUCNT_STATE_PARTIAL;
		if (state == PMUCNT_STATE_OK || !stat_cell_applies(session, sum, group->row, event))
			continue;
		cli_warn("--strict: %s was not fully counted (%s: %s)",
			 session->events[event].label, group->name, pmucnt_state_name(state));
		return false;
	}
	return true;
}

/* Print and forget the runs so far. Returns false if --strict objects to them. */
static bool conclude(struct stat_session *session)
{
	const struct stat_options *options = &session->options;
	struct stat_tally sum = { 0 };
	bool accepted;

	for (unsigned int i = 0; i < session->nr_runs; i++)
		stat_tally_add_run(session, &sum, &session->runs[i].tally);
	if (!options->cli.interval_ns || options->summary)
		session->printer->summary(session, &sum);
	accepted = !options->strict || is_complete(session, &sum);
	free(sum.cells);
	forget_runs(session);
	return accepted;
}

static int warm_up(struct stat_session *session, int signal_fd)
{
	int status = EXIT_SUCCESS;

	for (unsigned int i = 0; i < session->options.warmup && !cli_stop_asked(); i++) {
		struct stat_run run;

		run_once(session, signal_fd, &run);
		free(run.tally.cells);
		status = run.status > 0 ? run.status : EXIT_SUCCESS;
	}
	return status;
}

/* Returns the exit status: the last that a run failed with, before that of --strict. */
static int run_all(struct stat_session *session, int signal_fd)
{
	const struct stat_options *options = &session->options;
	int status = warm_up(session, signal_fd);
	bool accepted = true;

	if (options->warmup && cli_stop_asked())
		return status;
	status = EXIT_SUCCESS;
	session->runs = cli_check_alloc(calloc(options->repeat + 1, sizeof(*session->runs)));
	do {
		struct stat_run *run = &session->runs[session->nr_runs];

		session->run_number++;
		run_once(session, signal_fd, run);
		status = run->status > 0 ? run->status : status;
		/* A run that was cut short would spoil the statistics of the whole ones. */
		if (cli_stop_asked() && session->nr_runs) {
			free(run->tally.cells);
			break;
		}
		session->nr_runs++;
		if (session->printer->run && (!options->cli.interval_ns || options->summary))
			session->printer->run(session);
		if (!options->repeat && !conclude(session))
			accepted = false;
	} while (!cli_stop_asked() && (!options->repeat || session->nr_runs < options->repeat));
	if (options->repeat)
		accepted = conclude(session);
	return status || accepted ? status : EXIT_FAILURE;
}

static void session_close(struct stat_session *session)
{
	stat_output_close(session);
	session->counter->close(session);
	cli_source_close(&session->options.cli);
	for (unsigned int i = 0; i < session->pids.count; i++)
		close(session->pids.fds[i]);
	free(session->pids.fds);
	free(session->pids.ids);
	free(session->runs);
	free(session->interval.cells);
	free(session->groups);
	free(session->events);
}

int cmd_stat(int argc, char **argv)
{
	struct stat_session session = { 0 };
	int signal_fd, status;

	stat_parse_options(&session.options, argc, argv);
	stat_events_init(&session);
	if (session.options.pid_list)
		cli_pids_open(&session.pids, session.options.pid_list);
	signal_fd = cli_signals_catch();
	session.counter = stat_counts_cpus(&session.options) ? &stat_system_counter :
							       &stat_task_counter;
	session.counter->open(&session);
	stat_output_open(&session);

	status = run_all(&session, signal_fd);
	session_close(&session);
	return status;
}
