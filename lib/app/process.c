// SPDX-License-Identifier: LGPL-2.1-or-later
/* Setting up on first use, the registry's lock, and fork(). */
#include <pthread.h>
#include <stdlib.h>

#include "report.h"
#include "thread.h"

/* The registry as it was at the fork: the parent may change its own before the child has run. */
struct legacy {
	struct app_metric metrics[APP_METRICS_MAX];
	uint32_t nr_metrics;
	double *bounds;
	struct app_entry entries[];
};

static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static int saved_cancel_state;
static struct legacy *legacy;
static int init_error;
/* Under the lock. */
static bool ready;

/* Descriptors are opened and closed under the lock, and cancellation there would keep it held. */
void pmucnt__app_lock(void)
{
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	pthread_mutex_lock(&registry_lock);
	saved_cancel_state = state;
}

void pmucnt__app_unlock(void)
{
	int state = saved_cancel_state;

	pthread_mutex_unlock(&registry_lock);
	pthread_setcancelstate(state, &state);
}

static size_t count_bounds(void)
{
	size_t count = 0;

	for (unsigned int i = 0; i < pmucnt__nr_items; i++)
		count += pmucnt__items[i].nr_bounds;
	return count;
}

static void save_item(const struct app_item *item, struct app_entry *entry, double *bounds)
{
	*entry = *item_entry(item);
	if (item->type == APP_ENTRY_COUNTER && item->kind == PMUCNT_COUNTER_GAUGE)
		entry->value = pmucnt__counter_value(item);
	memcpy(bounds, pmucnt__map.bounds + item->slot, item->nr_bounds * sizeof(*bounds));
}

static void before_fork(void)
{
	double *bounds;

	pmucnt__app_lock();
	if (!ready)
		return;
	legacy = malloc(sizeof(*legacy) + pmucnt__nr_items * sizeof(struct app_entry) +
			count_bounds() * sizeof(*bounds));
	if (!legacy)
		return;
	memcpy(legacy->metrics, pmucnt__map.metrics, sizeof(legacy->metrics));
	legacy->nr_metrics = pmucnt__map.header->nr_metrics;
	bounds = (double *)&legacy->entries[pmucnt__nr_items];
	legacy->bounds = bounds;
	for (unsigned int i = 0; i < pmucnt__nr_items; i++) {
		save_item(&pmucnt__items[i], &legacy->entries[i], bounds);
		bounds += pmucnt__items[i].nr_bounds;
	}
}

static void after_fork(void)
{
	free(legacy);
	legacy = NULL;
	pmucnt__app_unlock();
}

static void restore_registry(void)
{
	const struct app_map *map = &pmucnt__map;
	const double *bounds = legacy->bounds;

	memcpy(map->metrics, legacy->metrics, sizeof(legacy->metrics));
	memcpy(map->entries, legacy->entries, pmucnt__nr_items * sizeof(struct app_entry));
	for (unsigned int i = 0; i < pmucnt__nr_items; i++) {
		const struct app_item *item = &pmucnt__items[i];

		memcpy(map->bounds + item->slot, bounds, item->nr_bounds * sizeof(*bounds));
		bounds += item->nr_bounds;
	}
	store_release(&map->header->nr_metrics, legacy->nr_metrics);
	store_release(&map->header->nr_entries, pmucnt__nr_items);
}

/* Without memory for the legacy the child's handles still work, but reports leave them out. */
static void after_fork_in_child(void)
{
	const int saved_errno = errno;

	if (!ready) {
		after_fork();
		return;
	}
	pmucnt__map_renew();
	if (legacy)
		restore_registry();
	pmucnt__threads_reset();
	pmucnt__trace_reset();
	pmucnt__publisher_reset();
	pmucnt__reporters_reset();
	after_fork();
	errno = saved_errno;
}

/*
 * Handlers that are registered first prepare last. Ours must follow the application's, whose locks
 * may be held around our calls, and precede those of an allocator, which sets up on first use.
 */
static __attribute__((constructor(101))) void register_fork_handlers(void)
{
	void *volatile first_use = malloc(1);

	free(first_use);
	if (pthread_atfork(before_fork, after_fork, after_fork_in_child))
		init_error = -ENOMEM;
}

static void init_once(void)
{
	const char *share = secure_getenv("PMUCNT_SHARE");
	const int saved_errno = errno;

	pmucnt__app_lock();
	/* A child that was forked in the midst of this runs it again. */
	if (!ready && (pmucnt__registry_create() || pmucnt__threads_create() ||
		       pmucnt__map_create(!share || strcmp(share, "0") != 0)))
		init_error = -ENOMEM;
	ready = !init_error;
	pmucnt__app_unlock();
	if (!init_error)
		pmucnt__environment_apply();
	errno = saved_errno;
}

int pmucnt__app_init(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, init_once);
	return init_error ? pmucnt_set_error(init_error, "no memory for application counters") : 0;
}
