/* SPDX-License-Identifier: GPL-2.0-only */
/* The pieces of Prometheus's text format. */
#ifndef EXPORTER_SYNTAX_H
#define EXPORTER_SYNTAX_H

#include "buffer.h"

/* The longest value of a label that is never cut. */
#define LABEL_MAX 1024

/* The events always start with these two. */
enum {
	CYCLES,
	INSTRUCTIONS,
	FIRST_EXTRA
};

void write_family(struct cli_buffer *out, const char *name, const char *type, const char *help);
/* Write a label, whose value may hold any byte. The second puts a comma before it. */
void write_first_label(struct cli_buffer *out, const char *name, const char *value);
void write_label(struct cli_buffer *out, const char *name, const char *value);
/* Close a sample's labels, and end it with its value. */
void end_count(struct cli_buffer *out, uint64_t count);
void end_seconds(struct cli_buffer *out, uint64_t ns);

#endif /* EXPORTER_SYNTAX_H */
