// SPDX-License-Identifier: GPL-2.0-only
/* Counting a command or running processes, and their children, on every core type. */
#include <dirent.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "stat.h"

/* One event of one thread. */
struct task_event {
	unsigned int event;
	unsigned int nr_fds;
	int fds[PMUCNT_CORE_TYPES_MAX];
};

struct tasks {
	struct pmucnt_core_types types;
	struct task_event *events;
	size_t nr_events;
	struct stat_value *totals; /* as of the last reading */
	struct stat_value *values;
	int timer_fd;
	uint64_t start_ns;
	uint64_t last_ns;
};

static void task_open(struct stat_session *session)
{
	struct tasks *tasks = cli_check_alloc(calloc(1, sizeof(*tasks)));

	pmucnt_core_types_read(&tasks->types);
	tasks->totals = cli_check_alloc(calloc(session->nr_events, sizeof(*tasks->totals)));
	tasks->values = cli_check_alloc(calloc(session->nr_events, sizeof(*tasks->values)));
	session->counter_data = tasks;
	stat_group_get(session, &(struct stat_group){ .name = "total" });
}

static bool raise_file_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur == limit.rlim_max)
		return false;
	limit.rlim_cur = limit.rlim_max;
	return !setrlimit(RLIMIT_NOFILE, &limit);
}

static int open_one(struct stat_session *session, struct stat_event *event, const char *core_type,
		    pid_t tid)
{
	const bool on_exec = !session->pids.count;
	struct perf_event_attr attr = {
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.inherit = !session->options.no_inherit,
		.disabled = on_exec,
		.enable_on_exec = on_exec,
		.exclude_kernel = !(event->modes & PMUCNT_EVENT_KERNEL),
	};
	int fd = pmucnt_event_open(event->event, core_type, &attr, tid, -1, -1, 0);

	if (fd == -EMFILE && raise_file_limit())
		fd = pmucnt_event_open(event->event, core_type, &attr, tid, -1, -1, 0);
	if (fd != -EACCES || event->modes != (PMUCNT_EVENT_USER | PMUCNT_EVENT_KERNEL))
		return fd;
	attr.exclude_kernel = 1;
	fd = pmucnt_event_open(event->event, core_type, &attr, tid, -1, -1, 0);
	if (fd != -EACCES)
		stat_event_make_user_only(session, event);
	return fd;
}

static void open_event(struct stat_session *session, struct task_event *open, pid_t tid)
{
	const struct tasks *tasks = session->counter_data;
	struct stat_event *event = &session->events[open->event];
	const bool core = pmucnt_event_flags(event->event) & PMUCNT_EVENT_CORE;

	for (unsigned int i = 0; i < (core ? tasks->types.count : 1); i++) {
		const int fd = open_one(session, event, core ? tasks->types.names[i] : "", tid);

		if (fd >= 0)
			open->fds[open->nr_fds++] = fd;
		else if (fd == -EACCES)
			cli_die("no permission to count %s; run as root%s", event->label,
				session->pids.count ?
					", or as the owner with kernel.perf_event_paranoid lowered" :
					", or lower kernel.perf_event_paranoid");
		else if (fd != -EOPNOTSUPP && fd != -ESRCH)
			cli_die("cannot count %s: %s", event->label, strerror(-fd));
	}
}

static void open_thread(struct stat_session *session, pid_t tid)
{
	struct tasks *tasks = session->counter_data;

	tasks->events = cli_check_alloc(reallocarray(tasks->events,
						     tasks->nr_events + session->nr_events,
						     sizeof(*tasks->events)));
	for (unsigned int i = 0; i < session->nr_events; i++) {
		struct task_event *open = &tasks->events[tasks->nr_events++];

		*open = (struct task_event){ .event = i };
		open_event(session, open, tid);
	}
}

/* The list is read whole first: a thread born later inherits, and must not be counted twice. */
static void open_process(struct stat_session *session, pid_t pid)
{
	struct dirent **threads;
	char path[32];
	int count;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	count = scandir(path, &threads, NULL, NULL);
	if (count < 0)
		cli_die("cannot list the threads of process %d: %s", pid, strerror(errno));
	for (int i = 0; i < count; i++) {
		if (threads[i]->d_name[0] != '.')
			open_thread(session, (pid_t)strtol(threads[i]->d_name, NULL, 10));
		free(threads[i]);
	}
	free(threads);
}

/* Each core type's descriptor is enabled all along, and runs while the thread is on that type. */
static void add_event(const struct task_event *open, struct stat_value *sum)
{
	uint64_t enabled_ns = 0, running_ns = 0;

	for (unsigned int i = 0; i < open->nr_fds; i++) {
		struct {
			uint64_t count, enabled_ns, running_ns;
		} reading;

		if (read(open->fds[i], &reading, sizeof(reading)) != sizeof(reading))
			cli_die("cannot read a counter: %s", strerror(errno));
		sum->count += reading.count;
		sum->state = PMUCNT_STATE_OK;
		running_ns += reading.running_ns;
		/* The first is the earliest, so a running thread cannot seem to have been missed. */
		if (!i)
			enabled_ns = reading.enabled_ns;
	}
	sum->running_ns += running_ns;
	sum->enabled_ns += enabled_ns > running_ns ? enabled_ns : running_ns;
}

static void subtract(struct stat_value *value, struct stat_value *total)
{
	const struct stat_value now = *value;

	value->count -= total->count;
	value->running_ns -= total->running_ns;
	value->enabled_ns -= total->enabled_ns;
	if (!value->running_ns && value->state == PMUCNT_STATE_OK)
		value->state = value->enabled_ns ? PMUCNT_STATE_STARVED : PMUCNT_STATE_STALE;
	*total = now;
}

static void task_read(struct stat_session *session)
{
	struct tasks *tasks = session->counter_data;
	const uint64_t now_ns = stat_now_ns();

	for (unsigned int i = 0; i < session->nr_events; i++)
		tasks->values[i] = (struct stat_value){ .state = PMUCNT_STATE_UNSUPPORTED };
	for (size_t i = 0; i < tasks->nr_events; i++)
		add_event(&tasks->events[i], &tasks->values[tasks->events[i].event]);
	for (unsigned int i = 0; i < session->nr_events; i++)
		subtract(&tasks->values[i], &tasks->totals[i]);

	stat_tally_clear(session, &session->interval);
	session->interval.duration_ns = now_ns - tasks->last_ns;
	session->interval.end_ns = now_ns - tasks->start_ns;
	stat_tally_count(session, 0, tasks->values);
	tasks->last_ns = now_ns;
}

static int start_timer(uint64_t interval_ns)
{
	const struct timespec period = {
		.tv_sec = (time_t)(interval_ns / CLI_NS_PER_S),
		.tv_nsec = (long)(interval_ns % CLI_NS_PER_S),
	};
	const int fd = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC | TFD_NONBLOCK);

	if (fd < 0 || timerfd_settime(fd, 0, &(struct itimerspec){ period, period }, NULL))
		cli_die("cannot set a timer: %s", strerror(errno));
	return fd;
}

static int task_start(struct stat_session *session, pid_t child)
{
	const uint64_t interval_ns = session->options.cli.interval_ns;
	struct tasks *tasks = session->counter_data;

	memset(tasks->totals, 0, session->nr_events * sizeof(*tasks->totals));
	for (unsigned int i = 0; i < session->pids.count; i++)
		open_process(session, session->pids.ids[i]);
	/* Running processes were counted from each opening; drop that, to start all together. */
	if (session->pids.count)
		task_read(session);
	else
		open_thread(session, child);
	tasks->start_ns = stat_now_ns();
	tasks->last_ns = tasks->start_ns;
	tasks->timer_fd = interval_ns ? start_timer(interval_ns) : -1;
	return tasks->timer_fd;
}

static bool task_next(struct stat_session *session)
{
	const struct tasks *tasks = session->counter_data;
	uint64_t expiries;

	if (read(tasks->timer_fd, &expiries, sizeof(expiries)) < 0)
		return false;
	task_read(session);
	return true;
}

static void task_stop(struct stat_session *session)
{
	struct tasks *tasks = session->counter_data;

	for (size_t i = 0; i < tasks->nr_events; i++) {
		for (unsigned int j = 0; j < tasks->events[i].nr_fds; j++)
			close(tasks->events[i].fds[j]);
	}
	tasks->nr_events = 0;
	if (tasks->timer_fd >= 0)
		close(tasks->timer_fd);
}

static void task_close(struct stat_session *session)
{
	struct tasks *tasks = session->counter_data;

	free(tasks->events);
	free(tasks->totals);
	free(tasks->values);
	free(tasks);
}

const struct stat_counter stat_task_counter = {
	.open = task_open,
	.start = task_start,
	.next = task_next,
	.read = task_read,
	.stop = task_stop,
	.close = task_close,
};
