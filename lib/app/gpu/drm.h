/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the kernel says of this process's use of GPUs, added to regions. */
#ifndef PMUCNT_LIB_APP_GPU_DRM_H
#define PMUCNT_LIB_APP_GPU_DRM_H

#include "call.h"

#define DRM_COUNTS (GPU_BIT(GPU_MALI_BUSY) | GPU_BIT(GPU_MALI_CYCLES))
#define DRM_LEVELS (GPU_BIT(GPU_MALI_MEMORY) | GPU_BIT(GPU_MALI_RESIDENT))

/*
 * Take a reading as @call begins or ends. What has been used since this thread's last one goes to
 * @spender, which may be NULL. Needs the registry's lock.
 */
void pmucnt__drm_read(struct gpu_call *call, struct gpu_call *spender);

#endif /* PMUCNT_LIB_APP_GPU_DRM_H */
