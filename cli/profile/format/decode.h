/* SPDX-License-Identifier: GPL-2.0-only */
/* One block of a profile, checked and unpacked. Every number that refers to an entry is valid. */
#ifndef PROFILE_DECODE_H
#define PROFILE_DECODE_H

#include "format.h"
#include "intern.h"
#include "util/macros.h"

struct block_frame {
	uint32_t object;
	uint64_t address;
	const char *symbol;
	uint64_t flags;
};

struct block_stack {
	uint32_t first; /* in the block's links */
	uint32_t depth; /* at least 1 */
	uint32_t hints[PROFILE_HINTS]; /* a frame's number plus one, or 0 */
	bool says_walk; /* if not, it may have been sampled without callers */
	uint64_t walk; /* enum profile_walk, or a later version's */
	enum profile_end end;
};

struct block_symbol {
	uint64_t jit_id;
	uint64_t address;
	const char *name;
};

struct block_name {
	uint32_t object;
	uint32_t first_inline; /* in the block's inlines, since @name cannot point into those */
	struct profile_name name;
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
	struct profile_sample *samples;
	struct block_symbol *symbols;
	struct block_name *names;
	struct profile_inline *inlines;
	size_t nr_objects, nr_frames, nr_stacks, nr_links, nr_tasks, nr_samples, nr_symbols;
	size_t nr_names, nr_inlines;

	struct intern strings;
};

/* Return false if the data is malformed. Either way, call block_clear() afterwards. */
bool block_decode(struct block *block, const void *data, size_t size);
void block_clear(struct block *block);

void loss_add(struct profile_loss *total, const struct profile_loss *more);

#endif /* PROFILE_DECODE_H */
