/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Between libpmucnt and its OpenCL layer, a library that the ICD loader puts before the driver. The
 * layer links neither: libpmucnt loads it first and attaches to it, so that may be a static one.
 */
#ifndef PMUCNT_LIB_OPENCL_ATTACH_H
#define PMUCNT_LIB_OPENCL_ATTACH_H

#include <stdbool.h>
#include <stdint.h>

#define LAYER_LIBRARY "libpmucnt-opencl.so.0"
/* Another interface would need another name, since a static libpmucnt may be of any age. */
#define LAYER_ATTACH "pmucnt_opencl_attach"

enum kernel_time {
	KERNEL_QUEUED,
	KERNEL_SUBMITTED,
	KERNEL_STARTED,
	KERNEL_ENDED,
	KERNEL_TIMES
};

struct gpu_call;

struct layer_host {
	/*
	 * The layer's lists are under the host's lock, so that fork() takes it at the right moment.
	 * It makes no other call to the host or the driver under it.
	 */
	void (*lock)(void);
	void (*unlock)(void);
	/* The loader has put the layer in place, so nothing that the program does will be missed. */
	void (*started)(void);
	/* The call of a region that a kernel enqueued now belongs to, or NULL not to time it. */
	struct gpu_call *(*kernel_begin)(void);
	/* @times are by CLOCK_MONOTONIC, or NULL if lost. With no @name, nothing was enqueued. */
	void (*kernel_end)(struct gpu_call *call, const char *name, const uint64_t *times);
	void (*memory_changed)(int64_t bytes);
};

struct layer {
	/* Hand in the kernels that have finished. Unless @all, those behind one that has not may wait. */
	void (*collect)(bool all);
	/* Under the lock, in the child of a fork(), which cannot ask about its parent's kernels. */
	void (*forget)(void);
};

/* Return NULL if another copy of libpmucnt has attached. */
typedef const struct layer *layer_attach_fn(const struct layer_host *host);

#endif /* PMUCNT_LIB_OPENCL_ATTACH_H */
