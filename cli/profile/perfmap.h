/* SPDX-License-Identifier: GPL-2.0-only */
/* The /tmp/perf-PID.map in which a JIT compiler names its code, one "START SIZE NAME" a line. */
#ifndef PROFILE_PERFMAP_H
#define PROFILE_PERFMAP_H

#include <stdio.h>

#include "intern.h"
#include "ranges.h"

/* All zero is empty. */
struct perfmap {
	struct ranges symbols;
	struct intern names;
	off_t consumed;
};

/*
 * Add the lines that @file has gained since the last call, skipping bad ones. A last line without
 * an end counts only if the file is @complete.
 */
void perfmap_read(struct perfmap *map, FILE *file, bool complete);
const char *perfmap_find(const struct perfmap *map, uint64_t address);
void perfmap_clear(struct perfmap *map);

#endif /* PROFILE_PERFMAP_H */
