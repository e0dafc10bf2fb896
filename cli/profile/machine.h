/* SPDX-License-Identifier: GPL-2.0-only */
/* What is running where, kept current from the kernel's records, and samples put in those terms. */
#ifndef PROFILE_MACHINE_H
#define PROFILE_MACHINE_H

#include "cgroups.h"
#include "encode.h"
#include "kernel.h"
#include "processes.h"
#include "sample.h"

struct machine {
	struct processes processes;
	struct kernel kernel;
	struct cgroups cgroups;
	bool sees_idle; /* in a pid namespace, pid 0 is also everything outside it */
	uint64_t round; /* grows with each batch of records */
};

void machine_init(struct machine *machine, jit_name_fn *late_name, void *data);

/* Take a record that is not a sample. @time_ns is by the wall clock. */
void machine_update(struct machine *machine, const struct perf_event_header *record,
		    uint64_t time_ns);

/* These define what they need in @enc's block, and return its number there. */
uint32_t machine_task(struct machine *machine, struct encoder *enc, const struct sample *sample);
uint32_t machine_stack(struct machine *machine, struct encoder *enc, const struct sample *sample);

void machine_clear(struct machine *machine);

#endif /* PROFILE_MACHINE_H */
