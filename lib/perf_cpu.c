// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The perf source's counters on one CPU, made to behave as the module's do: totals that outlive
 * hotplug, and running time that keeps exact pace with the CPU's time unless there was a gap.
 */
#include <linux/perf_event.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "perf.h"

#define READ_FORMAT \
	(PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/*
 * A CPU is read again if that took this much longer than twice the last time, and more than a
 * hundredth of the interval.
 */
#define READ_SLACK_NS 50000
#define READ_TRIES 4

/* One sample of a CPU in the making. */
struct pass {
	struct perf_cpu *cpu;
	/* Just before and after its counters were read. */
	uint64_t start_ns;
	uint64_t end_ns;
	/* The length of the CPU's interval, once a live counter has fixed it. */
	uint64_t elapsed_ns;
	bool timed;
	bool suspended;
	bool died;
};

void pmucnt_perf_cpu_init(struct perf_cpu *cpu, const struct pmucnt_event_list *events,
			  enum pmucnt_state state)
{
	for (size_t i = 0; i < pmucnt_event_list_count(events); i++)
		cpu->counters[i] = (struct perf_counter){ .fd = -1, .total.state = state };
}

void pmucnt_perf_cpu_close(struct perf_cpu *cpu, const struct pmucnt_event_list *events)
{
	for (size_t i = 0; i < pmucnt_event_list_count(events); i++) {
		struct perf_counter *const counter = &cpu->counters[i];

		if (counter->fd >= 0)
			close(counter->fd);
		*counter = (struct perf_counter){ .fd = -1, .total = counter->total };
		counter->total.state = PMUCNT_STATE_OFFLINE;
	}
	cpu->offline = true;
}

/* The cycles that the instructions at @index are to be grouped with, so that both take turns. */
static int leader_of(const struct perf_cpu *cpu, const struct pmucnt_event_list *events,
		     size_t index)
{
	const char *const name = pmucnt_event_name(pmucnt_event_list_get(events, index));
	const size_t length = strcspn(name, ":");

	if (!pmucnt_text_is(name, length, "instructions"))
		return -1;
	for (size_t i = 0; i < index; i++) {
		const char *const other = pmucnt_event_name(pmucnt_event_list_get(events, i));

		if (strncmp(other, "cycles", 6) == 0 && strcmp(other + 6, name + length) == 0 &&
		    cpu->counters[i].fd >= 0 && cpu->counters[i].follower < 0)
			return (int)i;
	}
	return -1;
}

static int open_failed(const struct perf_cpu *cpu, const struct pmucnt_event *event, int err)
{
	struct rlimit limit = {};

	if (err == -EACCES)
		return pmucnt_fail(
			err,
			"perf_event_open needs CAP_PERFMON to count whole CPUs (see kernel.perf_event_paranoid)");
	if (err == -EMFILE) {
		getrlimit(RLIMIT_NOFILE, &limit);
		return pmucnt_fail(
			err,
			"perf_event_open takes a descriptor for each CPU and event, and the limit is %llu",
			(unsigned long long)limit.rlim_cur);
	}
	return pmucnt_fail(err, "perf_event_open refused '%s' on CPU %u: %s",
			   pmucnt_event_name(event), cpu->cpu, strerror(-err));
}

static int open_event(const struct perf_cpu *cpu, const struct pmucnt_event *event, int group_fd)
{
	struct perf_event_attr attr = { .read_format = READ_FORMAT };

	return pmucnt_event_open(event, "", &attr, -1, (int)cpu->cpu, group_fd, 0);
}

static int open_counter(struct perf_cpu *cpu, const struct pmucnt_event_list *events, size_t index)
{
	const struct pmucnt_event *const event = pmucnt_event_list_get(events, index);
	struct perf_counter *const counter = &cpu->counters[index];
	const int leader = leader_of(cpu, events, index);
	int fd = -1;

	if (leader >= 0)
		fd = open_event(cpu, event, cpu->counters[leader].fd);
	if (fd >= 0) {
		cpu->counters[leader].follower = (int)index;
		counter->follows = true;
	} else {
		fd = open_event(cpu, event, -1);
	}

	counter->follower = -1;
	if (fd == -EOPNOTSUPP || fd == -EBUSY) {
		counter->total.state = fd == -EBUSY ? PMUCNT_STATE_STARVED :
						      PMUCNT_STATE_UNSUPPORTED;
		return 0;
	}
	if (fd < 0)
		return fd == -ENODEV ? fd : open_failed(cpu, event, fd);
	counter->fd = fd;
	counter->total.state = PMUCNT_STATE_OK;
	return 0;
}

static int open_counters(struct perf_cpu *cpu, const struct pmucnt_event_list *events)
{
	int err = 0;

	for (size_t i = 0; !err && i < pmucnt_event_list_count(events); i++)
		err = open_counter(cpu, events, i);
	return err;
}

static bool has_descriptor(const struct perf_cpu *cpu, const struct pmucnt_event_list *events)
{
	for (size_t i = 0; i < pmucnt_event_list_count(events); i++) {
		if (cpu->counters[i].fd >= 0)
			return true;
	}
	return false;
}

/* On mixed cores an offline CPU has no PMU, so ask with an event that every CPU has. */
static bool is_offline(const struct perf_cpu *cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.disabled = 1,
	};
	const long fd = syscall(SYS_perf_event_open, &attr, -1, cpu->cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return errno == ENODEV;
	close((int)fd);
	return false;
}

int pmucnt_perf_cpu_open(struct perf_cpu *cpu, const struct pmucnt_event_list *events)
{
	int err = open_counters(cpu, events);

	/* It may have come online since the first try. */
	if (!err && !has_descriptor(cpu, events))
		err = is_offline(cpu) ? -ENODEV : open_counters(cpu, events);
	cpu->offline = false;
	if (err)
		pmucnt_perf_cpu_close(cpu, events);
	cpu->settled_ns = pmucnt_boottime_ns();
	cpu->time_ns = cpu->settled_ns;
	return err == -ENODEV ? 0 : err;
}

static bool read_counter(const struct perf_counter *counter, struct perf_reading *reading)
{
	return read(counter->fd, reading, sizeof(*reading)) >=
	       (ssize_t)offsetof(struct perf_reading, counts[1]);
}

/* Whether an event was enabled for less time than surely passed. Perf has a clock of its own. */
static bool fell_short(const struct pass *pass, uint64_t enabled_ns)
{
	const uint64_t least_ns = pass->start_ns - pass->cpu->settled_ns;

	return enabled_ns < least_ns - least_ns / 512;
}

/*
 * Going offline kills an event for good, and reading it still succeeds. It shows in a group, which is
 * broken up. A lone event shows it only by a clock that has stopped.
 */
static bool is_dead(const struct pass *pass, const struct perf_counter *counter,
		    const struct perf_reading *first)
{
	struct perf_reading second;

	if (counter->follower >= 0)
		return first->nr < 2;
	if (!fell_short(pass, first->enabled_ns - counter->raw_enabled_ns))
		return false;
	return !read_counter(counter, &second) ||
	       (second.enabled_ns == first->enabled_ns && second.counts[0] == first->counts[0]);
}

/*
 * We may be preempted around a read, so the kernel's measure of the interval is the better one, as
 * long as it puts the sample between our own readings of the clock.
 */
static void fix_time(struct pass *pass, uint64_t enabled_ns)
{
	const uint64_t least_ns = pass->start_ns - pass->cpu->time_ns;
	const uint64_t most_ns = pass->end_ns - pass->cpu->time_ns;

	if (enabled_ns < least_ns)
		enabled_ns = least_ns;
	pass->elapsed_ns = enabled_ns < most_ns ? enabled_ns : most_ns;
	pass->timed = true;
}

static void account(struct pass *pass, struct perf_counter *counter,
		    const struct perf_reading *reading, uint64_t count)
{
	const uint64_t enabled_ns = reading->enabled_ns - counter->raw_enabled_ns;
	uint64_t running_ns = reading->running_ns - counter->raw_running_ns;

	if (!pass->timed)
		fix_time(pass, enabled_ns);
	counter->total.state = running_ns || !enabled_ns ? PMUCNT_STATE_OK : PMUCNT_STATE_STARVED;

	if (running_ns >= enabled_ns && !pass->died)
		running_ns = pass->elapsed_ns;
	else if (running_ns && running_ns >= pass->elapsed_ns)
		running_ns = pass->elapsed_ns - !!pass->elapsed_ns;

	/* A counter can jump in a suspend, so that interval is left as a gap. */
	if (running_ns && !pass->suspended) {
		counter->total.count += count - counter->raw_count;
		counter->total.running_ns += running_ns;
	}
	counter->raw_count = count;
	counter->raw_enabled_ns = reading->enabled_ns;
	counter->raw_running_ns = reading->running_ns;
}

static bool leads(const struct perf_counter *counter)
{
	return counter->fd >= 0 && !counter->follows;
}

/*
 * A hypervisor can stop a CPU between perf's clock and a counter, and anything can stop us between
 * two counters. Either moves counts into the wrong interval, and shows as a slow reading.
 */
static void read_counters(struct pass *pass, const struct pmucnt_event_list *events)
{
	struct perf_counter *const first = pass->cpu->counters;
	struct perf_counter *const end = first + pmucnt_event_list_count(events);
	uint64_t limit_ns = 2 * pass->cpu->read_ns + READ_SLACK_NS;
	int tries = READ_TRIES;

	pass->end_ns = pmucnt_boottime_ns();
	if (limit_ns < (pass->end_ns - pass->cpu->time_ns) / 100)
		limit_ns = (pass->end_ns - pass->cpu->time_ns) / 100;
	do {
		pass->start_ns = pass->end_ns;
		for (struct perf_counter *counter = first; counter < end; counter++) {
			if (leads(counter) && !read_counter(counter, &counter->reading))
				counter->reading.nr = 0;
		}
		pass->end_ns = pmucnt_boottime_ns();
		pass->cpu->read_ns = pass->end_ns - pass->start_ns;
	} while (pass->cpu->read_ns > limit_ns && --tries);
}

static void account_group(struct pass *pass, struct perf_counter *counter)
{
	const struct perf_reading *const reading = &counter->reading;
	struct perf_counter *follower;

	if (!reading->nr) {
		pass->died = true;
		return;
	}
	pass->died |= is_dead(pass, counter, reading);
	account(pass, counter, reading, reading->counts[0]);
	if (counter->follower < 0)
		return;

	follower = &pass->cpu->counters[counter->follower];
	if (reading->nr < 2) {
		struct perf_reading own;

		if (read_counter(follower, &own))
			account(pass, follower, reading, own.counts[0]);
	} else {
		account(pass, follower, reading, reading->counts[1]);
	}
}

int pmucnt_perf_cpu_sample(struct perf_cpu *cpu, const struct pmucnt_event_list *events,
			   bool suspended)
{
	struct pass pass = { .cpu = cpu, .suspended = suspended };

	read_counters(&pass, events);
	for (size_t i = 0; i < pmucnt_event_list_count(events); i++) {
		if (leads(&cpu->counters[i]))
			account_group(&pass, &cpu->counters[i]);
	}
	cpu->time_ns = pass.timed ? cpu->time_ns + pass.elapsed_ns : pass.start_ns;
	cpu->settled_ns = pass.end_ns;

	if (pass.died)
		pmucnt_perf_cpu_close(cpu, events);
	return cpu->offline ? pmucnt_perf_cpu_open(cpu, events) : 0;
}
