// SPDX-License-Identifier: LGPL-2.1-or-later
#include "hooks.h"

const struct layer_host *layer_host;
const cl_icd_dispatch *layer_next;
