/* SPDX-License-Identifier: GPL-2.0-only */
/* Objects: the programs and libraries that processes map, identified before they can change. */
#ifndef PROFILE_OBJECTS_H
#define PROFILE_OBJECTS_H

#include <sys/types.h>

#include "profile/format/format.h"
#include "profile/format/intern.h"

#define OBJECTS_OFFSETS_MAX (1U << 22)

struct mapping {
	pid_t pid;
	uint64_t start;
	uint64_t size;
	uint64_t offset;
	uint64_t inode;
	uint64_t time_ns; /* by the wall clock, or 0 if it was read from /proc just now */
	const char *path;
};

struct object {
	struct profile_object stored;
	uint32_t id;
	/* Keeps the file within reach until its names are stored; or -1. */
	int fd;
	uint64_t opened_round;
	struct intern offsets; /* those that were sampled */
};

/* All zero is empty. */
struct objects {
	struct intern table;
	bool keep; /* files are needed later, for their names or their unwind tables */
	uint64_t round; /* counts the calls of objects_sweep() */
	size_t nr_held;
	uint32_t nr_offsets;
};

/* Return an object that lasts as long as @objects, or NULL for memory that no file backs. */
const struct object *objects_get(struct objects *objects, const struct mapping *mapping);
/* Note that @offset of @object will need a name. @mapping has the pid, start and size of its range. */
void objects_sampled(struct objects *objects, const struct object *object, uint64_t offset,
		     struct mapping *mapping);
/* Let go of the files that have gone without a sample since the call before the last. */
void objects_sweep(struct objects *objects);
void objects_clear(struct objects *objects);

#endif /* PROFILE_OBJECTS_H */
