// SPDX-License-Identifier: GPL-2.0-only
/*
 * A source for when stat's default events do not all fit in the PMU. The module would pin the first
 * and starve the last. Here it gives only those that cost it no further counter, and the others take
 * turns through perf. Both parts are read together, so the timer is the perf source's.
 */
#include <stdlib.h>
#include <string.h>

#include "stat.h"

enum {
	MODULE,
	PERF,
	NR_PARTS
};

struct turns {
	struct part {
		struct pmucnt_source *source;
		struct pmucnt_snapshot *snapshot;
	} parts[NR_PARTS];
	struct pmucnt_subscription *timer;
	unsigned int nr_events;
	struct place {
		unsigned int part;
		unsigned int event; /* its index in that part */
	} places[];
};

static void merge_cpu(const struct turns *turns, unsigned int index, struct pmucnt_snapshot *merged)
{
	const unsigned int cpu = pmucnt_snapshot_cpu(merged, index);

	for (unsigned int i = 0; i < turns->nr_events; i++) {
		const struct pmucnt_snapshot *from = turns->parts[turns->places[i].part].snapshot;
		const int at = pmucnt_snapshot_find(from, cpu);
		uint64_t count, running_ns;
		enum pmucnt_state state;

		if (at < 0)
			continue;
		state = pmucnt_snapshot_value(from, at, turns->places[i].event, &count,
					      &running_ns);
		pmucnt_snapshot_set_value(merged, index, i, state, count, running_ns);
	}
}

/* The perf part has just been read. */
static int read_module_and_merge(const struct turns *turns, struct pmucnt_snapshot *merged)
{
	struct pmucnt_snapshot *const head = turns->parts[MODULE].snapshot;
	int err = pmucnt_source_read(turns->parts[MODULE].source, head);
	const struct pmucnt_snapshot_desc desc = {
		.size = sizeof(desc),
		.nr_events = turns->nr_events,
		.instance = pmucnt_snapshot_instance(head),
		.time_ns = pmucnt_snapshot_time_ns(head),
		.monotonic_ns = pmucnt_snapshot_monotonic_ns(head),
		.realtime_ns = pmucnt_snapshot_realtime_ns(head),
	};

	if (!err)
		err = pmucnt_snapshot_begin(merged, &desc);
	for (unsigned int i = 0; !err && i < pmucnt_snapshot_nr_cpus(head); i++) {
		const int index = pmucnt_snapshot_add_cpu(merged, pmucnt_snapshot_cpu(head, i),
							  pmucnt_snapshot_cpu_time_ns(head, i),
							  pmucnt_snapshot_cpu_flags(head, i));

		if (index < 0)
			return index;
		merge_cpu(turns, index, merged);
	}
	return err;
}

static int turns_read(void *data, struct pmucnt_snapshot *snapshot)
{
	const struct turns *turns = data;

	return pmucnt_source_read(turns->parts[PERF].source, turns->parts[PERF].snapshot) ?:
		       read_module_and_merge(turns, snapshot);
}

/* stat has one subscription at a time. */
static int turns_subscribe(void *data, const struct pmucnt_subscription_options *options,
			   void **cursor, int *fd)
{
	struct turns *turns = data;
	const int err = pmucnt_subscription_open(turns->parts[PERF].source, options, &turns->timer);

	if (!err)
		*fd = pmucnt_subscription_fd(turns->timer);
	return err;
}

static int turns_next(void *data, struct pmucnt_snapshot *snapshot)
{
	const struct turns *turns = data;

	return pmucnt_subscription_read(turns->timer, turns->parts[PERF].snapshot, 0) ?:
		       read_module_and_merge(turns, snapshot);
}

static void turns_unsubscribe(void *data)
{
	const struct turns *turns = data;

	pmucnt_subscription_close(turns->timer);
}

static void turns_close(void *data)
{
	struct turns *turns = data;

	for (int i = 0; i < NR_PARTS; i++) {
		pmucnt_snapshot_free(turns->parts[i].snapshot);
		pmucnt_source_close(turns->parts[i].source);
	}
	free(turns);
}

static bool has_event(const struct pmucnt_source *source, const char *name)
{
	for (unsigned int i = 0; i < pmucnt_source_nr_events(source); i++) {
		if (!strcmp(pmucnt_source_event_name(source, i), name))
			return true;
	}
	return false;
}

/* Put each event in one of @lists. Returns false if the module has gone. */
static bool divide(struct turns *turns, const struct cli_source *cli,
		   struct pmucnt_event_list *lists[NR_PARTS])
{
	const struct pmucnt_source_options options = {
		.size = sizeof(options),
		.kind = pmucnt_source_get_kind(cli->source)
	};
	struct pmucnt_source *held;

	if (pmucnt_source_open(&options, &held))
		return false;
	for (unsigned int i = 0; i < turns->nr_events; i++) {
		const struct pmucnt_event *event = pmucnt_event_list_get(cli->events, i);
		const bool needs_counter = (pmucnt_event_flags(event) & PMUCNT_EVENT_CORE) &&
					   !has_event(held, pmucnt_event_name(event));
		const unsigned int part = needs_counter ? PERF : MODULE;

		turns->places[i] = (struct place){ part, pmucnt_event_list_count(lists[part]) };
		cli_check(pmucnt_event_list_add(lists[part], event));
	}
	pmucnt_source_close(held);
	return true;
}

static bool open_parts(struct turns *turns, const struct cli_source *cli)
{
	struct pmucnt_event_list *lists[NR_PARTS];
	bool opened;

	for (int i = 0; i < NR_PARTS; i++)
		cli_check(pmucnt_event_list_new(&lists[i]));
	opened = divide(turns, cli, lists);
	for (int i = 0; i < NR_PARTS; i++) {
		const struct pmucnt_source_options options = {
			.size = sizeof(options),
			.kind = i == PERF ? PMUCNT_SOURCE_PERF :
					    pmucnt_source_get_kind(cli->source),
			.cpus = cli->cpus,
			.events = lists[i],
		};

		cli_check(pmucnt_snapshot_new(&turns->parts[i].snapshot));
		opened = opened && !pmucnt_source_open(&options, &turns->parts[i].source);
		pmucnt_event_list_free(lists[i]);
	}
	return opened;
}

/* Replace the module's source in @cli. It stays if this user may not count CPUs through perf. */
void stat_take_turns(struct cli_source *cli)
{
	static const struct pmucnt_source_ops ops = {
		.size = sizeof(ops),
		.read = turns_read,
		.subscribe = turns_subscribe,
		.next = turns_next,
		.unsubscribe = turns_unsubscribe,
		.close = turns_close,
	};
	const unsigned int count = pmucnt_source_nr_events(cli->source);
	struct turns *turns =
		cli_check_alloc(calloc(1, sizeof(*turns) + count * sizeof(turns->places[0])));
	const char *names[PMUCNT_EVENT_LIST_MAX];
	const struct pmucnt_source_desc desc = {
		.size = sizeof(desc),
		.name = pmucnt_source_name(cli->source),
		.ops = &ops,
		.data = turns,
		.event_names = names,
		.nr_events = count,
	};
	struct pmucnt_source *merged;

	turns->nr_events = count;
	if (!open_parts(turns, cli)) {
		turns_close(turns);
		return;
	}
	for (unsigned int i = 0; i < count; i++)
		names[i] = pmucnt_source_event_name(cli->source, i);
	cli_check(pmucnt_source_new(&desc, &merged));
	pmucnt_source_close(cli->source);
	cli->source = merged;
}
