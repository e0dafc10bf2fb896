// SPDX-License-Identifier: GPL-2.0-only
/* Counting CPUs, through the module if it is there. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "stat.h"

struct system {
	struct pmucnt_subscription *subscription;
	struct pmucnt_snapshot *before;
	struct pmucnt_snapshot *now;
	uint64_t start_ns;
	struct stat_value *values;
	unsigned int *rows; /* by CPU number: one more than its row, or 0 if it has none yet */
	unsigned int nr_rows;
};

/* Whether the module, which the user did not insist on, has too few counters for the events. */
static bool module_is_short(const struct cli_source *cli, struct pmucnt_snapshot *snapshot)
{
	if (cli->kind != PMUCNT_SOURCE_AUTO || cli->no_wake || pmucnt_source_fallback(cli->source))
		return false;
	cli_check(pmucnt_source_read(cli->source, snapshot));
	for (unsigned int i = 0; i < pmucnt_snapshot_nr_cpus(snapshot); i++) {
		for (unsigned int event = 0; event < pmucnt_source_nr_events(cli->source);
		     event++) {
			if (pmucnt_snapshot_value(snapshot, i, event, NULL, NULL) ==
			    PMUCNT_STATE_STARVED)
				return true;
		}
	}
	return false;
}

static void system_open(struct stat_session *session)
{
	struct system *system = cli_check_alloc(calloc(1, sizeof(*system)));
	struct cli_source *cli = &session->options.cli;
	int err = cli_source_try_open(cli);

	/* Members of the module's group may read it, but not ask it for perf's other defaults. */
	if (err == -EACCES && session->default_events) {
		stat_events_use_pair(session);
		err = cli_source_try_open(cli);
	}
	if (err)
		cli_source_open(cli);
	cli_check(pmucnt_snapshot_new(&system->before));
	cli_check(pmucnt_snapshot_new(&system->now));
	if (session->default_events && module_is_short(cli, system->now))
		stat_take_turns(cli);
	system->values = cli_check_alloc(calloc(session->nr_events, sizeof(*system->values)));
	session->counter_data = system;
}

static int kernel_id(struct pmucnt_topology *topology, unsigned int cpu, enum pmucnt_level level)
{
	int id;

	if (pmucnt_topology_kernel_id(topology, cpu, level, &id))
		id = -1;
	/* Only x86 has dies; elsewhere perf takes a socket for one. */
	return level == PMUCNT_LEVEL_DIE && id < 0 ? 0 : id;
}

static void describe_place(struct pmucnt_topology *topology, enum stat_aggregation aggregation,
			   unsigned int cpu, struct stat_group *group)
{
	int *const ids = group->ids;
	int len;

	if (aggregation == STAT_PER_NODE) {
		ids[0] = pmucnt_topology_id(topology, cpu, PMUCNT_LEVEL_NODE);
		ids[0] = ids[0] < 0 ? -1 : ids[0];
		snprintf(group->name, sizeof(group->name), "N%d", ids[0]);
		return;
	}
	ids[0] = kernel_id(topology, cpu, PMUCNT_LEVEL_SOCKET);
	len = snprintf(group->name, sizeof(group->name), "S%d", ids[0]);
	if (aggregation == STAT_PER_SOCKET)
		return;
	ids[1] = kernel_id(topology, cpu, PMUCNT_LEVEL_DIE);
	len += snprintf(group->name + len, sizeof(group->name) - len, "-D%d", ids[1]);
	if (aggregation == STAT_PER_DIE)
		return;
	ids[2] = kernel_id(topology, cpu, PMUCNT_LEVEL_CORE);
	snprintf(group->name + len, sizeof(group->name) - len, "-C%d", ids[2]);
}

static void assign_row(struct stat_session *session, unsigned int cpu)
{
	const enum stat_aggregation aggregation = session->options.aggregation;
	struct system *system = session->counter_data;
	struct stat_group group = { .name = "total" };

	if (aggregation == STAT_PER_CPU) {
		group.ids[0] = (int)cpu;
		snprintf(group.name, sizeof(group.name), "CPU%u", cpu);
	} else if (aggregation != STAT_GLOBAL) {
		describe_place(pmucnt_source_topology(session->options.cli.source), aggregation,
			       cpu, &group);
	}
	if (cpu >= system->nr_rows) {
		const unsigned int count = 2 * cpu + 64;

		system->rows = cli_check_alloc(reallocarray(system->rows, count, sizeof(int)));
		memset(system->rows + system->nr_rows, 0, (count - system->nr_rows) * sizeof(int));
		system->nr_rows = count;
	}
	system->rows[cpu] = stat_group_get(session, &group) + 1;
}

/* Like perf, say nothing of a CPU that has not been online, unless it was asked for. */
static int find_row(struct stat_session *session, const struct pmucnt_snapshot *snapshot,
		    unsigned int index)
{
	const struct system *system = session->counter_data;
	const unsigned int cpu = pmucnt_snapshot_cpu(snapshot, index);

	if (cpu >= system->nr_rows || !system->rows[cpu]) {
		if (!session->options.cli.cpus &&
		    pmucnt_snapshot_value(snapshot, index, 0, NULL, NULL) == PMUCNT_STATE_OFFLINE)
			return -ENOENT;
		assign_row(session, cpu);
	}
	return (int)system->rows[cpu] - 1;
}

/* The time that an event missed in full, if it has no running time. */
static uint64_t missed_ns(enum pmucnt_state state, unsigned int flags, uint64_t duration_ns)
{
	/* An offline CPU does nothing, and an idle one that was not woken is caught up later. */
	if (state == PMUCNT_STATE_UNSUPPORTED || state == PMUCNT_STATE_OFFLINE ||
	    (state == PMUCNT_STATE_STALE && (flags & PMUCNT_SAMPLE_IDLE)))
		return 0;
	return duration_ns;
}

/* Fill ->values for the CPU at @index, which the earlier snapshot has at @old unless negative. */
static void subtract(const struct stat_session *session, unsigned int index, int old)
{
	const struct system *system = session->counter_data;
	const uint64_t now_ns = pmucnt_snapshot_cpu_time_ns(system->now, index);
	const uint64_t old_ns = old < 0 ? now_ns : pmucnt_snapshot_cpu_time_ns(system->before, old);

	for (unsigned int i = 0; i < session->nr_events; i++) {
		uint64_t count, running, old_count = 0, old_running = UINT64_MAX;
		enum pmucnt_state state;

		state = pmucnt_snapshot_value(system->now, index, i, &count, &running);
		if (old >= 0)
			pmucnt_snapshot_value(system->before, old, i, &old_count, &old_running);
		if (running > old_running && count >= old_count && now_ns > old_ns) {
			running -= old_running;
			system->values[i] = (struct stat_value){
				.count = count - old_count,
				.running_ns = running,
				.enabled_ns = running > now_ns - old_ns ? running : now_ns - old_ns,
				.state = PMUCNT_STATE_OK,
			};
			continue;
		}
		if (state == PMUCNT_STATE_OK)
			state = PMUCNT_STATE_STALE;
		system->values[i] = (struct stat_value){
			.enabled_ns = missed_ns(state,
						pmucnt_snapshot_cpu_flags(system->now, index),
						session->interval.duration_ns),
			.state = state,
		};
	}
}

static int find_before(const struct system *system, unsigned int index)
{
	const unsigned int cpu = pmucnt_snapshot_cpu(system->now, index);

	if (pmucnt_snapshot_instance(system->now) != pmucnt_snapshot_instance(system->before))
		return -ENOENT;
	if (pmucnt_snapshot_cpu(system->before, index) == cpu)
		return (int)index;
	return pmucnt_snapshot_find(system->before, cpu);
}

static void tally_snapshot(struct stat_session *session)
{
	struct system *system = session->counter_data;
	struct pmucnt_snapshot *const now = system->now;
	const unsigned int nr_cpus = pmucnt_snapshot_nr_cpus(now);
	const uint64_t now_ns = pmucnt_snapshot_time_ns(now);

	stat_tally_clear(session, &session->interval);
	session->interval.duration_ns = now_ns - pmucnt_snapshot_time_ns(system->before);
	session->interval.end_ns = now_ns - system->start_ns;
	for (unsigned int i = 0; i < nr_cpus; i++) {
		const int row = find_row(session, now, i);

		if (row < 0)
			continue;
		subtract(session, i, find_before(system, i));
		stat_tally_count(session, row, system->values);
	}
	system->now = system->before;
	system->before = now;
}

/* The phase makes intervals run from the start, as perf's do. */
static int subscribe(struct system *system, const struct cli_source *cli)
{
	const uint64_t step_ns = pmucnt_source_min_interval_ns(cli->source);
	struct pmucnt_subscription_options options = {
		.size = sizeof(options),
		.interval_ns = cli->interval_ns,
		.phase_ns = system->start_ns % cli->interval_ns,
	};

	if (step_ns > CLI_NS_PER_MS)
		options.phase_ns -= options.phase_ns % step_ns;
	cli_check(pmucnt_subscription_open(cli->source, &options, &system->subscription));
	return pmucnt_subscription_fd(system->subscription);
}

static int system_start(struct stat_session *session, pid_t child)
{
	const struct cli_source *cli = &session->options.cli;
	struct system *system = session->counter_data;

	cli_check(pmucnt_source_read(cli->source, system->before));
	system->start_ns = pmucnt_snapshot_time_ns(system->before);
	/* A CPU's place is known only while it is online, and it may not be so at the end. */
	for (unsigned int i = 0; i < pmucnt_snapshot_nr_cpus(system->before); i++)
		find_row(session, system->before, i);
	return cli->interval_ns ? subscribe(system, cli) : -1;
}

static bool system_next(struct stat_session *session)
{
	const struct system *system = session->counter_data;
	const int err = pmucnt_subscription_read(system->subscription, system->now, 0);

	if (err == -EAGAIN || err == -EINTR)
		return false;
	cli_check(err);
	tally_snapshot(session);
	return true;
}

static void system_read(struct stat_session *session)
{
	const struct system *system = session->counter_data;

	cli_check(pmucnt_source_read(session->options.cli.source, system->now));
	tally_snapshot(session);
}

static void system_stop(struct stat_session *session)
{
	struct system *system = session->counter_data;

	pmucnt_subscription_close(system->subscription);
	system->subscription = NULL;
}

static void system_close(struct stat_session *session)
{
	struct system *system = session->counter_data;

	pmucnt_snapshot_free(system->before);
	pmucnt_snapshot_free(system->now);
	free(system->values);
	free(system->rows);
	free(system);
}

const struct stat_counter stat_system_counter = {
	.open = system_open,
	.start = system_start,
	.next = system_next,
	.read = system_read,
	.stop = system_stop,
	.close = system_close,
};
