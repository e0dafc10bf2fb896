/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of a PERF_RECORD_SAMPLE, for the attributes that the sampler uses. */
#ifndef PROFILE_SAMPLE_H
#define PROFILE_SAMPLE_H

#include <linux/perf_event.h>
#include <stdbool.h>

#include "profile/format/format.h"

struct sample {
	uint64_t context; /* of @ip, as a PERF_CONTEXT_ value */
	uint64_t ip;
	uint32_t pid;
	uint32_t tid;
	uint64_t period;
	uint64_t cgroup;
	const uint64_t *chain; /* within the record */
	size_t chain_size;
	uint64_t hints[PROFILE_HINTS]; /* values that may be the return address in user mode */

	/* In place of the hints, if the user's stack is ours to unwind. */
	const uint64_t *registers; /* NULL in a kernel thread */
	bool is_32_bit;
	const void *stack;
	size_t stack_size;
	bool fills_copy; /* the stack may go on */
};

/* Return false if the record is too short. */
bool sample_parse(const struct perf_event_header *record, const struct perf_event_attr *attr,
		  struct sample *sample);

#endif /* PROFILE_SAMPLE_H */
