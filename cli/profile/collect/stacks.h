/* SPDX-License-Identifier: GPL-2.0-only */
/* From a sample's addresses, or its copy of the user's stack, to frames in a block. */
#ifndef PROFILE_STACKS_H
#define PROFILE_STACKS_H

#include "machine.h"
#include "tables.h"

struct stacks {
	struct machine *machine;
	enum profile_walk walk;
	size_t chain_max; /* the most addresses that the kernel gives */
	struct tables tables;
	/* Where the C library calls main() and the functions of threads. */
	struct root {
		const struct object *object;
		uint64_t offset;
	} roots[2];
};

/* @main_caller is the return address of our own main(). */
void stacks_init(struct stacks *stacks, struct machine *machine, enum profile_walk walk,
		 const void *main_caller);

/* Add the sample's stack to @enc's block, and return its number there. */
uint32_t stacks_encode(struct stacks *stacks, struct encoder *enc, const struct sample *sample);
void stacks_clear(struct stacks *stacks);

#endif /* PROFILE_STACKS_H */
