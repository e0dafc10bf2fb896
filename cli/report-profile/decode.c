// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "decode.h"
#include "profile/alloc.h"

/* After a fault, reads give zeros, so that a record needs checking only once, at its end. */
struct cursor {
	const unsigned char *next;
	size_t left;
	bool bad;
};

static uint64_t fault(struct cursor *in)
{
	in->bad = true;
	in->left = 0;
	return 0;
}

static uint64_t get_number(struct cursor *in)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; in->left; shift += 7) {
		const unsigned char byte = *in->next++;

		in->left--;
		if (shift == 63 && byte > 1)
			break;
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return value;
	}
	return fault(in);
}

static uint32_t get_below(struct cursor *in, uint64_t limit)
{
	const uint64_t value = get_number(in);

	return value < limit ? value : fault(in);
}

static uint32_t get_u32(struct cursor *in)
{
	return get_below(in, 1ULL << 32);
}

static struct cursor get_bytes(struct cursor *in, size_t max)
{
	uint64_t size = get_number(in);
	const unsigned char *data = in->next;

	if (size > max || size > in->left)
		size = fault(in);
	in->next += size;
	in->left -= size;
	return (struct cursor){ .next = data, .left = size };
}

static const char *get_string(struct cursor *in, struct block *block)
{
	const struct cursor text = get_bytes(in, PROFILE_STRING_MAX);

	if (memchr(text.next, '\0', text.left))
		fault(in);
	return intern_key(&block->strings, intern_add(&block->strings, text.next, text.left, NULL),
			  NULL);
}

static void get_event(struct cursor *in, struct block *block)
{
	if (block->event)
		fault(in);
	block->event = get_string(in, block);
	block->event_flags = get_number(in);
	block->start_ns = get_number(in);
}

static void get_object(struct cursor *in, struct block *block)
{
	struct profile_object object = {};
	struct cursor build_id;

	object.kind = get_number(in);
	object.name = get_string(in, block);
	build_id = get_bytes(in, PROFILE_BUILD_ID_MAX);
	memcpy(object.identity.build_id, build_id.next, build_id.left);
	object.identity.build_id_size = build_id.left;
	object.identity.size = get_number(in);
	object.identity.mtime_ns = get_number(in);
	object.jit_id = get_number(in);
	*array_push(block->objects, block->nr_objects) = object;
}

static void get_frame(struct cursor *in, struct block *block)
{
	struct block_frame *frame = array_push(block->frames, block->nr_frames);

	frame->object = get_below(in, block->nr_objects);
	frame->address = get_number(in);
	frame->symbol = get_string(in, block);
}

static void get_stack(struct cursor *in, struct block *block)
{
	struct block_stack *stack = array_push(block->stacks, block->nr_stacks);

	stack->first = block->nr_links;
	stack->depth = get_below(in, PROFILE_DEPTH_MAX + 1);
	if (!stack->depth)
		fault(in);
	for (uint32_t i = 0; i < stack->depth; i++)
		*array_push(block->links, block->nr_links) = get_below(in, block->nr_frames);
	for (size_t i = 0; i < PROFILE_HINTS; i++)
		stack->hints[i] = get_below(in, block->nr_frames + 1);
}

static void get_task(struct cursor *in, struct block *block)
{
	struct profile_task *task = array_push(block->tasks, block->nr_tasks);

	task->pid = get_u32(in);
	task->tid = get_u32(in);
	task->command = get_string(in, block);
	task->cgroup = get_string(in, block);
}

static void get_sample(struct cursor *in, struct block *block)
{
	const uint64_t last = block->nr_samples ? block->samples[block->nr_samples - 1].time_ns : 0;
	struct block_sample *sample = array_push(block->samples, block->nr_samples);
	const uint64_t step = get_number(in);

	sample->time_ns = last + ((step >> 1) ^ -(step & 1));
	sample->cpu = get_u32(in);
	sample->task = get_below(in, block->nr_tasks);
	sample->stack = get_below(in, block->nr_stacks);
	sample->period = get_number(in);
	if (!block->event)
		fault(in);
}

void loss_add(struct profile_loss *total, const struct profile_loss *more)
{
	total->samples = add_saturating(total->samples, more->samples);
	total->mappings = add_saturating(total->mappings, more->mappings);
	total->throttles = add_saturating(total->throttles, more->throttles);
}

static void get_loss(struct cursor *in, struct block *block)
{
	struct profile_loss loss;

	loss.samples = get_number(in);
	loss.mappings = get_number(in);
	loss.throttles = get_number(in);
	loss_add(&block->loss, &loss);
}

static void get_symbol(struct cursor *in, struct block *block)
{
	struct block_symbol *symbol = array_push(block->symbols, block->nr_symbols);

	symbol->jit_id = get_number(in);
	symbol->address = get_number(in);
	symbol->name = get_string(in, block);
}

bool block_decode(struct block *block, const void *data, size_t size)
{
	static void (*const getters[])(struct cursor *, struct block *) = {
		[PROFILE_RECORD_EVENT] = get_event, [PROFILE_RECORD_OBJECT] = get_object,
		[PROFILE_RECORD_FRAME] = get_frame, [PROFILE_RECORD_STACK] = get_stack,
		[PROFILE_RECORD_TASK] = get_task,   [PROFILE_RECORD_SAMPLE] = get_sample,
		[PROFILE_RECORD_LOSS] = get_loss,   [PROFILE_RECORD_SYMBOL] = get_symbol,
	};
	struct cursor in = { .next = data, .left = size };

	*block = (struct block){};
	for (size_t count = 0; in.left; count++) {
		const uint64_t type = get_number(&in);
		struct cursor record = get_bytes(&in, SIZE_MAX);

		if (type < sizeof(getters) / sizeof(*getters) && getters[type])
			getters[type](&record, block);
		if (in.bad || record.bad || count == PROFILE_RECORDS_MAX)
			return false;
	}
	return true;
}

void block_clear(struct block *block)
{
	free(block->objects);
	free(block->frames);
	free(block->stacks);
	free(block->links);
	free(block->tasks);
	free(block->samples);
	free(block->symbols);
	intern_clear(&block->strings);
}
