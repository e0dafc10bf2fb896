// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>

#include "app/write/instrument.h"
#include "app/write/thread.h"
#include "call.h"

struct gpu_calls pmucnt__gpu_open_calls;
__thread struct gpu_call *pmucnt__gpu_call __attribute__((tls_model("initial-exec")));

struct gpu_call *pmucnt__gpu_call_open(const struct app_item *region)
{
	struct gpu_call *const call = malloc(sizeof(*call));

	if (!call)
		return NULL;
	*call = (struct gpu_call){
		.region = region,
		.outer = pmucnt__gpu_call,
		.tid = pmucnt__thread->tid,
		.instruments = pmucnt__selection.gpu,
		.references = 1,
	};
	for_each_bit(i, call->instruments)
		call->wanted |= GPU_BIT(pmucnt__instruments[i].gpu);
	for (const struct gpu_call *outer = call->outer; outer && !call->is_recursive;
	     outer = outer->outer)
		call->is_recursive = outer->region == region;
	call->wanted_around = call->wanted | (call->outer ? call->outer->wanted_around : 0);
	if (call->outer)
		call->outer->references++;
	LIST_INSERT_HEAD(&pmucnt__gpu_open_calls, call, link);
	pmucnt__gpu_call = call;
	return call;
}

int pmucnt__gpu_index(uint32_t instruments, enum gpu_metric metric)
{
	for_each_bit(i, instruments) {
		if (pmucnt__instruments[i].gpu == metric)
			return (int)i;
	}
	return -1;
}

uint64_t *pmucnt__gpu_slots(const struct gpu_call *call, enum gpu_metric metric)
{
	const int index = pmucnt__gpu_index(call->instruments, metric);

	return index < 0 ? NULL :
			   app_block(BLOCK_SHARED) + call->region->slot + REGION_METRIC(index);
}

static void count_call(const struct gpu_call *call, uint32_t metrics)
{
	for_each_bit(metric, metrics & call->wanted & call->seen & ~call->lost)
		slot_add(&pmucnt__gpu_slots(call, metric)[METRIC_COUNTED], 1);
}

void pmucnt__gpu_call_put(struct gpu_call *call)
{
	while (call && !--call->references) {
		struct gpu_call *const outer = call->outer;

		count_call(call, GPU_BIT(GPU_OPENCL_TIMER));
		free(call);
		call = outer;
	}
}

void pmucnt__gpu_call_close(struct gpu_call *call)
{
	count_call(call, ~GPU_BIT(GPU_OPENCL_TIMER));
	LIST_REMOVE(call, link);
	pmucnt__gpu_call = call->outer;
	pmucnt__gpu_call_put(call);
}

void pmucnt__gpu_calls_reset(void)
{
	struct gpu_call *call;

	while ((call = LIST_FIRST(&pmucnt__gpu_open_calls))) {
		LIST_REMOVE(call, link);
		free(call);
	}
	pmucnt__gpu_call = NULL;
}

void pmucnt__gpu_add(const struct gpu_call *call, enum gpu_metric metric, uint64_t amount)
{
	for (const struct gpu_call *at = call; at; at = at->outer) {
		uint64_t *const slots = pmucnt__gpu_slots(at, metric);

		if (slots && at == call)
			slot_add(&slots[METRIC_SELF], amount);
		if (slots && !at->is_recursive)
			slot_add(&slots[METRIC_TOTAL], amount);
	}
}

void pmucnt__gpu_lose(struct gpu_call *call, enum gpu_metric metric)
{
	for (; call; call = call->outer)
		call->lost |= GPU_BIT(metric);
	pmucnt__gpu_set_state(GPU_BIT(metric), PMUCNT_APP_FAILED);
}

void pmucnt__gpu_raise(const struct gpu_call *call, enum gpu_metric metric, uint64_t level)
{
	uint64_t *const slots = pmucnt__gpu_slots(call, metric);

	if (slots && level > slots[METRIC_TOTAL])
		store_relaxed(&slots[METRIC_TOTAL], level);
}

void pmucnt__gpu_set_state(uint32_t metrics, enum pmucnt_app_state state)
{
	for (unsigned int i = 0; i < APP_METRICS_MAX; i++)
		if (metrics & GPU_BIT(pmucnt__instruments[i].gpu) &&
		    pmucnt__map.metrics[i].state != PMUCNT_APP_FAILED)
			pmucnt__map.metrics[i].state = state;
}
