/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The instruments of this process. Instrument N is described to watchers by metric N. */
#ifndef PMUCNT_LIB_APP_INSTRUMENT_H
#define PMUCNT_LIB_APP_INSTRUMENT_H

#include "registry.h"

#define for_each_bit(bit, mask)                                                      \
	for (uint32_t rest_ = (mask), bit; rest_ && (bit = __builtin_ctz(rest_), 1); \
	     rest_ &= rest_ - 1)

enum app_source {
	SOURCE_CLOCK,
	SOURCE_CPU_TIME,
	SOURCE_EVENT,
	SOURCE_SCHEDULER,
	SOURCE_CUSTOM,
	SOURCE_UNKNOWN, /* named in the environment; the application may register it yet */
};

/* Never changes once selected or registered, but for the clocks, which are under the lock. */
struct pmucnt_instrument {
	enum app_source source;
	bool user_only;
	struct pmucnt_event_list *event;
	struct pmucnt_instrument_options options;
	uint64_t sync_reading;
	uint64_t sync_ns;
};

/* A name from a list of instruments, resolved. */
struct app_choice {
	struct pmucnt_instrument instrument;
	struct app_metric metric;
	bool traced;
};

struct app_choices {
	struct app_choice list[APP_METRICS_MAX];
	unsigned int count;
	bool all;
};

/* Masks of instruments. Written under the lock, and read without. */
struct app_selection {
	uint32_t generation; /* never 0 once there is a selection */
	uint32_t metered; /* read by each thread at begin and end */
	uint32_t custom;
	uint32_t scheduler;
	uint32_t traced;
};

#pragma GCC visibility push(hidden)
extern struct pmucnt_instrument pmucnt__instruments[APP_METRICS_MAX];
extern struct app_selection pmucnt__selection;
#pragma GCC visibility pop

/* choice.c */
int pmucnt__choices_parse(const char *names, struct app_choices *choices);
void pmucnt__choices_free(struct app_choices *choices);
int pmucnt__choice_scale(struct app_metric *metric);

/* instrument.c */
void pmucnt__instruments_init(void);
void pmucnt__instruments_flush(void);

/* trace.c; @instrument tells a thread's own span from one that was submitted */
void pmucnt__trace_add(const struct app_item *region, unsigned int instrument, pid_t tid,
		       uint64_t start_ns, uint64_t duration_ns);
void pmucnt__trace_reset(void);

#endif /* PMUCNT_LIB_APP_INSTRUMENT_H */
