/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Timing the kernels that are enqueued in regions. */
#ifndef PMUCNT_LIB_OPENCL_KERNELS_H
#define PMUCNT_LIB_OPENCL_KERNELS_H

#include "hooks.h"

void kernels_hook(cl_icd_dispatch *dispatch);

/* As in struct layer. */
void kernels_collect(bool all);
void kernels_forget(void);

#endif /* PMUCNT_LIB_OPENCL_KERNELS_H */
