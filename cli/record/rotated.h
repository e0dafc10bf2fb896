/* SPDX-License-Identifier: GPL-2.0-only */
/* The finished files of a rotation: PATH.1, PATH.2 and so on, the oldest having the lowest number. */
#ifndef CLI_RECORD_ROTATED_H
#define CLI_RECORD_ROTATED_H

#include <stdint.h>

/* The highest number in use, or 0. */
uint64_t rotated_last(const char *path);
/* Give @path the first free number above @last, and return that. */
uint64_t rotated_add(const char *path, uint64_t last);
/* Remove all but the newest @keep recordings. Files that are not recordings are left alone. */
void rotated_prune(const char *path, uint64_t keep);

#endif /* CLI_RECORD_ROTATED_H */
