/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Following the memory of buffers. */
#ifndef PMUCNT_LIB_OPENCL_BUFFERS_H
#define PMUCNT_LIB_OPENCL_BUFFERS_H

#include "hooks.h"

void buffers_hook(cl_icd_dispatch *dispatch);

#endif /* PMUCNT_LIB_OPENCL_BUFFERS_H */
