/* SPDX-License-Identifier: GPL-2.0-only */
/* The machine's processes, cgroups and kernel code, by which a sample's numbers become names. */
#ifndef PROFILE_MACHINE_H
#define PROFILE_MACHINE_H

#include "cgroups.h"
#include "kernel.h"
#include "processes.h"
#include "profile/format/encode.h"
#include "sample.h"

struct machine {
	struct processes processes;
	struct kernel kernel;
	struct cgroups cgroups;
	bool sees_idle; /* pid 0 is the idle task; in a pid namespace it is any outsider */
	uint64_t round; /* counts drains of the rings, to read /proc at most once in each */
};

void machine_init(struct machine *machine, jit_name_fn *late_name, void *data);

/* Take a record that is not a sample. @time_ns is by the wall clock. */
void machine_update(struct machine *machine, const struct perf_event_header *record,
		    uint64_t time_ns);

/* Add the sample's task to @enc's block, and return its number there. */
uint32_t machine_task(struct machine *machine, struct encoder *enc, const struct sample *sample);

void machine_clear(struct machine *machine);

#endif /* PROFILE_MACHINE_H */
