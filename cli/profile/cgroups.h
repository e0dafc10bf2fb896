/* SPDX-License-Identifier: GPL-2.0-only */
/* Paths for the ids that samples carry, in the hierarchy that has the perf_event controller. */
#ifndef PROFILE_CGROUPS_H
#define PROFILE_CGROUPS_H

#include <sys/types.h>

#include "intern.h"

struct cgroups {
	struct intern paths; /* from an id to an allocated path */
};

/* Learn the cgroups that exist now. */
void cgroups_load(struct cgroups *cgroups);
void cgroups_add(struct cgroups *cgroups, uint64_t id, const char *path);

/* Return the path of a cgroup in which @tid was seen, or "" if it is not known. */
const char *cgroups_path(struct cgroups *cgroups, uint64_t id, pid_t tid);
void cgroups_clear(struct cgroups *cgroups);

#endif /* PROFILE_CGROUPS_H */
