/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inside of a source, and what each kind supplies. */
#ifndef PMUCNT_LIB_SOURCE_H
#define PMUCNT_LIB_SOURCE_H

#include <pmucnt/source.h>

#include "cpu/cpuset.h"
#include "snapshot.h"

#define SOURCE_OWNERS (PMUCNT_SOURCE_CGROUPS | PMUCNT_SOURCE_PROCESSES)
#define SOURCE_MIN_INTERVAL_NS NS_PER_MS
/* The slots of a reader without CAP_PERFMON. Its cgroups are renewed only once a second. */
#define SOURCE_SLOT_NS (10 * NS_PER_MS)
#define SOURCE_MAX_INTERVAL_NS (86400 * NS_PER_S)

struct source_event {
	char *name;
	char *unit; /* NULL for a plain count */
	double scale;
};

struct pmucnt_source {
	enum pmucnt_source_kind kind;
	struct pmucnt_source_ops ops;
	void *data;
	/* Or NULL: whether a subscription's next sample will most likely have to be waited for. */
	bool (*is_drained)(const void *cursor);
	char *name;
	/* Why it does without the module: in words, and as a negative errno. */
	char *fallback;
	int refusal;
	struct source_event *about;
	unsigned int nr_events;
	struct pmucnt_topology *topology;
	bool takes_turns;
	uint64_t min_interval_ns;
	/* When a reader without CAP_PERFMON can next get a new sample. */
	uint64_t next_slot_ns;

	/* With PMUCNT_SOURCE_PROCESSES or @cgroups, @flags have PMUCNT_SOURCE_CGROUPS too. */
	unsigned int flags;
	char **cgroups;

	/* What else a live source was asked for. With @default_events, its kind fills @events. */
	pmucnt_namer_fn namer;
	void *namer_data;
	struct pmucnt_cpuset *cpus;
	struct pmucnt_event_list *events;
	bool default_events;
};

/* Each sets ->ops and ->data. It sets ->ops.close first, which is called even if it fails. */
int pmucnt_device_open(struct pmucnt_source *source);
int pmucnt_netlink_open(struct pmucnt_source *source);
int pmucnt_perf_open(struct pmucnt_source *source);

/* Give a live source its name, and the names and units of its ->events. */
int pmucnt_source_name_live(struct pmucnt_source *source, const char *name);
int pmucnt_source_set_flags(struct pmucnt_source *source, unsigned int flags,
			    const char *const *cgroups);
/* Make a list of cycles and instructions. */
int pmucnt_basic_events(struct pmucnt_event_list **list);
/* Fail with -ENODEV if sysfs shows that one of ->cpus is not present. */
int pmucnt_source_check_cpus(const struct pmucnt_source *source);
int pmucnt_source_check_interval(const struct pmucnt_source *source, uint64_t interval_ns,
				 uint64_t phase_ns);

#endif /* PMUCNT_LIB_SOURCE_H */
