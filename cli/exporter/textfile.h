/* SPDX-License-Identifier: GPL-2.0-only */
/* The file for node_exporter's textfile collector. */
#ifndef EXPORTER_TEXTFILE_H
#define EXPORTER_TEXTFILE_H

#include <stddef.h>

/*
 * Replace @path in one step, so that a reader sees all of the old text or all of the new. Returns 0
 * or a negative errno, which is -EEXIST if @path is something other than a regular file.
 */
int textfile_write(const char *path, const char *text, size_t size);

#endif /* EXPORTER_TEXTFILE_H */
