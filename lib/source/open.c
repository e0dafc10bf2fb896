// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opening a live source, and the choice among their kinds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "divide.h"
#include "event/internal.h"
#include "source.h"
#include "util/cgroup.h"

static const struct {
	const char *name;
	int (*open)(struct pmucnt_source *source);
} kinds[] = {
	[PMUCNT_SOURCE_DEVICE] = { "device", pmucnt_device_open },
	[PMUCNT_SOURCE_NETLINK] = { "netlink", pmucnt_netlink_open },
	[PMUCNT_SOURCE_PERF] = { "perf", pmucnt_perf_open },
};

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
	source->is_drained = NULL;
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
	source->refusal = err;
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
	return pmucnt_event_list_new(&source->events) ?:
		       pmucnt_event_list_copy(source->events, events, NULL);
}

/* A name that was mistyped must not read as a cgroup that never ran. */
static int check_cgroups(const struct pmucnt_source *source)
{
	if (pmucnt_source_owners(source) == PMUCNT_SOURCE_CGROUPS && pmucnt_cgroups_are_v1())
		return pmucnt_fail(-ENXIO, "this machine has only cgroup v1, and pmucnt needs v2");
	for (size_t i = 0; source->cgroups && source->cgroups[i]; i++) {
		const int fd = pmucnt_cgroup_open(source->cgroups[i]);

		if (fd < 0)
			return fd;
		close(fd);
	}
	return 0;
}

static int take_options(struct pmucnt_source *source, const struct pmucnt_source_options *options)
{
	int err;

	if ((unsigned int)options->kind > PMUCNT_SOURCE_PERF)
		return pmucnt_fail(-EINVAL, "%d is not a kind of source to open", options->kind);
	if (options->flags & ~(PMUCNT_SOURCE_NO_WAKE | PMUCNT_SOURCE_BUSY | SOURCE_OWNERS))
		return pmucnt_fail(-EINVAL, "unknown flags in %#x", options->flags);
	if (options->cpus && pmucnt_cpuset_next(options->cpus, -1) < 0)
		return pmucnt_fail(-EINVAL, "the CPU list is empty");

	err = pmucnt_source_set_flags(source, options->flags, options->cgroups) ?:
		      check_cgroups(source);
	if (err)
		return err;
	source->default_events = !options->events;
	if (pmucnt_topology_open(NULL, &source->topology) ||
	    (options->cpus && pmucnt_cpuset_dup(options->cpus, &source->cpus)))
		return -ENOMEM;
	return options->events ? copy_events(source, options->events) : 0;
}

static int open_whole(const struct pmucnt_source_options *options, struct pmucnt_source **source)
{
	struct pmucnt_source *const new = calloc(1, sizeof(*new));
	int err;

	if (!new)
		return pmucnt_no_memory();
	err = take_options(new, options);
	if (!err)
		err = options->kind == PMUCNT_SOURCE_AUTO ? open_auto(new) :
							    open_kind(new, options->kind);
	if (!err)
		err = pmucnt_source_name_live(new, kinds[new->kind].name);
	if (err) {
		pmucnt_source_close(new);
		return err;
	}
	*source = new;
	return 0;
}

int pmucnt_source_open(const struct pmucnt_source_options *options, struct pmucnt_source **source)
{
	struct pmucnt_source_options opts;
	struct pmucnt_source *new;
	bool may_mix;
	int err;

	err = sized_copy(&opts, sizeof(opts), options);
	if (err)
		return err;
	opts.size = sizeof(opts);
	may_mix = opts.kind == PMUCNT_SOURCE_MIXED;
	if (may_mix)
		opts.kind = PMUCNT_SOURCE_AUTO;
	err = open_whole(&opts, &new);
	if (err)
		return err;
	/* Only the module knows of owners and of idle CPUs. */
	if (may_mix && opts.events && !(opts.flags & PMUCNT_SOURCE_NO_WAKE) &&
	    !pmucnt_source_owners(new))
		err = pmucnt_source_divide(&opts, open_whole, &new);
	if (err)
		pmucnt_source_close(new);
	else
		*source = new;
	return err;
}
