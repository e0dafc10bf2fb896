/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A call of a region, as the GPU's instruments see it. It outlives its end while its kernels run.
 * Results go to the block that belongs to no thread. Everything here needs the registry's lock.
 */
#ifndef PMUCNT_LIB_APP_GPU_CALL_H
#define PMUCNT_LIB_APP_GPU_CALL_H

#include <sys/queue.h>

#include "app/write/choice.h"
#include "app/write/registry.h"

#define GPU_BIT(metric) (1U << (metric))

struct gpu_call {
	const struct app_item *region;
	struct gpu_call *outer; /* in the same thread; it has a reference from this one */
	pid_t tid;
	uint32_t instruments; /* those of the GPU that were selected at its begin */
	uint32_t wanted; /* the same, as a GPU_BIT() for each */
	uint32_t wanted_around; /* by it or by any call around it */
	uint32_t seen; /* those that have had something to measure */
	uint32_t lost; /* those that have missed some of it */
	unsigned int references;
	bool is_recursive; /* its region is open further out */

	LIST_ENTRY(gpu_call) link; /* while it is open */
};

LIST_HEAD(gpu_calls, gpu_call);

#pragma GCC visibility push(hidden)
/* Those of all threads. */
extern struct gpu_calls pmucnt__gpu_open_calls;
/* This thread's innermost, or NULL. */
extern __thread struct gpu_call *pmucnt__gpu_call __attribute__((tls_model("initial-exec")));
#pragma GCC visibility pop

/* Return NULL for want of memory. */
struct gpu_call *pmucnt__gpu_call_open(const struct app_item *region);
/* Count it for each instrument that has measured it. The timer waits for the last reference. */
void pmucnt__gpu_call_close(struct gpu_call *call);
void pmucnt__gpu_call_put(struct gpu_call *call);
/* In the child of a fork(), where the calls that are open are the parent's. */
void pmucnt__gpu_calls_reset(void);

/* The index of the instrument among @instruments that is @metric, or -1. */
int pmucnt__gpu_index(uint32_t instruments, enum gpu_metric metric);
/* The slots in which @call's region keeps @metric, or NULL if the call does not want it. */
uint64_t *pmucnt__gpu_slots(const struct gpu_call *call, enum gpu_metric metric);

/* These two are for @call, which may be NULL, and for the calls around it. */
void pmucnt__gpu_add(const struct gpu_call *call, enum gpu_metric metric, uint64_t amount);
void pmucnt__gpu_lose(struct gpu_call *call, enum gpu_metric metric);

/* Raise a level, which is the most that the region has seen. */
void pmucnt__gpu_raise(const struct gpu_call *call, enum gpu_metric metric, uint64_t level);
/* Say why calls go unmeasured, for each GPU_BIT() of @metrics. A failure stays. */
void pmucnt__gpu_set_state(uint32_t metrics, enum pmucnt_app_state state);

#endif /* PMUCNT_LIB_APP_GPU_CALL_H */
