// SPDX-License-Identifier: GPL-2.0-only
/* Counting a command or running processes, and their children, on every core type. */
#include <dirent.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "stat.h"

#define READ_FORMAT (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

struct reading {
	uint64_t count, enabled_ns, running_ns;
};

/* One event of one thread, on each core type. */
struct task_event {
	bool offline; /* a core type has no CPU online, and so no descriptor */
	struct task_fd {
		int fd; /* or -1 */
		bool missed; /* the last read gave nothing */
		struct reading last;
		struct reading total; /* less what was counted around a missed read */
	} on[PMUCNT_CORE_TYPES_MAX];
};

struct tasks {
	struct pmucnt_core_types types;
	/* The indices of cycles and instructions, the lower first, if they form a group; else -1. */
	int leader;
	int follower;
	struct task_event *events; /* all those of a thread, for each thread */
	size_t nr_events;
	struct stat_value *totals; /* as of the last reading */
	struct stat_value *values;
	int timer_fd;
	uint64_t start_ns;
	uint64_t last_ns;
};

static bool is_core(const struct stat_event *event)
{
	return pmucnt_event_flags(event->event) & PMUCNT_EVENT_CORE;
}

/* A group that can never have two counters would count nothing, so try one on ourselves. */
static bool fit_together(const struct stat_event *first, const struct stat_event *second)
{
	const bool user = first->modes & PMUCNT_EVENT_USER;
	struct perf_event_attr head = { .pinned = 1, .exclude_kernel = user };
	struct perf_event_attr tail = { .exclude_kernel = user };
	const int leader = pmucnt_event_open(first->event, "", &head, 0, -1, -1, 0);
	uint64_t count;
	int follower;
	bool fit;

	if (leader < 0)
		return false;
	follower = pmucnt_event_open(second->event, "", &tail, 0, -1, leader, 0);
	fit = follower >= 0 && read(leader, &count, sizeof(count)) > 0;
	if (follower >= 0)
		close(follower);
	close(leader);
	return fit;
}

/*
 * Where events may have to take turns, cycles and instructions go as a group, so that there is an
 * IPC. Among the default events that group is also pinned, and only the others take turns.
 */
static void plan_group(const struct stat_session *session, struct tasks *tasks)
{
	int cycles = -1, instructions = -1, nr_core = 0;

	for (unsigned int i = 0; i < session->nr_events; i++) {
		nr_core += is_core(&session->events[i]);
		if (cycles < 0 && stat_event_is(&session->events[i], "instructions")) {
			instructions = (int)i;
			cycles = session->events[i].base;
		}
	}
	tasks->leader = -1;
	tasks->follower = -1;
	if (cycles < 0 || nr_core <= 2 ||
	    !fit_together(&session->events[cycles], &session->events[instructions]))
		return;
	tasks->leader = cycles < instructions ? cycles : instructions;
	tasks->follower = cycles < instructions ? instructions : cycles;
}

static void task_open(struct stat_session *session)
{
	struct tasks *tasks = cli_check_alloc(calloc(1, sizeof(*tasks)));

	pmucnt_core_types_read(&tasks->types);
	plan_group(session, tasks);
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

static int open_one(struct stat_session *session, int index, const char *core_type, pid_t tid,
		    int group_fd)
{
	const struct tasks *tasks = session->counter_data;
	struct stat_event *event = &session->events[index];
	const bool on_exec = !session->pids.count && group_fd < 0;
	struct perf_event_attr attr = {
		.read_format = READ_FORMAT,
		.inherit = !session->options.no_inherit,
		.pinned = index == tasks->leader && session->default_events,
		.disabled = on_exec,
		.enable_on_exec = on_exec,
		.exclude_kernel = !(event->modes & PMUCNT_EVENT_KERNEL),
	};
	int fd = pmucnt_event_open(event->event, core_type, &attr, tid, -1, group_fd, 0);

	if (fd == -EMFILE && raise_file_limit())
		fd = pmucnt_event_open(event->event, core_type, &attr, tid, -1, group_fd, 0);
	if (fd != -EACCES || event->modes != (PMUCNT_EVENT_USER | PMUCNT_EVENT_KERNEL))
		return fd;
	attr.exclude_kernel = 1;
	fd = pmucnt_event_open(event->event, core_type, &attr, tid, -1, group_fd, 0);
	if (fd != -EACCES)
		stat_event_make_user_only(session, event);
	return fd;
}

/* @thread is all the thread's events. */
static void open_event(struct stat_session *session, struct task_event *thread, int index,
		       pid_t tid)
{
	const struct tasks *tasks = session->counter_data;
	const struct stat_event *event = &session->events[index];
	struct task_event *open = &thread[index];

	*open = (struct task_event){ 0 };
	for (unsigned int i = 0; i < tasks->types.count; i++) {
		const char *core_type = is_core(event) ? tasks->types.names[i] : "";
		const int group_fd = index == tasks->follower ? thread[tasks->leader].on[i].fd : -1;
		int fd = -EOPNOTSUPP;

		if (!i || is_core(event))
			fd = open_one(session, index, core_type, tid, group_fd);
		/* A running thread that forks between the two openings can swap its events away. */
		if (fd == -EINVAL && group_fd >= 0)
			fd = open_one(session, index, core_type, tid, -1);
		open->on[i].fd = fd < 0 ? -1 : fd;
		if (fd == -ENODEV)
			open->offline = true;
		else if (fd == -EACCES)
			cli_die("no permission to count %s; run as root%s", event->label,
				session->pids.count ?
					", or as the owner with kernel.perf_event_paranoid lowered" :
					", or lower kernel.perf_event_paranoid");
		else if (fd < 0 && fd != -EOPNOTSUPP && fd != -ESRCH)
			cli_die("cannot count %s: %s", event->label, strerror(-fd));
	}
}

static void open_thread(struct stat_session *session, pid_t tid)
{
	struct tasks *tasks = session->counter_data;

	tasks->events = cli_check_alloc(reallocarray(tasks->events,
						     tasks->nr_events + session->nr_events,
						     sizeof(*tasks->events)));
	for (unsigned int i = 0; i < session->nr_events; i++)
		open_event(session, &tasks->events[tasks->nr_events], (int)i, tid);
	tasks->nr_events += session->nr_events;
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

/*
 * A pinned event that found no counter reads as end of file, and stays off until it is enabled. If
 * it still has none, what it counted before can no longer be put in the right interval.
 */
static void read_fd(struct task_fd *on)
{
	struct reading now;
	ssize_t size = read(on->fd, &now, sizeof(now));

	if (!size && !ioctl(on->fd, PERF_EVENT_IOC_ENABLE, 0))
		size = read(on->fd, &now, sizeof(now));
	if (size && size != sizeof(now))
		cli_die("cannot read a counter: %s", strerror(errno));
	if (size && !on->missed) {
		on->total.count += now.count - on->last.count;
		on->total.running_ns += now.running_ns - on->last.running_ns;
	}
	if (size) {
		on->total.enabled_ns = now.enabled_ns;
		on->last = now;
	}
	on->missed = !size;
}

/*
 * Each core type's descriptor is enabled all along, and runs while the thread is on that type.
 * Returns that time, which is taken to be at least @enabled_ns.
 */
static uint64_t add_event(const struct tasks *tasks, struct task_event *open, uint64_t enabled_ns,
			  struct stat_value *sum)
{
	uint64_t running_ns = 0;
	bool first = true;

	if (open->offline && sum->state == PMUCNT_STATE_UNSUPPORTED)
		sum->state = PMUCNT_STATE_OFFLINE;
	for (struct task_fd *on = open->on; on < open->on + tasks->types.count; on++) {
		if (on->fd < 0)
			continue;
		read_fd(on);
		sum->count += on->total.count;
		sum->state = PMUCNT_STATE_OK;
		running_ns += on->total.running_ns;
		/* The first is the earliest, so a running thread cannot seem to have been missed. */
		if (first && on->total.enabled_ns > enabled_ns)
			enabled_ns = on->total.enabled_ns;
		first = false;
	}
	sum->running_ns += running_ns;
	sum->enabled_ns += enabled_ns > running_ns ? enabled_ns : running_ns;
	return enabled_ns;
}

/*
 * The clock of a pinned group stops when it loses its counters, which would hide the gap. So the
 * group is read last, and measured against the clock of another hardware event.
 */
static void add_thread(const struct stat_session *session, struct task_event *thread)
{
	const struct tasks *tasks = session->counter_data;
	uint64_t clock_ns = 0;

	for (int i = 0; i < (int)session->nr_events; i++) {
		uint64_t enabled_ns;

		if (i == tasks->leader || i == tasks->follower)
			continue;
		enabled_ns = add_event(tasks, &thread[i], 0, &tasks->values[i]);
		if (enabled_ns && is_core(&session->events[i]) && session->default_events)
			clock_ns = enabled_ns;
	}
	if (tasks->leader < 0)
		return;
	add_event(tasks, &thread[tasks->leader], clock_ns, &tasks->values[tasks->leader]);
	add_event(tasks, &thread[tasks->follower], clock_ns, &tasks->values[tasks->follower]);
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
	for (size_t i = 0; i < tasks->nr_events; i += session->nr_events)
		add_thread(session, &tasks->events[i]);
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
		for (unsigned int j = 0; j < tasks->types.count; j++) {
			if (tasks->events[i].on[j].fd >= 0)
				close(tasks->events[i].on[j].fd);
		}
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
