/* SPDX-License-Identifier: GPL-2.0-only */
/* From the sampler's rings to blocks in a file. */
#ifndef PROFILE_COLLECTOR_H
#define PROFILE_COLLECTOR_H

#include "sampler.h"
#include "stacks.h"

/* What has been collected of one event. */
struct tally {
	struct encoder block;
	struct profile_loss unwritten;
	uint64_t samples;
	uint64_t lost;
	uint64_t throttles;
};

struct collector {
	struct sampler *sampler;
	struct pmucnt_block_writer *writer;
	struct machine machine;
	struct stacks stacks; /* the owner's to set up */
	struct tally tallies[SAMPLER_EVENTS_MAX + 1]; /* one for each stream */
	struct encoder late_names; /* of generated code, learnt after its samples were written */
	uint64_t start_ns; /* CLOCK_MONOTONIC */
	uint64_t start_wall_ns;
	uint64_t wall_offset_ns; /* from CLOCK_MONOTONIC to the wall clock */
	int error; /* the first from writing, after which nothing more is written */
};

/* This reads the kernel's symbols, which takes a while, so call it before sampling starts. */
void collector_init(struct collector *col, struct sampler *sampler);

/* Samples are timed from this moment. */
void collector_set_origin(struct collector *col);
void collector_start(struct collector *col, struct pmucnt_block_writer *writer);
void collector_drain(struct collector *col);
void collector_flush(struct collector *col);

/* Stop sampling, write what remains and free everything but the totals and the objects. */
void collector_finish(struct collector *col);

#endif /* PROFILE_COLLECTOR_H */
