/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The names that this process has registered. */
#ifndef PMUCNT_LIB_APP_WRITE_REGISTRY_H
#define PMUCNT_LIB_APP_WRITE_REGISTRY_H

#include "app/layout.h"
#include "map.h"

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
	uint8_t source_type; /* enum pmucnt_counter_type of a variable or callback */
	uint64_t references;
	double scale; /* of a variable or callback, or 0 */
	uint64_t unwrapped; /* its last reading, if that has 32 bits and only grows */
	uint64_t early_calls; /* of a region, before the program had started OpenCL */
	const void *variable;
	int (*callback)(void *value, void *data);
	void *data;
	struct app_item *next; /* in its hash chain, or among the free */
};

/* Hidden, so that the fast paths reach them without the GOT. */
#pragma GCC visibility push(hidden)
extern struct app_item *pmucnt__items;
extern unsigned int pmucnt__nr_items;
/* The handle of whatever could not be registered. */
extern const struct app_item pmucnt__no_item;
/* What to register for a region. */
extern const struct app_item pmucnt__region_item;
#pragma GCC visibility pop

static inline struct app_entry *item_entry(const struct app_item *item)
{
	return &pmucnt__map.entries[item - pmucnt__items];
}

/* The offset of the item's slots, or 0 if it is not counting. */
static inline uint32_t item_offset(const struct app_item *item)
{
	return load_relaxed(&item->head.offset);
}

uint32_t pmucnt__hash_text(uint32_t hash, const char *text);
int pmucnt__name_check(const char *what, const char *text, size_t max);

static inline int pmucnt__group_check(const char *group)
{
	return pmucnt__name_check("group", group, PMUCNT_GROUP_MAX);
}

/* The rest need the registry's lock. */
int pmucnt__registry_create(void);
/* With @any, an item of the same type that the library owns will do, whatever its options. */
int pmucnt__item_register(const char *group, const char *name, const struct app_item *wanted,
			  const double *bounds, bool any, struct app_item **item);
void pmucnt__item_remove(struct app_item *item);
/* Switch a group, or with NULL every group, on or off, including its future items. */
int pmucnt__items_enable(const char *group, bool enable);

#endif /* PMUCNT_LIB_APP_WRITE_REGISTRY_H */
