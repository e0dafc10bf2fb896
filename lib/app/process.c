// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Setting up on first use, and again in the child of a fork().
 *
 * The set-up reaches every layer, since the environment may ask for a report. So the public calls
 * that can be a program's first are here and in register.c, above write/, read/ and report/.
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "app/gpu/gpu.h"
#include "app/read/snapshot.h"
#include "app/read/watch.h"
#include "app/report/order.h"
#include "app/report/print.h"
#include "app/report/report.h"
#include "app/write/counter.h"
#include "app/write/lock.h"
#include "app/write/map.h"
#include "app/write/registry.h"
#include "app/write/thread.h"
#include "app/write/trace.h"
#include "environment.h"
#include "layout.h"
#include "process.h"

/* The registry as it was at the fork: the parent may change its own before the child has run. */
struct saved_registry {
	struct app_metric metrics[APP_METRICS_MAX];
	uint32_t nr_metrics;
	double *bounds;
	struct app_entry entries[];
};

static struct saved_registry *saved;
static int init_error;
/* Under the lock. */
static bool ready;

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
	saved = malloc(sizeof(*saved) + pmucnt__nr_items * sizeof(struct app_entry) +
		       count_bounds() * sizeof(*bounds));
	if (!saved)
		return;
	memcpy(saved->metrics, pmucnt__map.metrics, sizeof(saved->metrics));
	saved->nr_metrics = pmucnt__map.header->nr_metrics;
	bounds = (double *)&saved->entries[pmucnt__nr_items];
	saved->bounds = bounds;
	for (unsigned int i = 0; i < pmucnt__nr_items; i++) {
		save_item(&pmucnt__items[i], &saved->entries[i], bounds);
		bounds += pmucnt__items[i].nr_bounds;
	}
}

static void after_fork(void)
{
	free(saved);
	saved = NULL;
	pmucnt__app_unlock();
}

static void restore_registry(void)
{
	const struct app_map *map = &pmucnt__map;
	const double *bounds = saved->bounds;

	memcpy(map->metrics, saved->metrics, sizeof(saved->metrics));
	memcpy(map->entries, saved->entries, pmucnt__nr_items * sizeof(struct app_entry));
	for (unsigned int i = 0; i < pmucnt__nr_items; i++) {
		const struct app_item *item = &pmucnt__items[i];

		memcpy(map->bounds + item->slot, bounds, item->nr_bounds * sizeof(*bounds));
		bounds += item->nr_bounds;
	}
	store_release(&map->header->nr_metrics, saved->nr_metrics);
	store_release(&map->header->nr_entries, pmucnt__nr_items);
}

/* Without a saved registry the child's handles still work, but reports leave them out. */
static void after_fork_in_child(void)
{
	const int saved_errno = errno;

	if (!ready) {
		after_fork();
		return;
	}
	pmucnt__map_renew();
	if (saved)
		restore_registry();
	pmucnt__threads_reset();
	pmucnt__gpu_reset();
	pmucnt__trace_reset();
	pmucnt__publisher_reset();
	pmucnt__reports_reset();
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
	if (!ready && !init_error &&
	    (pmucnt__registry_create() || pmucnt__map_create(!share || strcmp(share, "0") != 0) ||
	     pmucnt__threads_create()))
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

void *pmucnt_counter_base(void)
{
	const struct app_thread *thread = pmucnt__thread;

	if (!thread && !pmucnt__app_init())
		thread = pmucnt__thread_attach();
	return thread ? thread->slots : NULL;
}

int pmucnt_app_publish(void)
{
	return pmucnt__app_init() ?: pmucnt__publish();
}

int pmucnt_trace_write(FILE *out)
{
	return pmucnt__app_init() ?: pmucnt__trace_print(out);
}

int pmucnt_app_read(const struct pmucnt_app *app, struct pmucnt_app_snapshot **snapshot)
{
	if (app)
		return pmucnt__read_other(app, snapshot);
	return pmucnt__app_init() ?: pmucnt__read_self(snapshot);
}

int pmucnt_app_report_print(struct pmucnt_app_report *report,
			    const struct pmucnt_app_snapshot *snapshot)
{
	const int err = snapshot ? 0 : pmucnt__app_init();

	return err ?: pmucnt__report_print(report, snapshot);
}

int pmucnt_app_report_start(struct pmucnt_app_report *report, uint64_t interval_ns)
{
	return pmucnt__app_init() ?: pmucnt__report_start(report, interval_ns);
}
