/* SPDX-License-Identifier: GPL-2.0-only */
/* Counters for sockets and other groups of CPUs. They are sums of intervals, as CPUs come and go. */
#ifndef EXPORTER_GROUPS_H
#define EXPORTER_GROUPS_H

#include "buffer.h"
#include "source.h"

struct groups;

/* For the open source of @cli, which must outlive them. */
struct groups *groups_new(struct cli_source *cli, enum pmucnt_level level);
void groups_free(struct groups *groups);
/* As workloads_update(). */
void groups_update(struct groups *groups, const struct pmucnt_snapshot *from,
		   const struct pmucnt_snapshot *to);
void groups_write(struct cli_buffer *out, const struct groups *groups);

#endif /* EXPORTER_GROUPS_H */
