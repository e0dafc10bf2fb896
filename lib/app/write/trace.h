/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The spans of time that regions took, kept for pmucnt_trace_write(). */
#ifndef PMUCNT_LIB_APP_WRITE_TRACE_H
#define PMUCNT_LIB_APP_WRITE_TRACE_H

#include <stdio.h>
#include <sys/types.h>

#include "registry.h"

void pmucnt__trace_add(const struct app_item *region, unsigned int instrument, pid_t tid,
		       uint64_t start_ns, uint64_t duration_ns);
/* The same, for work that was queued and then submitted to a device before it started. */
void pmucnt__trace_add_queued(const struct app_item *region, unsigned int instrument, pid_t tid,
			      uint64_t start_ns, uint64_t duration_ns, uint64_t queued_ns,
			      uint64_t submitted_ns);
int pmucnt__trace_print(FILE *out);
void pmucnt__trace_reset(void);

#endif /* PMUCNT_LIB_APP_WRITE_TRACE_H */
