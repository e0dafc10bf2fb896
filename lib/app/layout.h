/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The memory that a process shares with its watchers, as Documentation/application-format.md
 * defines it. Records may grow at their end; any other change needs a new version.
 */
#ifndef PMUCNT_LIB_APP_LAYOUT_H
#define PMUCNT_LIB_APP_LAYOUT_H

#include <string.h>

#include <pmucnt.h>

#define APP_MEMFD_NAME "pmucnt"
#define APP_MAGIC "PMUCNTAP"
#define APP_VERSION 1

#define APP_METRICS_MAX 16U
#define APP_ENTRIES_MAX 8192U
#define APP_SLOTS_MAX 131072U
#define APP_BLOCKS_MAX 2048U

#define APP_BLOCK_SIZE (APP_SLOTS_MAX * sizeof(uint64_t))

/* Only nr_metrics, nr_entries and nr_blocks change; they grow, by release stores. */
struct app_header {
	char magic[8];
	uint32_t version;
	uint32_t pid;
	uint64_t start_monotonic_ns;
	int64_t start_realtime_ns;
	uint32_t metrics_offset;
	uint32_t metric_size;
	uint32_t nr_metrics;
	uint32_t entries_offset;
	uint32_t entry_size;
	uint32_t nr_entries;
	uint32_t bounds_offset;
	uint32_t blocks_offset;
	uint32_t block_size;
	uint32_t nr_blocks;
};

enum app_metric_flags {
	APP_METRIC_SELECTED = 1 << 0,
	APP_METRIC_LATE = 1 << 1, /* results are submitted, and have no self */
	APP_METRIC_WORKLOAD = 1 << 2, /* results belong to no call */
	APP_METRIC_HAS_COST = 1 << 3,
	APP_METRIC_LEVEL = 1 << 4, /* the total is a level, which only one block has */
};

enum app_scale {
	APP_SCALE_NONE,
	APP_SCALE_K,
	APP_SCALE_M,
	APP_SCALE_MS,
	APP_SCALE_S,
};

/* What one instrument adds up for each region. */
struct app_metric {
	uint32_t flags;
	uint8_t unit;
	uint8_t scale;
	uint8_t state;
	uint8_t reserved;
	uint64_t cost;
	char name[144];
};

enum app_entry_type {
	APP_ENTRY_COUNTER = 1,
	APP_ENTRY_VALUE,
	APP_ENTRY_REGION,
};

enum app_entry_flags {
	APP_ENTRY_DOUBLE = 1 << 0,
	APP_ENTRY_TOTAL = 1 << 1,
	APP_ENTRY_PUBLISHED = 1 << 2, /* a variable or a callback */
	APP_ENTRY_DISABLED = 1 << 3,
	APP_ENTRY_PENDING = 1 << 4,
	APP_ENTRY_FAILED = 1 << 5,
	APP_ENTRY_BEGUN = 1 << 6, /* the region has REGION_BEGUN */
};

/* Written under the registry's lock: id is set last, and cleared first. */
struct app_entry {
	uint64_t id;
	uint8_t type;
	uint8_t unit;
	uint8_t kind;
	uint8_t nr_bounds;
	uint32_t flags;
	uint32_t slot;
	uint32_t nr_slots;
	uint64_t value;
	int64_t published_ns;
	char group[PMUCNT_GROUP_MAX + 1];
	char name[PMUCNT_NAME_MAX + 1];
};

_Static_assert(sizeof(struct app_header) == 72, "the format is fixed");
_Static_assert(sizeof(struct app_metric) == 160, "the format is fixed");
_Static_assert(sizeof(struct app_entry) == 360, "the format is fixed");

/*
 * An entry's slots in each block. Values and regions start with twice their count, plus one while
 * the thread updates the rest: the count doubles as a sequence number.
 */
enum {
	COUNTER_INTEGER,
	COUNTER_DOUBLE
};
enum {
	VALUE_SEQUENCE,
	VALUE_SUM,
	VALUE_MIN,
	VALUE_MAX,
	VALUE_BUCKETS
};
enum {
	REGION_SEQUENCE,
	REGION_METRICS
};
enum {
	METRIC_TOTAL,
	METRIC_SELF,
	METRIC_COUNTED,
	METRIC_SLOTS
};

#define REGION_METRIC(index) (REGION_METRICS + METRIC_SLOTS * (size_t)(index))
#define REGION_SLOTS REGION_METRIC(APP_METRICS_MAX)
/* The calls that have begun. Released readers insist on REGION_SLOTS, so nr_slots leaves it out. */
#define REGION_BEGUN REGION_SLOTS
#define VALUE_SLOTS(nr_bounds) (VALUE_BUCKETS + ((nr_bounds) ? (nr_bounds) + 1U : 0))
#define ENTRY_SLOTS_MAX VALUE_SLOTS(PMUCNT_BOUNDS_MAX)

static inline uint32_t entry_slots(const struct app_entry *entry)
{
	return entry->nr_slots +
	       (entry->type == APP_ENTRY_REGION && entry->flags & APP_ENTRY_BEGUN);
}

/* For memory that another thread or process reads or writes at the same time. */
#define load_relaxed(p) __atomic_load_n(p, __ATOMIC_RELAXED)
#define load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define store_relaxed(p, value) __atomic_store_n(p, value, __ATOMIC_RELAXED)
#define store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE)

static inline double slot_to_double(uint64_t slot)
{
	double value;

	memcpy(&value, &slot, sizeof(value));
	return value;
}

static inline uint64_t double_to_slot(double value)
{
	uint64_t slot;

	memcpy(&slot, &value, sizeof(slot));
	return slot;
}

#endif /* PMUCNT_LIB_APP_LAYOUT_H */
