/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the layer's hooks call. */
#ifndef PMUCNT_LIB_OPENCL_HOOKS_H
#define PMUCNT_LIB_OPENCL_HOOKS_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include "attach.h"

/* Both are set before the first hook runs. */
extern const struct layer_host *layer_host;
extern const cl_icd_dispatch *layer_next;

#endif /* PMUCNT_LIB_OPENCL_HOOKS_H */
