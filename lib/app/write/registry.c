// SPDX-License-Identifier: LGPL-2.1-or-later
/* Names, and the slots that go with them. Item N is described to watchers by entry N. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/fail.h"
#include "group.h"
#include "registry.h"

#define HASH_SIZE 2048U

struct tables {
	struct app_item items[APP_ENTRIES_MAX];
	struct app_item *chains[HASH_SIZE];
	bool slot_used[APP_SLOTS_MAX];
};

struct app_item *pmucnt__items;
unsigned int pmucnt__nr_items;
const struct app_item pmucnt__no_item;
const struct app_item pmucnt__region_item = {
	.type = APP_ENTRY_REGION,
	.flags = APP_ENTRY_BEGUN,
	.nr_slots = REGION_BEGUN + 1,
};

static struct tables *tables;
static struct app_item *free_items;
static uint32_t first_free_slot = SLOTS_RESERVED;
static uint64_t last_id;

int pmucnt__registry_create(void)
{
	tables = calloc(1, sizeof(*tables));
	if (!tables)
		return -ENOMEM;
	pmucnt__items = tables->items;
	return 0;
}

int pmucnt__name_check(const char *what, const char *text, size_t max)
{
	if (!text || !*text)
		return pmucnt_fail(-EINVAL, "the %s is empty", what);
	if (strnlen(text, max + 1) > max)
		return pmucnt_fail(-ENAMETOOLONG, "the %s '%.20s...' is longer than %zu bytes",
				   what, text, max);
	return 0;
}

uint32_t pmucnt__hash_text(uint32_t hash, const char *text)
{
	while (*text)
		hash = hash * 31 + (unsigned char)*text++;
	return hash;
}

/* The link that points to the item of this name, or the NULL at the end of its chain. */
static struct app_item **find_link(const char *group, const char *name)
{
	struct app_item **link =
		&tables->chains[pmucnt__hash_text(pmucnt__hash_text(0, group), name) % HASH_SIZE];

	for (; *link; link = &(*link)->next) {
		const struct app_entry *entry = item_entry(*link);

		if (!strcmp(entry->name, name) && !strcmp(entry->group, group))
			break;
	}
	return link;
}

/* Returns the first slot, or 0. */
static uint32_t take_slots(uint32_t count)
{
	uint32_t start, end;

	while (first_free_slot < APP_SLOTS_MAX && tables->slot_used[first_free_slot])
		first_free_slot++;
	for (start = end = first_free_slot; end - start < count; end++) {
		if (end == APP_SLOTS_MAX)
			return 0;
		if (tables->slot_used[end])
			start = end + 1;
	}
	memset(tables->slot_used + start, true, count);
	return start;
}

static void release_slots(uint32_t slot, uint32_t count)
{
	for (unsigned int block = 0; block < pmucnt__map.nr_blocks; block++)
		for (uint32_t i = slot; i < slot + count; i++)
			store_release(&app_block(block)[i], 0);
	memset(tables->slot_used + slot, false, count);
	if (count && slot < first_free_slot)
		first_free_slot = slot;
}

static bool has_total(const char *group)
{
	for (unsigned int i = 0; i < pmucnt__nr_items; i++)
		if ((pmucnt__items[i].flags & APP_ENTRY_TOTAL) &&
		    !strcmp(pmucnt__map.entries[i].group, group))
			return true;
	return false;
}

static void enable_item(struct app_item *item, bool enable)
{
	struct app_entry *entry = item_entry(item);
	const uint32_t flags = entry->flags & ~APP_ENTRY_DISABLED;

	store_relaxed(&item->head.offset,
		      enable && item->nr_slots ? item->slot * (uint32_t)sizeof(uint64_t) : 0);
	store_release(&entry->flags, enable ? flags : flags | APP_ENTRY_DISABLED);
}

int pmucnt__items_enable(const char *group, bool enable)
{
	const int err = pmucnt__group_set(group, enable);

	for (unsigned int i = 0; !err && i < pmucnt__nr_items; i++)
		if (pmucnt__items[i].type &&
		    (!group || !strcmp(pmucnt__map.entries[i].group, group)))
			enable_item(&pmucnt__items[i], enable);
	return err;
}

static void write_entry(struct app_item *item, const char *group, const char *name)
{
	struct app_entry *entry = item_entry(item);

	*entry = (struct app_entry){
		.type = item->type,
		.unit = item->unit,
		.kind = item->kind,
		.nr_bounds = item->nr_bounds,
		.flags = item->flags | (item->nr_slots ? 0 : APP_ENTRY_PENDING),
		.slot = item->slot,
		.nr_slots = item->type == APP_ENTRY_REGION ? REGION_SLOTS : item->nr_slots,
	};
	memcpy(entry->group, group, strlen(group));
	memcpy(entry->name, name, strlen(name));
	enable_item(item, pmucnt__group_is_enabled(group));
	store_release(&entry->id, ++last_id);
	store_release(&pmucnt__map.header->nr_entries, pmucnt__nr_items);
}

static int add_item(const char *group, const char *name, const struct app_item *wanted,
		    const double *bounds, struct app_item **link)
{
	struct app_item *item = free_items;
	uint32_t slot;

	if ((wanted->flags & APP_ENTRY_TOTAL) && has_total(group))
		return pmucnt_fail(-EEXIST, "the group '%s' already has a total", group);
	if (!item && pmucnt__nr_items == APP_ENTRIES_MAX)
		return pmucnt_fail(-ENOSPC, "%u names are already registered", APP_ENTRIES_MAX);
	slot = wanted->nr_slots ? take_slots(wanted->nr_slots) : 0;
	if (wanted->nr_slots && !slot)
		return pmucnt_fail(-ENOSPC, "no slots are left for '%s'", name);

	if (item)
		free_items = item->next;
	else
		item = &pmucnt__items[pmucnt__nr_items++];
	*item = *wanted;
	item->slot = slot;
	item->references = 1;
	if (bounds)
		memcpy(pmucnt__map.bounds + slot, bounds, item->nr_bounds * sizeof(*bounds));
	write_entry(item, group, name);
	*link = item;
	return 0;
}

static bool is_same(const struct app_item *item, const struct app_item *wanted,
		    const double *bounds)
{
	if (item->unit != wanted->unit || item->kind != wanted->kind ||
	    item->flags != wanted->flags || item->nr_bounds != wanted->nr_bounds ||
	    item->variable != wanted->variable || item->callback != wanted->callback ||
	    item->data != wanted->data || item->source_type != wanted->source_type ||
	    item->scale != wanted->scale)
		return false;
	for (unsigned int i = 0; i < item->nr_bounds; i++)
		if (pmucnt__map.bounds[item->slot + i] != bounds[i])
			return false;
	return true;
}

static int share_item(struct app_item *item, const struct app_item *wanted, const double *bounds,
		      bool any)
{
	const struct app_entry *entry = item_entry(item);
	const bool fits = any ? !(item->flags & APP_ENTRY_PUBLISHED) :
				is_same(item, wanted, bounds);

	if (item->type != wanted->type || !fits)
		return pmucnt_fail(-EEXIST, "'%s' in group '%s' is registered as something else",
				   entry->name, entry->group);
	item->references++;
	return 0;
}

int pmucnt__item_register(const char *group, const char *name, const struct app_item *wanted,
			  const double *bounds, bool any, struct app_item **item)
{
	struct app_item **link = find_link(group, name);
	const int err = *link ? share_item(*link, wanted, bounds, any) :
				add_item(group, name, wanted, bounds, link);

	if (!err)
		*item = *link;
	return err;
}

void pmucnt__item_remove(struct app_item *item)
{
	struct app_entry *entry = item_entry(item);
	struct app_item **link = find_link(entry->group, entry->name);

	/* A forked child that had no memory to copy the names cannot look the item up, so it stays. */
	if (!*link || *link != item)
		return;
	/* An exchange, so that no later change to the entry or its slots is seen before it. */
	(void)__atomic_exchange_n(&entry->id, 0, __ATOMIC_SEQ_CST);
	*link = item->next;
	release_slots(item->slot, item->nr_slots);
	*item = (struct app_item){ .next = free_items };
	free_items = item;
}
