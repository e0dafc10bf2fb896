/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The DRM usage statistics of this process's descriptors. See the kernel's drm-usage-stats.rst. */
#ifndef PMUCNT_LIB_APP_GPU_FDINFO_H
#define PMUCNT_LIB_APP_GPU_FDINFO_H

#include "call.h"

#define DRM_METRICS (GPU_MALI_RESIDENT - GPU_MALI_BUSY + 1)

/* Summed over clients and engines. The arrays start at GPU_MALI_BUSY. */
struct drm_usage {
	uint32_t present; /* a GPU_BIT() for each metric that some client gives */
	uint32_t gaps[DRM_METRICS]; /* grows whenever a part of the count was missed */
	uint64_t values[DRM_METRICS]; /* counts never fall, not even when a client goes */
};

/* Needs the registry's lock. */
void pmucnt__fdinfo_read(struct drm_usage *usage);

#endif /* PMUCNT_LIB_APP_GPU_FDINFO_H */
