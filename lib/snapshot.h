/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inside of a snapshot: the module's own record, so that reading one needs no decoding. */
#ifndef PMUCNT_LIB_SNAPSHOT_H
#define PMUCNT_LIB_SNAPSHOT_H

#include <linux/pmucnt.h>
#include <pmucnt/cpuset.h>
#include <pmucnt/snapshot.h>

#include "base.h"

struct pmucnt_snapshot {
	/* Never NULL, and always a valid record between calls. */
	struct pmucnt_rec_header *record;
	size_t capacity;
};

/* Make room for a record of @size bytes, keeping the present one. */
int pmucnt_snapshot_reserve(struct pmucnt_snapshot *snapshot, size_t size);
/* Make a snapshot a copy of @record. */
int pmucnt_snapshot_load(struct pmucnt_snapshot *snapshot, const struct pmucnt_rec_header *record);
void pmucnt_snapshot_clear(struct pmucnt_snapshot *snapshot);

static inline struct pmucnt_rec_cpu *record_cpu(const struct pmucnt_rec_header *record,
						unsigned int index)
{
	return (void *)((char *)record + record->cpus_offset + (size_t)index * record->cpu_stride);
}

static inline struct pmucnt_rec_value *record_value(const struct pmucnt_rec_header *record,
						    const struct pmucnt_rec_cpu *cpu,
						    unsigned int event)
{
	return (void *)((char *)cpu + record->values_offset + (size_t)event * record->value_stride);
}

static inline enum pmucnt_state value_state(const struct pmucnt_rec_value *value)
{
	return value->state <= PMUCNT_CTR_STATE_UNSUPPORTED ? value->state : PMUCNT_STATE_UNKNOWN;
}

#endif /* PMUCNT_LIB_SNAPSHOT_H */
