/* SPDX-License-Identifier: GPL-2.0-only */
/* Sampled stacks, as the chain of calls that they stand for. */
#ifndef PROFILE_STACK_H
#define PROFILE_STACK_H

#include "symbols.h"

struct stack {
	struct place **places; /* innermost first */
	size_t depth;
};

/*
 * The kernel follows frame pointers blindly. Put right what it makes of the innermost function in
 * user mode, and cut off what follows an address that is not code. @stack has room for one more
 * entry, and absent @hints are NULL.
 */
void stack_repair(struct stack *stack, struct place *const hints[PROFILE_HINTS]);

/* Whether frame pointers gave all callers of a repaired stack. @stored is the profile's own word. */
enum profile_end stack_judge(const struct stack *stack, enum profile_end stored);

/* Give each inlined function a place of its own. This reallocates the places. */
void stack_add_inlines(struct stack *stack, struct symbols *symbols);

#endif /* PROFILE_STACK_H */
