// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <unistd.h>

#include "profile/format/identity.h"
#include "profile/unwind/cursor.h"
#include "stacks.h"
#include "util/file.h"
#include "util/macros.h"

#define MAX_STACK "/proc/sys/kernel/perf_event_max_stack"

/* The work on one sample. */
struct walk {
	struct stacks *stacks;
	struct encoder *enc;
	const struct sample *sample;
	struct process *proc;
	uint32_t *frames;
	size_t depth;
	bool has_strayed; /* to an address that is not code */
};

static uint64_t offset_in(const struct range *code, uint64_t address)
{
	return address - code->start + code->offset;
}

static void *tell_caller(void *unused)
{
	return __builtin_return_address(0);
}

static struct root find_root(struct machine *machine, const void *return_address)
{
	const uint64_t address = (uintptr_t)return_address - 1;
	const struct range *const code =
		ranges_find(&processes_get(&machine->processes, getpid())->code, address);

	return code ? (struct root){ code->data, offset_in(code, address) } : (struct root){};
}

/*
 * A chain of frame pointers that gets as far as a C library without them is as good as whole. The
 * two places have no names in a stripped library, but they call us too.
 */
void stacks_init(struct stacks *stacks, struct machine *machine, enum profile_walk walk,
		 const void *main_caller)
{
	void *thread_caller = NULL;
	pthread_t thread;

	*stacks = (struct stacks){
		.machine = machine,
		.walk = walk,
		.chain_max = pmucnt_read_number(MAX_STACK, PERF_MAX_STACK_DEPTH),
	};
	if (walk != PROFILE_WALK_POINTERS)
		return;
	if (!pthread_create(&thread, NULL, tell_caller, NULL))
		pthread_join(thread, &thread_caller);
	stacks->roots[0] = find_root(machine, main_caller);
	stacks->roots[1] = find_root(machine, thread_caller);
}

static bool is_root(const struct stacks *stacks, const struct object *object, uint64_t offset)
{
	for (size_t i = 0; i < ARRAY_SIZE(stacks->roots); i++) {
		const struct root *const root = &stacks->roots[i];

		if (root->object && root->offset == offset &&
		    identity_matches(&root->object->stored.identity, &object->stored.identity))
			return true;
	}
	return false;
}

static uint32_t plain_frame(struct encoder *enc, enum profile_object_kind kind, const char *name)
{
	const struct profile_object object = { .kind = kind, .name = name };

	return encode_frame(enc, encode_object(enc, &object), 0, "", 0);
}

static uint32_t kernel_frame(const struct walk *walk, uint64_t address)
{
	const struct kernel_place place = kernel_find(&walk->stacks->machine->kernel, address);
	const struct profile_object object = { .kind = PROFILE_OBJECT_KERNEL,
					       .name = place.object };

	return encode_frame(walk->enc, encode_object(walk->enc, &object), place.offset,
			    place.symbol, 0);
}

static uint32_t file_frame(const struct walk *walk, const struct range *code, uint64_t address)
{
	struct mapping mapping = { walk->proc->pid, .start = code->start,
				   .size = code->end - code->start };
	const uint64_t offset = offset_in(code, address);
	const struct object *const object = code->data;

	objects_sampled(&walk->stacks->machine->processes.objects, object, offset, &mapping);
	return encode_frame(walk->enc, encode_object(walk->enc, &object->stored), offset, "",
			    is_root(walk->stacks, object, offset) ? PROFILE_FRAME_ROOT : 0);
}

static uint32_t user_frame(const struct walk *walk, uint64_t address)
{
	struct process *const proc = walk->proc;
	const struct range *code = ranges_find(&proc->code, address);

	if (!code)
		return ENCODE_NO_FRAME;
	if (code->data)
		return file_frame(walk, code, address);
	if (!proc->jit)
		proc->jit = jit_new(proc->pid, proc->born_ns);
	return encode_frame(walk->enc, encode_object(walk->enc, jit_object(proc->jit)), address,
			    jit_name(proc->jit, address, walk->stacks->machine->round), 0);
}

static void add_frame(struct walk *walk, uint64_t context, uint64_t address)
{
	uint32_t frame = ENCODE_NO_FRAME;

	if (context == PERF_CONTEXT_KERNEL)
		frame = kernel_frame(walk, address);
	else if (context == PERF_CONTEXT_HV)
		frame = plain_frame(walk->enc, PROFILE_OBJECT_OTHER, "[hypervisor]");
	else if (context == PERF_CONTEXT_GUEST)
		frame = plain_frame(walk->enc, PROFILE_OBJECT_OTHER, "[guest]");
	else if (context == PERF_CONTEXT_USER)
		frame = user_frame(walk, address);
	if (frame == ENCODE_NO_FRAME) {
		frame = plain_frame(walk->enc, PROFILE_OBJECT_UNMAPPED, "[unknown]");
		walk->has_strayed = true;
	}
	walk->frames[walk->depth++] = frame;
}

/* An entry of a POWER kernel stack that is no caller: zero, or a stale link register. */
static bool is_filler(const struct walk *walk, size_t position, uint64_t address)
{
#ifdef __powerpc__
	const struct kernel *const kernel = &walk->stacks->machine->kernel;

	if (position == 1 &&
	    kernel_find(kernel, address).symbol == kernel_find(kernel, walk->sample->ip).symbol)
		return true;
#endif
	return !address;
}

/* Add the callers that the kernel found. */
static enum profile_end add_chain(struct walk *walk)
{
	const struct sample *const sample = walk->sample;
	uint64_t context = PERF_CONTEXT_MAX;
	size_t position = 0, addresses = 0;

	for (size_t i = 0; i < sample->chain_size && walk->depth < PROFILE_DEPTH_MAX; i++) {
		const uint64_t entry = sample->chain[i];

		if (entry >= PERF_CONTEXT_MAX) {
			context = entry;
			position = 0;
			continue;
		}
		/*
		 * The kernel's and the user's part of the chain each start with the interrupted
		 * address, which for the part that was sampled is frames[0] already. The rest are
		 * return addresses, so the byte before each is in the calling line.
		 */
		if ((position || context != sample->context) &&
		    !(context == PERF_CONTEXT_KERNEL && is_filler(walk, position, entry)))
			add_frame(walk, context, entry - !!position);
		position++;
		addresses++;
	}
	if (!walk->has_strayed && addresses &&
	    (addresses >= walk->stacks->chain_max || walk->depth == PROFILE_DEPTH_MAX))
		return PROFILE_END_DEPTH;
	return PROFILE_END_UNKNOWN;
}

static const struct rules *rules_at(const struct walk *walk, uint64_t address)
{
	const struct range *const code = ranges_find(&walk->proc->code, address);

	if (!code || !code->data)
		return NULL;
	return tables_find(&walk->stacks->tables, code->data, offset_in(code, address));
}

static enum profile_end step(const struct walk *walk, struct cursor *cursor)
{
	const struct rules *const rules = rules_at(walk, cursor_address(cursor));
	struct cursor guess;

	if (rules)
		return cursor_step(cursor, rules);
	/* After a call, the link register would lead back into this function, which has no rules. */
	guess = *cursor;
	if (!cursor_step_from_leaf(&guess) || !rules_at(walk, cursor_address(&guess)))
		return cursor_step(cursor, NULL);
	*cursor = guess;
	return PROFILE_END_UNKNOWN;
}

/* Add the callers in user mode, from the copy of the stack. */
static enum profile_end add_unwound(struct walk *walk)
{
	const struct sample *const sample = walk->sample;
	bool is_added = sample->context == PERF_CONTEXT_USER;
	struct cursor cursor;

	if (!sample->registers)
		return is_added ? PROFILE_END_LOST : PROFILE_END_WHOLE;
	cursor_start(&cursor, sample->registers, sample->stack, sample->stack_size);
	for (;; is_added = false) {
		const uint64_t address = cursor_address(&cursor);
		enum profile_end end;

		if (!ranges_find(&walk->proc->code, address))
			return PROFILE_END_LOST;
		if (walk->depth == PROFILE_DEPTH_MAX)
			return PROFILE_END_DEPTH;
		if (!is_added)
			add_frame(walk, PERF_CONTEXT_USER, address);
		if (sample->is_32_bit)
			return PROFILE_END_LOST;
		end = step(walk, &cursor);
		/* If the kernel could not fill the copy, a larger one would be no better. */
		if (end == PROFILE_END_COPY && !sample->fills_copy)
			return PROFILE_END_LOST;
		if (end)
			return end;
	}
}

uint32_t stacks_encode(struct stacks *stacks, struct encoder *enc, const struct sample *sample)
{
	uint32_t frames[PROFILE_DEPTH_MAX];
	struct encode_stack stack = { .frames = frames, .walk = stacks->walk };
	struct walk walk = {
		.stacks = stacks,
		.enc = enc,
		.sample = sample,
		.proc = processes_get(&stacks->machine->processes, (pid_t)sample->pid),
		.frames = frames,
	};

	add_frame(&walk, sample->context, sample->ip);
	stack.end = add_chain(&walk);
	if (stacks->walk == PROFILE_WALK_TABLES)
		stack.end = add_unwound(&walk);
	for (size_t i = 0; i < PROFILE_HINTS; i++)
		stack.hints[i] = user_frame(&walk, sample->hints[i] - 1);
	stack.depth = walk.depth;
	return encode_stack(enc, &stack);
}

void stacks_clear(struct stacks *stacks)
{
	tables_clear(&stacks->tables);
}
