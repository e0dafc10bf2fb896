/* SPDX-License-Identifier: GPL-2.0-only */
/* The profile's file. A run that never starts leaves things as they were. */
#ifndef PROFILE_OUTPUT_H
#define PROFILE_OUTPUT_H

#include <stdbool.h>

#include <pmucnt/block.h>

/* Make sure that @path can be written, or explain and exit. */
void output_reserve(const char *path, bool force);

/* These two return 0 or a negative errno. Only now is an existing file emptied. */
int output_start(struct pmucnt_block_writer **writer);
int output_close(struct pmucnt_block_writer *writer);

#endif /* PROFILE_OUTPUT_H */
