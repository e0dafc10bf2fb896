/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the OpenCL layer reports, added to regions. */
#ifndef PMUCNT_LIB_APP_GPU_OPENCL_H
#define PMUCNT_LIB_APP_GPU_OPENCL_H

#include "call.h"

#define OPENCL_LEVELS (GPU_BIT(GPU_OPENCL_IN_USE) | GPU_BIT(GPU_OPENCL_PEAK))
#define OPENCL_METRICS                                                                            \
	(GPU_BIT(GPU_OPENCL_TIMER) | GPU_BIT(GPU_OPENCL_KERNEL) | GPU_BIT(GPU_OPENCL_ALLOCATED) | \
	 OPENCL_LEVELS)

/* These two must not have the registry's lock. */
void pmucnt__opencl_load(void);
void pmucnt__opencl_collect(bool all);

/* The rest need it. */
void pmucnt__opencl_set_state(void);
void pmucnt__opencl_begin(const struct gpu_call *call);
void pmucnt__opencl_end(struct gpu_call *call);
void pmucnt__opencl_reset(void);

#endif /* PMUCNT_LIB_APP_GPU_OPENCL_H */
