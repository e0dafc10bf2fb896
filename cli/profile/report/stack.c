// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <string.h>

#include "array.h"
#include "stack.h"

/* DWARF's numbers for the stack pointer. */
#define X86_64_RSP 7
#define PPC64_R1 1

static void insert(struct stack *stack, size_t at, struct place *place)
{
	if (!place)
		return;
	memmove(stack->places + at + 1, stack->places + at, (stack->depth - at) * sizeof(void *));
	stack->places[at] = place;
	stack->depth++;
}

static void discard(struct stack *stack, size_t at)
{
	if (at >= stack->depth)
		return;
	stack->depth--;
	memmove(stack->places + at, stack->places + at + 1, (stack->depth - at) * sizeof(void *));
}

static uint64_t hint_of(const struct frame_state *state)
{
	return (uint64_t)state->cfa_offset / sizeof(uint64_t) - 1;
}

/* Until a function sets its frame pointer, the return address is near the top of the stack. */
static void repair_x86_64(struct stack *stack, size_t at, const struct frame_state *state,
			  struct place *const hints[PROFILE_HINTS])
{
	if (state->cfa_register == X86_64_RSP && hint_of(state) < PROFILE_HINTS)
		insert(stack, at + 1, hints[hint_of(state)]);
}

/*
 * POWER gives the link register, then the slot in the parent frame where it may have been saved.
 * If the function has a frame, both stand for its caller and only one is good. If it has none, that
 * slot is its caller's own.
 */
static void repair_ppc64(struct stack *stack, size_t at, const struct frame_state *state)
{
	if (state->cfa_register != PPC64_R1 || state->cfa_offset)
		discard(stack, state->return_in_register ? at + 2 : at + 1);
	else if (!state->return_in_register && at + 1 < stack->depth &&
		 stack->places[at + 1]->function == stack->places[at]->function)
		discard(stack, at + 1);
}

static void repair_caller(struct stack *stack, size_t at, struct place *const hints[PROFILE_HINTS])
{
	const struct frame_state *const state = symbols_frame_state(stack->places[at]);

	switch (state->machine) {
	case EM_X86_64:
		repair_x86_64(stack, at, state, hints);
		break;
	case EM_AARCH64:
		if (state->return_in_register)
			insert(stack, at + 1, hints[0]);
		break;
	case EM_PPC64:
		repair_ppc64(stack, at, state);
		break;
	}
}

static size_t first_user_frame(const struct stack *stack)
{
	size_t user = 0;

	while (user < stack->depth && stack->places[user]->kind == PROFILE_OBJECT_KERNEL)
		user++;
	return user;
}

void stack_repair(struct stack *stack, struct place *const hints[PROFILE_HINTS])
{
	const size_t user = first_user_frame(stack);

	if (user < stack->depth)
		repair_caller(stack, user, hints);

	for (size_t i = 1; i < stack->depth; i++)
		if (stack->places[i]->kind == PROFILE_OBJECT_UNMAPPED)
			stack->depth = i;
}

static bool is_root(struct place *place)
{
	static const char *const names[] = {
		"main",	   "__libc_start_main",	  "start_thread",	 "clone",
		"__clone", "runtime.goexit.abi0", "runtime.mstart.abi0",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names) && place->function; i++)
		if (!strcmp(place->function, names[i]))
			return true;
	return place->is_root || symbols_frame_state(place)->outermost;
}

/* Without a frame pointer of its own, a function makes the walk skip its caller, or go astray. */
static bool hides_caller(struct place *place, bool has_hints)
{
	const struct frame_state *const state = symbols_frame_state(place);

	return state->machine == EM_X86_64 && state->cfa_register == X86_64_RSP &&
	       !(has_hints && hint_of(state) < PROFILE_HINTS);
}

enum profile_end stack_judge(const struct stack *stack, enum profile_end stored)
{
	const struct place *const last = stack->places[stack->depth - 1];
	const size_t user = first_user_frame(stack);

	if (user == stack->depth)
		return stored ?: PROFILE_END_WHOLE;
	for (size_t i = user; i < stack->depth; i++) {
		if (is_root(stack->places[i]))
			return PROFILE_END_WHOLE;
		if (hides_caller(stack->places[i], i == user))
			return PROFILE_END_LOST;
	}
	if (stored || (last->origin && !last->binary && !last->stored))
		return stored;
	return PROFILE_END_LOST;
}

void stack_add_inlines(struct stack *stack, struct symbols *symbols)
{
	struct stack whole = {};

	for (size_t i = 0; i < stack->depth; i++) {
		struct place *const place = stack->places[i];

		symbols_add_levels(symbols, place);
		for (size_t level = 0; level < place->nr_levels; level++)
			*array_push(whole.places, whole.depth) = &place->levels[level];
	}
	free(stack->places);
	*stack = whole;
}
