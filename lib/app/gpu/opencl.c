// SPDX-License-Identifier: LGPL-2.1-or-later
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "app/write/instrument.h"
#include "app/write/lock.h"
#include "app/write/trace.h"
#include "opencl.h"
#include "opencl/attach.h"

#define LAYERS_VARIABLE "OPENCL_LAYERS"
#define CUT_MARK_SIZE sizeof("~01234567")
#define CALL_METRICS (OPENCL_METRICS & ~GPU_BIT(GPU_OPENCL_KERNEL))

/* Set once the layer is loaded. */
static const struct layer *layer;
/* Under the lock. */
static bool has_started;
static uint64_t in_use;

/* The calls that had ended by now came before all use of OpenCL, which only now is certain. */
static void started(void)
{
	pmucnt__app_lock();
	has_started = true;
	pmucnt__gpu_set_state(OPENCL_METRICS, PMUCNT_APP_OK);
	for (unsigned int n = 0; n < pmucnt__nr_items; n++) {
		const struct app_item *const item = &pmucnt__items[n];

		for_each_bit(i, item->early_calls ? pmucnt__selection.gpu : 0) {
			if (GPU_BIT(pmucnt__instruments[i].gpu) & CALL_METRICS)
				shared_slot_add(item->slot + REGION_METRIC(i) + METRIC_COUNTED,
						item->early_calls);
		}
	}
	pmucnt__app_unlock();
}

static struct gpu_call *kernel_begin(void)
{
	struct gpu_call *const call = pmucnt__gpu_call;

	if (!call || !(call->wanted_around & GPU_BIT(GPU_OPENCL_TIMER)))
		return NULL;
	pmucnt__app_lock();
	call->references++;
	pmucnt__app_unlock();
	return call;
}

/* Each kernel of a region is a workload of its own, REGION/KERNEL. */
static const struct app_item *add_kernel(const struct gpu_call *call, int index, const char *kernel,
					 uint64_t time_ns)
{
	const struct app_entry *const region = item_entry(call->region);
	char name[PMUCNT_NAME_MAX + 1];
	struct app_item *item;

	/* Names that are cut must still differ. */
	if (snprintf(name, sizeof(name), "%s/%s", region->name, kernel) > PMUCNT_NAME_MAX)
		snprintf(name + sizeof(name) - CUT_MARK_SIZE, CUT_MARK_SIZE, "~%08x",
			 pmucnt__hash_text(pmucnt__hash_text(0, region->name), kernel));
	if (pmucnt__item_register(region->group, name, &pmucnt__region_item, NULL, true, &item))
		return call->region;
	shared_slot_add(item->slot + REGION_METRIC(index) + METRIC_TOTAL, time_ns);
	shared_slot_add(item->slot + REGION_METRIC(index) + METRIC_COUNTED, 1);
	return item;
}

static void kernel_end(struct gpu_call *call, const char *name, const uint64_t *times)
{
	const int index = pmucnt__gpu_index(call->instruments, GPU_OPENCL_KERNEL);
	const uint64_t time_ns = times ? times[KERNEL_ENDED] - times[KERNEL_STARTED] : 0;
	const struct app_item *item = NULL;
	const pid_t tid = call->tid;

	pmucnt__app_lock();
	if (name && !times)
		pmucnt__gpu_lose(call, GPU_OPENCL_TIMER);
	pmucnt__gpu_add(call, GPU_OPENCL_TIMER, time_ns);
	if (name && times && index >= 0)
		item = add_kernel(call, index, name, time_ns);
	pmucnt__gpu_call_put(call);
	pmucnt__app_unlock();
	if (item && load_relaxed(&pmucnt__selection.traced) & 1U << index)
		pmucnt__trace_add_queued(item, index, tid, times[KERNEL_STARTED], time_ns,
					 times[KERNEL_QUEUED], times[KERNEL_SUBMITTED]);
}

static void memory_changed(int64_t bytes)
{
	const struct gpu_call *call;

	pmucnt__app_lock();
	in_use += bytes;
	if (bytes > 0) {
		pmucnt__gpu_add(pmucnt__gpu_call, GPU_OPENCL_ALLOCATED, bytes);
		LIST_FOREACH(call, &pmucnt__gpu_open_calls, link)
			pmucnt__gpu_raise(call, GPU_OPENCL_PEAK, in_use);
	}
	pmucnt__app_unlock();
}

/* The loader reads the variable at the program's first OpenCL call, and finds the layer loaded. */
static bool announce_layer(void)
{
	const char *const others = getenv(LAYERS_VARIABLE) ?: "";
	char *list;
	int err;

	if (strstr(others, LAYER_LIBRARY))
		return true;
	if (asprintf(&list, "%s%s" LAYER_LIBRARY, others, *others ? ":" : "") < 0)
		return false;
	err = setenv(LAYERS_VARIABLE, list, true);
	free(list);
	return !err;
}

static void load_once(void)
{
	/* Not constant, or the loader would relocate it in every program that links the library. */
	static struct layer_host host;
	void *const library = dlopen(LAYER_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	layer_attach_fn *const attach = library ? dlsym(library, LAYER_ATTACH) : NULL;

	host = (struct layer_host){ pmucnt__app_lock, pmucnt__app_unlock, started,
				    kernel_begin,     kernel_end,	  memory_changed };
	if (attach && announce_layer())
		store_release(&layer, attach(&host));
}

void pmucnt__opencl_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load_once);
}

/* Programs set up OpenCL before their first region, which is when the rest is read. */
static __attribute__((constructor(102))) void load_early(void)
{
	const char *const names = secure_getenv("PMUCNT_INSTRUMENTS");

	if (names && strcasestr(names, "opencl_"))
		pmucnt__opencl_load();
}

void pmucnt__opencl_collect(bool all)
{
	if (load_acquire(&layer))
		layer->collect(all);
}

void pmucnt__opencl_set_state(void)
{
	if (has_started)
		pmucnt__gpu_set_state(OPENCL_METRICS, PMUCNT_APP_OK);
	else
		pmucnt__gpu_set_state(OPENCL_METRICS,
				      layer ? PMUCNT_APP_UNSUPPORTED : PMUCNT_APP_FAILED);
}

void pmucnt__opencl_begin(const struct gpu_call *call)
{
	pmucnt__gpu_raise(call, GPU_OPENCL_PEAK, in_use);
}

void pmucnt__opencl_end(struct gpu_call *call)
{
	uint64_t *const slots = pmucnt__gpu_slots(call, GPU_OPENCL_IN_USE);

	if (slots)
		store_relaxed(&slots[METRIC_TOTAL], in_use);
	if (has_started)
		call->seen |= CALL_METRICS;
	else if (call->wanted & CALL_METRICS)
		pmucnt__items[call->region - pmucnt__items].early_calls++;
}

void pmucnt__opencl_reset(void)
{
	for (unsigned int i = 0; i < pmucnt__nr_items; i++)
		pmucnt__items[i].early_calls = 0;
	if (layer)
		layer->forget();
}
