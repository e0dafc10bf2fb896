// SPDX-License-Identifier: LGPL-2.1-or-later
/* What all sources share, and the choice among them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "source.h"

static const struct {
	const char *name;
	int (*open)(struct pmucnt_source *source);
} kinds[] = {
	[PMUCNT_SOURCE_DEVICE] = { "device", pmucnt_device_open },
	[PMUCNT_SOURCE_NETLINK] = { "netlink", pmucnt_netlink_open },
	[PMUCNT_SOURCE_PERF] = { "perf", pmucnt_perf_open },
};

int pmucnt_basic_events(struct pmucnt_event_list **list)
{
	if (pmucnt_event_list_new(list))
		return pmucnt_no_memory();
	if (pmucnt_event_list_parse(*list, "cycles,instructions")) {
		pmucnt_event_list_free(*list);
		*list = NULL;
		return pmucnt_no_memory();
	}
	return 0;
}

int pmucnt_source_check_cpus(const struct pmucnt_source *source)
{
	const struct pmucnt_cpuset *present;
	char list[64];
	int cpu;

	if (!source->cpus)
		return 0;
	present = pmucnt_topology_cpus(source->topology);
	if (!pmucnt_cpuset_format(present, list, sizeof(list)))
		return 0;
	pmucnt_cpuset_for_each(cpu, source->cpus) {
		if (!pmucnt_cpuset_has(present, cpu))
			return pmucnt_fail(-ENODEV, "there is no CPU %d; this machine has %s", cpu,
					   list);
	}
	return 0;
}

void pmucnt_source_close(struct pmucnt_source *source)
{
	if (!source)
		return;
	if (source->ops.close)
		source->ops.close(source->data);
	for (unsigned int i = 0; i < source->nr_events; i++)
		free(source->event_names[i]);
	free(source->event_names);
	pmucnt_event_list_free(source->events);
	pmucnt_cpuset_free(source->cpus);
	pmucnt_topology_free(source->topology);
	free(source->fallback);
	free(source->name);
	free(source);
}

static int set_names(struct pmucnt_source *source, const char *name, const char *const *events,
		     unsigned int nr_events)
{
	source->name = strdup(name);
	source->event_names = calloc(nr_events ?: 1, sizeof(char *));
	if (!source->name || !source->event_names)
		return pmucnt_no_memory();
	for (; source->nr_events < nr_events; source->nr_events++) {
		source->event_names[source->nr_events] = strdup(events[source->nr_events]);
		if (!source->event_names[source->nr_events])
			return pmucnt_no_memory();
	}
	return 0;
}

static int name_live_source(struct pmucnt_source *source)
{
	const unsigned int count = pmucnt_event_list_count(source->events);
	const char *names[PMUCNT_EVENT_LIST_MAX];

	for (unsigned int i = 0; i < count; i++)
		names[i] = pmucnt_event_name(pmucnt_event_list_get(source->events, i));
	return set_names(source, kinds[source->kind].name, names, count);
}

static int open_kind(struct pmucnt_source *source, enum pmucnt_source_kind kind)
{
	int err;

	source->kind = kind;
	source->min_interval_ns = SOURCE_MIN_INTERVAL_NS;
	err = kinds[kind].open(source);
	if (!err)
		return 0;

	if (source->ops.close)
		source->ops.close(source->data);
	memset(&source->ops, 0, sizeof(source->ops));
	if (source->default_events) {
		pmucnt_event_list_free(source->events);
		source->events = NULL;
	}
	return err;
}

/* Whether another way to read could do better, as it could not with a CPU that does not exist. */
static bool is_worth_falling_back(int err)
{
	return err == -ENOENT || err == -EACCES || err == -EOPNOTSUPP || err == -ENOSPC;
}

/* A container may lack the node and still reach netlink, or have neither. */
static int open_module(struct pmucnt_source *source)
{
	char denied[PMUCNT_ERROR_SIZE] = "";
	int err;

	err = open_kind(source, PMUCNT_SOURCE_DEVICE);
	if (err != -ENOENT && err != -EACCES)
		return err;
	if (err == -EACCES)
		snprintf(denied, sizeof(denied), "%s", pmucnt_last_error());

	err = open_kind(source, PMUCNT_SOURCE_NETLINK);
	return err == -ENOENT && denied[0] ? pmucnt_fail(-EACCES, "%s", denied) : err;
}

static int open_auto(struct pmucnt_source *source)
{
	int err = open_module(source);

	if (!is_worth_falling_back(err))
		return err;
	if (source->flags & PMUCNT_SOURCE_NO_WAKE)
		return pmucnt_fail(err, "%s, and only the module can leave idle CPUs asleep",
				   pmucnt_last_error());
	source->fallback = strdup(pmucnt_last_error());
	if (!source->fallback)
		return pmucnt_no_memory();

	err = open_kind(source, PMUCNT_SOURCE_PERF);
	if (err && err != -ENODEV)
		return pmucnt_fail(err, "%s, and %s", source->fallback, pmucnt_last_error());
	return err;
}

static int copy_events(struct pmucnt_source *source, const struct pmucnt_event_list *events)
{
	if (!pmucnt_event_list_count(events))
		return pmucnt_fail(-EINVAL, "the list of events is empty");
	if (pmucnt_event_list_new(&source->events))
		return pmucnt_no_memory();
	for (size_t i = 0; i < pmucnt_event_list_count(events); i++) {
		if (pmucnt_event_list_add(source->events, pmucnt_event_list_get(events, i)))
			return pmucnt_no_memory();
	}
	return 0;
}

static int take_options(struct pmucnt_source *source, const struct pmucnt_source_options *options)
{
	if ((unsigned int)options->kind > PMUCNT_SOURCE_PERF)
		return pmucnt_fail(-EINVAL, "%d is not a kind of source to open", options->kind);
	if (options->flags & ~PMUCNT_SOURCE_NO_WAKE)
		return pmucnt_fail(-EINVAL, "unknown flags in %#x", options->flags);
	if (options->cpus && pmucnt_cpuset_next(options->cpus, -1) < 0)
		return pmucnt_fail(-EINVAL, "the CPU list is empty");

	source->flags = options->flags;
	source->default_events = !options->events;
	if (pmucnt_topology_open(NULL, &source->topology) ||
	    (options->cpus && pmucnt_cpuset_dup(options->cpus, &source->cpus)))
		return -ENOMEM;
	return options->events ? copy_events(source, options->events) : 0;
}

int pmucnt_source_open(const struct pmucnt_source_options *options, struct pmucnt_source **source)
{
	struct pmucnt_source_options opts;
	struct pmucnt_source *new;
	int err;

	err = sized_copy(&opts, sizeof(opts), options);
	if (err)
		return err;
	new = calloc(1, sizeof(*new));
	if (!new)
		return pmucnt_no_memory();

	err = take_options(new, &opts);
	if (!err)
		err = opts.kind == PMUCNT_SOURCE_AUTO ? open_auto(new) : open_kind(new, opts.kind);
	if (!err)
		err = name_live_source(new);
	if (err) {
		pmucnt_source_close(new);
		return err;
	}
	*source = new;
	return 0;
}

static int check_desc(const struct pmucnt_source_desc *desc, const struct pmucnt_source_ops *ops)
{
	if (!desc->name || !desc->event_names || !desc->nr_events ||
	    desc->nr_events > PMUCNT_MAX_EVENTS)
		return pmucnt_fail(-EINVAL, "a source needs a name and from 1 to %d events",
				   PMUCNT_MAX_EVENTS);
	for (unsigned int i = 0; i < desc->nr_events; i++) {
		if (!desc->event_names[i])
			return pmucnt_fail(-EINVAL, "event %u of the source has no name", i);
	}
	if (ops->subscribe && !ops->next)
		return pmucnt_fail(-EINVAL, "a source that can subscribe needs a next operation");
	return 0;
}

int pmucnt_source_new(const struct pmucnt_source_desc *desc, struct pmucnt_source **source)
{
	struct pmucnt_source_desc d;
	struct pmucnt_source_ops ops;
	struct pmucnt_source *new;
	int err;

	err = sized_copy(&d, sizeof(d), desc);
	if (!err)
		err = sized_copy(&ops, sizeof(ops), d.ops);
	if (!err)
		err = check_desc(&d, &ops);
	if (err)
		return err;

	new = calloc(1, sizeof(*new));
	if (!new || set_names(new, d.name, d.event_names, d.nr_events) ||
	    (!d.topology && pmucnt_topology_open(NULL, &d.topology))) {
		pmucnt_source_close(new);
		return pmucnt_no_memory();
	}
	new->kind = PMUCNT_SOURCE_CUSTOM;
	new->ops = ops;
	new->data = d.data;
	new->topology = d.topology;
	new->min_interval_ns = SOURCE_MIN_INTERVAL_NS;
	*source = new;
	return 0;
}

enum pmucnt_source_kind pmucnt_source_get_kind(const struct pmucnt_source *source)
{
	return source->kind;
}

const char *pmucnt_source_name(const struct pmucnt_source *source)
{
	return source->name;
}

const char *pmucnt_source_fallback(const struct pmucnt_source *source)
{
	return source->fallback;
}

unsigned int pmucnt_source_nr_events(const struct pmucnt_source *source)
{
	return source->nr_events;
}

const char *pmucnt_source_event_name(const struct pmucnt_source *source, unsigned int event)
{
	return event < source->nr_events ? source->event_names[event] : NULL;
}

struct pmucnt_topology *pmucnt_source_topology(struct pmucnt_source *source)
{
	return source->topology;
}

uint64_t pmucnt_source_min_interval_ns(const struct pmucnt_source *source)
{
	return source->min_interval_ns;
}

/* A CPU may be read in the slot after the one in which its snapshot began. */
static uint64_t latest_time_ns(const struct pmucnt_rec_header *record)
{
	uint64_t latest = record->time_ns;

	for (unsigned int i = 0; i < record->nr_cpus; i++) {
		if (record_cpu(record, i)->time_ns > latest)
			latest = record_cpu(record, i)->time_ns;
	}
	return latest;
}

/*
 * Slots are in the module's time, which a time namespace can set apart from ours. So the end of the
 * slot is kept as a time of our own clock, no earlier than the true one.
 */
static int read_in_new_slot(struct pmucnt_source *source, struct pmucnt_snapshot *snapshot)
{
	const struct timespec slot = {
		.tv_sec = (time_t)(source->next_slot_ns / NS_PER_S),
		.tv_nsec = (long)(source->next_slot_ns % NS_PER_S),
	};
	int err;

	while (pmucnt_boottime_ns() < source->next_slot_ns &&
	       clock_nanosleep(CLOCK_BOOTTIME, TIMER_ABSTIME, &slot, NULL) == EINTR)
		;
	err = source->ops.read(source->data, snapshot);
	if (!err)
		source->next_slot_ns = pmucnt_boottime_ns() + source->min_interval_ns -
				       latest_time_ns(snapshot->record) % source->min_interval_ns;
	return err;
}

int pmucnt_source_read(struct pmucnt_source *source, struct pmucnt_snapshot *snapshot)
{
	if (!source->ops.read)
		return pmucnt_fail(-EOPNOTSUPP, "the source '%s' has no fresh snapshots",
				   source->name);
	if (source->min_interval_ns > SOURCE_MIN_INTERVAL_NS)
		return read_in_new_slot(source, snapshot);
	return source->ops.read(source->data, snapshot);
}
