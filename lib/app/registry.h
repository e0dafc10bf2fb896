/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The writing side: this process's names, slots and threads.
 *
 * Lock order: the publisher's lock, then the registry's. The application's callbacks run under the
 * first, and never under the second.
 */
#ifndef PMUCNT_LIB_APP_REGISTRY_H
#define PMUCNT_LIB_APP_REGISTRY_H

#include <time.h>

#include "base.h"
#include "layout.h"

/* Slots that no entry owns: one for ignored adds, and a region for measuring regions. */
#define SLOT_DISCARD 0
#define SLOT_SCRATCH 1
#define SLOTS_RESERVED 64

/* The block to which threads that have none of their own add, atomically. */
#define BLOCK_SHARED 0

/* Every handle points to one of these. They are reused, but never freed. */
struct app_item {
	/* Zero while updates are ignored. Read without the lock. */
	struct pmucnt_counter head;
	uint32_t slot;
	uint32_t nr_slots;
	uint32_t flags; /* only those that never change */
	uint8_t type; /* 0 if unregistered */
	uint8_t unit;
	uint8_t kind;
	uint8_t nr_bounds;
	uint64_t references;
	const void *variable;
	int (*callback)(void *value, void *data);
	void *data;
	struct app_item *next; /* in its hash chain, or among the free */
};

struct app_map {
	struct app_header *header;
	struct app_metric *metrics;
	struct app_entry *entries;
	double *bounds; /* indexed like a block */
	char *blocks;
	size_t size;
	unsigned int max_blocks;
	unsigned int nr_blocks;
};

/* Hidden, so that the fast paths reach them without the GOT. */
#pragma GCC visibility push(hidden)
extern struct app_map pmucnt__map;
extern struct app_item *pmucnt__items;
extern unsigned int pmucnt__nr_items;
/* The handle of whatever could not be registered. */
extern const struct app_item pmucnt__no_item;
#pragma GCC visibility pop

static inline uint64_t app_clock_ns(clockid_t clock)
{
	struct timespec ts;

	clock_gettime(clock, &ts);
	return (uint64_t)ts.tv_sec * NS_PER_S + (uint64_t)ts.tv_nsec;
}

static inline uint64_t *app_block(unsigned int index)
{
	return (uint64_t *)(pmucnt__map.blocks + index * APP_BLOCK_SIZE);
}

static inline struct app_entry *item_entry(const struct app_item *item)
{
	return &pmucnt__map.entries[item - pmucnt__items];
}

/* The offset of the item's slots, or 0 if it is not counting. */
static inline uint32_t item_offset(const struct app_item *item)
{
	return load_relaxed(&item->head.offset);
}

/* Only the thread that owns a block writes to it, so this needs no locked instruction. */
static inline void slot_add(uint64_t *slot, uint64_t amount)
{
	store_release(slot, load_relaxed(slot) + amount);
}

/* process.c */
int pmucnt__app_init(void);
void pmucnt__app_lock(void);
void pmucnt__app_unlock(void);

/* map.c; all under the lock */
int pmucnt__map_create(bool share);
int pmucnt__map_add_block(void);
void pmucnt__map_renew(void);

/* registry.c; under the lock but for the first three */
int pmucnt__registry_create(void);
int pmucnt__group_check(const char *group);
int pmucnt__item_register(const char *group, const char *name, const struct app_item *wanted,
			  const double *bounds, bool any, struct app_item **item);
void pmucnt__item_remove(struct app_item *item);
void pmucnt__item_enable(struct app_item *item, bool enable);

/* group.c; under the lock */
bool pmucnt__group_is_enabled(const char *group);
int pmucnt__group_set(const char *group, bool enable);

/* counter.c */
uint64_t pmucnt__counter_value(const struct app_item *item);
void pmucnt__publisher_reset(void);

/* environment.c */
void pmucnt__environment_apply(void);
void pmucnt__environment_complain(const char *variable);

#endif /* PMUCNT_LIB_APP_REGISTRY_H */
