// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which groups count: a default, and the groups that differ from it. */
#include <stdlib.h>

#include "registry.h"

struct exception {
	struct exception *next;
	char group[PMUCNT_GROUP_MAX + 1];
};

static struct exception *exceptions;
static bool default_disabled;

static struct exception **find_link(const char *group)
{
	struct exception **link = &exceptions;

	while (*link && strcmp((*link)->group, group) != 0)
		link = &(*link)->next;
	return link;
}

static void remove_exception(struct exception **link)
{
	struct exception *exception = *link;

	*link = exception->next;
	free(exception);
}

bool pmucnt__group_is_enabled(const char *group)
{
	return *find_link(group) ? default_disabled : !default_disabled;
}

static int toggle(const char *group)
{
	struct exception **link = find_link(group);

	if (*link) {
		remove_exception(link);
		return 0;
	}
	*link = calloc(1, sizeof(**link));
	if (!*link)
		return pmucnt_no_memory();
	memcpy((*link)->group, group, strlen(group));
	return 0;
}

int pmucnt__group_set(const char *group, bool enable)
{
	if (!group) {
		while (exceptions)
			remove_exception(&exceptions);
		default_disabled = !enable;
	} else if (pmucnt__group_is_enabled(group) != enable && toggle(group)) {
		return -ENOMEM;
	}

	for (unsigned int i = 0; i < pmucnt__nr_items; i++)
		if (pmucnt__items[i].type &&
		    (!group || !strcmp(pmucnt__map.entries[i].group, group)))
			pmucnt__item_enable(&pmucnt__items[i], enable);
	return 0;
}

int pmucnt_group_enable(const char *group, bool enable)
{
	int err = group ? pmucnt__group_check(group) : 0;

	if (!err)
		err = pmucnt__app_init();
	if (err)
		return err;
	pmucnt__app_lock();
	err = pmucnt__group_set(group, enable);
	pmucnt__app_unlock();
	return err;
}

bool pmucnt_group_enabled(const char *group)
{
	bool enabled;

	if (!group || pmucnt__app_init())
		return false;
	pmucnt__app_lock();
	enabled = pmucnt__group_is_enabled(group);
	pmucnt__app_unlock();
	return enabled;
}
