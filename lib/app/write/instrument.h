/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The instruments of this process. Instrument N is described to watchers by metric N. */
#ifndef PMUCNT_LIB_APP_WRITE_INSTRUMENT_H
#define PMUCNT_LIB_APP_WRITE_INSTRUMENT_H

#include "app/layout.h"
#include "choice.h"

#define for_each_bit(bit, mask)                                                      \
	for (uint32_t rest_ = (mask), bit; rest_ && (bit = __builtin_ctz(rest_), 1); \
	     rest_ &= rest_ - 1)

/* Masks of instruments. Written under the registry's lock, and read without. */
struct app_selection {
	uint32_t generation; /* never 0 once there is a selection */
	uint32_t metered; /* read by each thread at begin and end */
	uint32_t custom; /* those with hooks, which one of the GPU's has for them all */
	uint32_t gpu;
	uint32_t scheduler;
	uint32_t traced;
};

#pragma GCC visibility push(hidden)
extern struct pmucnt_instrument pmucnt__instruments[APP_METRICS_MAX];
extern struct app_selection pmucnt__selection;
#pragma GCC visibility pop

/* A selection from the environment may name unknown instruments, and overrides later ones. */
int pmucnt__instruments_apply(struct app_choices *choices, bool from_environment);
/* Add an instrument of the application's own. Needs the registry's lock. */
int pmucnt__instrument_add(struct app_choice *choice, struct pmucnt_instrument **instrument);
void pmucnt__instruments_flush(void);

#endif /* PMUCNT_LIB_APP_WRITE_INSTRUMENT_H */
