/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counters for services, containers and pods. They are sums of intervals, in each of which every count
 * goes to exactly one series of a kind. So none falls, and their increases add up to the CPUs'.
 */
#ifndef EXPORTER_WORKLOADS_H
#define EXPORTER_WORKLOADS_H

#include "buffer.h"
#include "source.h"

/* A set of kinds has this bit for each. */
#define WORKLOAD_KIND(level) (1U << ((level)-PMUCNT_LEVEL_SERVICE))
#define NR_WORKLOAD_KINDS (PMUCNT_LEVEL_POD - PMUCNT_LEVEL_SERVICE + 1)
#define ALL_WORKLOAD_KINDS ((1U << NR_WORKLOAD_KINDS) - 1)

struct workloads;

/* For the open source of @cli, which must outlive them. Each kind has at most @limit workloads. */
struct workloads *workloads_new(struct cli_source *cli, unsigned int kinds, size_t limit);
void workloads_free(struct workloads *workloads);
/* Call after each read of that source. For the first, @from is @to. */
void workloads_update(struct workloads *workloads, const struct pmucnt_snapshot *from,
		      const struct pmucnt_snapshot *to);
void workloads_write(struct cli_buffer *out, const struct workloads *workloads);

#endif /* EXPORTER_WORKLOADS_H */
