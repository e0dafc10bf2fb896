/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The instruments of GPUs. They work through the hooks that an application's own instruments have. */
#ifndef PMUCNT_LIB_APP_GPU_GPU_H
#define PMUCNT_LIB_APP_GPU_GPU_H

#include "app/write/choice.h"

/* Complete those of @choices. Each gets the hooks, but only those of one are to be called. */
void pmucnt__gpu_define(struct app_choices *choices);
/* After a selection, and without the lock: load what it needs. */
void pmucnt__gpu_start(void);
/* In the child of a fork(). */
void pmucnt__gpu_reset(void);

#endif /* PMUCNT_LIB_APP_GPU_GPU_H */
