/* SPDX-License-Identifier: GPL-2.0-only */
/* Building the payload of a block. Each block defines all that its samples refer to. */
#ifndef PROFILE_ENCODE_H
#define PROFILE_ENCODE_H

#include "format.h"
#include "intern.h"
#include "util/bytes.h"

#define ENCODE_NO_FRAME UINT32_MAX
/* A block is written at this size, far below the format's limit, so that damage loses little. */
#define ENCODE_BLOCK_SIZE (256 << 10)

/* All zero is an empty block. */
struct encoder {
	struct bytes_out block;
	struct bytes_out record; /* the one being built, whose length must be written before it */
	struct intern objects, frames, stacks, tasks;
	uint64_t time_ns; /* of the last sample */
};

struct encode_stack {
	const uint32_t *frames; /* innermost first */
	size_t depth;
	uint32_t hints[PROFILE_HINTS]; /* frames, or ENCODE_NO_FRAME */
	enum profile_walk walk;
	enum profile_end end;
};

void encode_event(struct encoder *enc, const char *name, unsigned int flags, uint64_t start_ns);

/* These return a number that holds until the next encoder_reset(). */
uint32_t encode_object(struct encoder *enc, const struct profile_object *object);
uint32_t encode_frame(struct encoder *enc, uint32_t object, uint64_t address, const char *symbol,
		      unsigned int flags);
uint32_t encode_stack(struct encoder *enc, const struct encode_stack *stack);
uint32_t encode_task(struct encoder *enc, const struct profile_task *task);

void encode_sample(struct encoder *enc, const struct profile_sample *sample);
void encode_loss(struct encoder *enc, const struct profile_loss *loss);
void encode_symbol(struct encoder *enc, uint64_t jit_id, uint64_t address, const char *name);
void encode_name(struct encoder *enc, uint32_t object, const struct profile_name *name);

/* Write the block unless it is empty, and reset it. Returns 0 or a negative errno. */
int encoder_write(struct encoder *enc, unsigned int tag, struct pmucnt_block_writer *writer);
/* Free everything, which leaves an empty block. */
void encoder_reset(struct encoder *enc);

#endif /* PROFILE_ENCODE_H */
