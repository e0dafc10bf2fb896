/* SPDX-License-Identifier: GPL-2.0-only */
/* What processes have mapped, identified while the files are still the ones that were mapped. */
#ifndef PROFILE_OBJECTS_H
#define PROFILE_OBJECTS_H

#include <sys/types.h>

#include "format.h"
#include "intern.h"

struct mapping {
	pid_t pid;
	uint64_t start;
	uint64_t size;
	uint64_t offset;
	uint64_t inode;
	uint64_t time_ns; /* by the wall clock, or 0 if it was read from /proc just now */
	const char *path;
};

/* Return an object that lasts as long as @objects, or NULL for memory that no file backs. */
const struct profile_object *objects_get(struct intern *objects, const struct mapping *mapping);

#endif /* PROFILE_OBJECTS_H */
