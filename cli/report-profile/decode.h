/* SPDX-License-Identifier: GPL-2.0-only */
/* One block of a profile, checked and unpacked. Every number that refers to an entry is valid. */
#ifndef REPORT_PROFILE_DECODE_H
#define REPORT_PROFILE_DECODE_H

#include "profile/format.h"
#include "profile/intern.h"

struct block_frame {
	uint32_t object;
	uint64_t address;
	const char *symbol;
};

struct block_stack {
	uint32_t first; /* in the block's links */
	uint32_t depth; /* at least 1 */
	uint32_t hints[PROFILE_HINTS]; /* a frame's number plus one, or 0 */
};

struct block_sample {
	uint64_t time_ns;
	uint64_t period;
	uint32_t cpu;
	uint32_t task;
	uint32_t stack;
};

struct block_symbol {
	uint64_t jit_id;
	uint64_t address;
	const char *name;
};

struct block {
	const char *event; /* NULL if the block names none, in which case it has no samples */
	uint64_t event_flags;
	uint64_t start_ns;
	struct profile_loss loss;

	struct profile_object *objects;
	struct block_frame *frames;
	struct block_stack *stacks;
	uint32_t *links; /* the frames of every stack, innermost first */
	struct profile_task *tasks;
	struct block_sample *samples;
	struct block_symbol *symbols;
	size_t nr_objects, nr_frames, nr_stacks, nr_links, nr_tasks, nr_samples, nr_symbols;

	struct intern strings;
};

/* Return false if the data is malformed. Either way, call block_clear() afterwards. */
bool block_decode(struct block *block, const void *data, size_t size);
void block_clear(struct block *block);

static inline uint64_t add_saturating(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

void loss_add(struct profile_loss *total, const struct profile_loss *more);

#endif /* REPORT_PROFILE_DECODE_H */
