// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <pthread.h>

#include "app/write/instrument.h"
#include "app/write/lock.h"
#include "drm.h"
#include "gpu.h"
#include "opencl.h"

static pthread_key_t exit_key;
static bool has_exit_key;

/* The calls that are open have no end, so nothing has measured them. */
static void thread_exit(void *unused)
{
	pmucnt__app_lock();
	while (pmucnt__gpu_call) {
		pmucnt__gpu_call->lost = UINT32_MAX;
		pmucnt__gpu_call_close(pmucnt__gpu_call);
	}
	pmucnt__app_unlock();
}

static uint64_t begin(const struct pmucnt_region *region, void *unused)
{
	const int saved_errno = errno;
	struct gpu_call *call;

	pmucnt__app_lock();
	has_exit_key = has_exit_key || !pthread_key_create(&exit_key, thread_exit);
	if (has_exit_key && !pmucnt__gpu_call)
		pthread_setspecific(exit_key, &exit_key);
	call = pmucnt__gpu_call_open((const struct app_item *)region);
	if (call) {
		pmucnt__drm_read(call, call->outer);
		pmucnt__opencl_begin(call);
	}
	pmucnt__app_unlock();
	errno = saved_errno;
	return (uintptr_t)call;
}

static void end(const struct pmucnt_region *region, uint64_t cookie, void *unused)
{
	struct gpu_call *const call = (struct gpu_call *)(uintptr_t)cookie;
	const int saved_errno = errno;

	/* A later destructor of an exiting thread may end one that has been closed. */
	if (!call || call != pmucnt__gpu_call)
		return;
	pmucnt__app_lock();
	pmucnt__drm_read(call, call);
	pmucnt__opencl_end(call);
	pmucnt__gpu_call_close(call);
	pmucnt__app_unlock();
	pmucnt__opencl_collect(false);
	errno = saved_errno;
}

static void flush(void *unused)
{
	pmucnt__opencl_collect(true);
}

void pmucnt__gpu_define(struct app_choices *choices)
{
	for (unsigned int i = 0; i < choices->count; i++) {
		struct pmucnt_instrument *const instrument = &choices->list[i].instrument;
		struct app_metric *const metric = &choices->list[i].metric;

		if (!instrument->gpu)
			continue;
		instrument->options.begin = begin;
		instrument->options.end = end;
		instrument->options.flush = flush;
		if (instrument->gpu == GPU_OPENCL_KERNEL)
			metric->flags = APP_METRIC_LATE | APP_METRIC_WORKLOAD;
		else if (GPU_BIT(instrument->gpu) & (OPENCL_LEVELS | DRM_LEVELS))
			metric->flags = APP_METRIC_LATE | APP_METRIC_LEVEL;
	}
}

void pmucnt__gpu_start(void)
{
	uint32_t selected = 0;

	for_each_bit(i, load_acquire(&pmucnt__selection.gpu))
		selected |= GPU_BIT(pmucnt__instruments[i].gpu);
	if (!(selected & OPENCL_METRICS))
		return;
	pmucnt__opencl_load();
	pmucnt__app_lock();
	pmucnt__opencl_set_state();
	pmucnt__app_unlock();
}

void pmucnt__gpu_reset(void)
{
	pmucnt__gpu_calls_reset();
	pmucnt__opencl_reset();
}
