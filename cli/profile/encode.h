/* SPDX-License-Identifier: GPL-2.0-only */
/* Building the payload of a block. Each block defines all that its samples refer to. */
#ifndef PROFILE_ENCODE_H
#define PROFILE_ENCODE_H

#include "format.h"
#include "intern.h"

#define ENCODE_NO_FRAME UINT32_MAX

struct bytes {
	unsigned char *data;
	size_t size;
	size_t capacity;
};

/* All zero is an empty block. */
struct encoder {
	struct bytes block;
	struct bytes record;
	struct intern objects, frames, stacks, tasks;
	uint64_t time_ns;
};

struct encode_sample {
	uint64_t time_ns;
	uint64_t period;
	uint32_t cpu;
	uint32_t task;
	uint32_t stack;
};

void encode_event(struct encoder *enc, const char *name, unsigned int flags, uint64_t start_ns);

/* These return a number that holds until the next encoder_reset(). */
uint32_t encode_object(struct encoder *enc, const struct profile_object *object);
uint32_t encode_frame(struct encoder *enc, uint32_t object, uint64_t address, const char *symbol);
uint32_t encode_stack(struct encoder *enc, const uint32_t *frames, size_t depth,
		      const uint32_t hints[PROFILE_HINTS]);
uint32_t encode_task(struct encoder *enc, const struct profile_task *task);

void encode_sample(struct encoder *enc, const struct encode_sample *sample);
void encode_loss(struct encoder *enc, const struct profile_loss *loss);
void encode_symbol(struct encoder *enc, uint64_t jit_id, uint64_t address, const char *name);

/* Free everything, which leaves an empty block. */
void encoder_reset(struct encoder *enc);

#endif /* PROFILE_ENCODE_H */
