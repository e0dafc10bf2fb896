/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists of instruments, as PMUCNT_INSTRUMENTS and pmucnt_instruments_select() give them. */
#ifndef PMUCNT_LIB_APP_WRITE_CHOICE_H
#define PMUCNT_LIB_APP_WRITE_CHOICE_H

#include "app/layout.h"

enum app_source {
	SOURCE_CLOCK,
	SOURCE_CPU_TIME,
	SOURCE_EVENT,
	SOURCE_SCHEDULER,
	SOURCE_GPU,
	SOURCE_CUSTOM,
	SOURCE_UNKNOWN, /* named in the environment; the application may register it yet */
};

enum gpu_metric {
	GPU_NONE,
	GPU_OPENCL_TIMER,
	GPU_OPENCL_KERNEL,
	GPU_OPENCL_ALLOCATED,
	GPU_OPENCL_IN_USE,
	GPU_OPENCL_PEAK,
	GPU_MALI_BUSY,
	GPU_MALI_CYCLES,
	GPU_MALI_MEMORY,
	GPU_MALI_RESIDENT,
};

/* Constant once selected or registered, except for sync_*, which the registry's lock guards. */
struct pmucnt_instrument {
	enum app_source source;
	enum gpu_metric gpu;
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

int pmucnt__choices_parse(const char *names, struct app_choices *choices);
void pmucnt__choices_free(struct app_choices *choices);
/* Leave @name to the application from now on, if it may have it. Return whether that is news. */
bool pmucnt__choice_yield(const char *name);
int pmucnt__choice_scale(struct app_metric *metric);

#endif /* PMUCNT_LIB_APP_WRITE_CHOICE_H */
