/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inside of a topology, shared with the code that fills one from sysfs. */
#ifndef PMUCNT_LIB_TOPOLOGY_H
#define PMUCNT_LIB_TOPOLOGY_H

#include <linux/pmucnt.h>
#include <pmucnt/topology.h>

#include "cpuset.h"

/* In place of an id: not read yet, or the CPU was offline; and not to be had at all. */
#define TOPOLOGY_UNREAD (-1)
#define TOPOLOGY_ABSENT (-2)

#define TOPOLOGY_LEVELS (PMUCNT_LEVEL_TYPE + 1)
#define TOPOLOGY_MAX_TYPES 64

struct topology_cpu {
	int id[TOPOLOGY_LEVELS];
};

struct pmucnt_topology {
	/* NULL in a topology that is made by hand. */
	char *sysfs;
	/* Indexed by CPU number. */
	struct topology_cpu *cpus;
	unsigned int nr_cpus;
	struct pmucnt_cpuset present;
	struct pmucnt_cpuset isolated;
	bool present_read;
	bool isolated_read;
	bool level_read[TOPOLOGY_LEVELS];
	int next_id[TOPOLOGY_LEVELS];
	char *types[TOPOLOGY_MAX_TYPES];
	unsigned int nr_types;
};

/* Make ->cpus reach @cpu. */
int pmucnt_topology_reserve(struct pmucnt_topology *topology, unsigned int cpu);
/* The id of the core type @name, which is added if it is new. */
int pmucnt_topology_type_id(struct pmucnt_topology *topology, const char *name);

/* Add the CPUs that the file @name of devices/system/cpu lists, if there is one, to @set. */
int pmucnt_sysfs_cpus(const struct pmucnt_topology *topology, const char *name,
		      struct pmucnt_cpuset *set);
/* Look up one level of a CPU that is within ->cpus, and of its siblings if that comes free. */
void pmucnt_sysfs_place(struct pmucnt_topology *topology, unsigned int cpu,
			enum pmucnt_level level);
int pmucnt_sysfs_kernel_id(const struct pmucnt_topology *topology, unsigned int cpu,
			   enum pmucnt_level level, int *id);

/* For those who must not take a lack of memory or descriptors for "no CPU is isolated". */
int pmucnt_topology_read_lists(struct pmucnt_topology *topology);

#endif /* PMUCNT_LIB_TOPOLOGY_H */
