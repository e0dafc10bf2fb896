// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "array.h"
#include "decode.h"
#include "util/bytes.h"

/* After a failure, reads give zeros, so that a record needs checking only once, at its end. */
static uint64_t get_number(struct bytes_in *in)
{
	return pmucnt_get_number(in, UINT64_MAX);
}

/* A field that earlier versions lack. */
static uint64_t get_added(struct bytes_in *in, uint64_t max)
{
	return in->size ? pmucnt_get_number(in, max) : 0;
}

static uint64_t get_signed(struct bytes_in *in)
{
	const uint64_t number = get_number(in);

	return (number >> 1) ^ -(number & 1);
}

/* The number of one of @count earlier entries. */
static uint32_t get_index(struct bytes_in *in, size_t count)
{
	in->failed |= !count;
	return pmucnt_get_number(in, count - 1);
}

static struct bytes_in get_sized(struct bytes_in *in, size_t max)
{
	return pmucnt_get_bytes(in, pmucnt_get_number(in, max));
}

static const char *get_string(struct bytes_in *in, struct block *block)
{
	const struct bytes_in text = get_sized(in, PROFILE_STRING_MAX);

	in->failed |= !!memchr(text.data, '\0', text.size);
	return intern_text(&block->strings, (const char *)text.data, text.size);
}

static void get_event(struct bytes_in *in, struct block *block)
{
	in->failed |= !!block->event;
	block->event = get_string(in, block);
	block->event_flags = get_number(in);
	block->start_ns = get_number(in);
}

static void get_object(struct bytes_in *in, struct block *block)
{
	struct profile_object object = {};
	struct bytes_in build_id;

	object.kind = get_number(in);
	object.name = get_string(in, block);
	build_id = get_sized(in, PROFILE_BUILD_ID_MAX);
	memcpy(object.identity.build_id, build_id.data, build_id.size);
	object.identity.build_id_size = build_id.size;
	object.identity.size = get_number(in);
	object.identity.mtime_ns = get_number(in);
	object.jit_id = get_number(in);
	*array_push(block->objects, block->nr_objects) = object;
}

static void get_frame(struct bytes_in *in, struct block *block)
{
	struct block_frame *frame = array_push(block->frames, block->nr_frames);

	frame->object = get_index(in, block->nr_objects);
	frame->address = get_number(in);
	frame->symbol = get_string(in, block);
	frame->flags = get_added(in, UINT64_MAX);
}

static void get_stack(struct bytes_in *in, struct block *block)
{
	struct block_stack *stack = array_push(block->stacks, block->nr_stacks);
	uint64_t end;

	stack->first = block->nr_links;
	stack->depth = pmucnt_get_number(in, PROFILE_DEPTH_MAX);
	in->failed |= !stack->depth;
	for (uint32_t i = 0; i < stack->depth; i++)
		*array_push(block->links, block->nr_links) = get_index(in, block->nr_frames);
	for (size_t i = 0; i < PROFILE_HINTS; i++)
		stack->hints[i] = pmucnt_get_number(in, block->nr_frames);
	stack->says_walk = in->size;
	stack->walk = get_added(in, UINT64_MAX);
	end = get_added(in, UINT64_MAX);
	stack->end = end < PROFILE_ENDS ? end : PROFILE_END_UNKNOWN;
}

static void get_task(struct bytes_in *in, struct block *block)
{
	struct profile_task *task = array_push(block->tasks, block->nr_tasks);

	task->pid = pmucnt_get_number(in, UINT32_MAX);
	task->tid = pmucnt_get_number(in, UINT32_MAX);
	task->command = get_string(in, block);
	task->cgroup = get_string(in, block);
	task->thread = in->size ? get_string(in, block) : "";
}

static void get_sample(struct bytes_in *in, struct block *block)
{
	const uint64_t last = block->nr_samples ? block->samples[block->nr_samples - 1].time_ns : 0;
	struct profile_sample *sample = array_push(block->samples, block->nr_samples);

	sample->time_ns = last + get_signed(in);
	sample->cpu = pmucnt_get_number(in, UINT32_MAX);
	sample->task = get_index(in, block->nr_tasks);
	sample->stack = get_index(in, block->nr_stacks);
	sample->period = get_number(in);
	in->failed |= !block->event;
}

void loss_add(struct profile_loss *total, const struct profile_loss *more)
{
	total->samples = add_saturating(total->samples, more->samples);
	total->mappings = add_saturating(total->mappings, more->mappings);
	total->throttles = add_saturating(total->throttles, more->throttles);
}

static void get_loss(struct bytes_in *in, struct block *block)
{
	struct profile_loss loss;

	loss.samples = get_number(in);
	loss.mappings = get_number(in);
	loss.throttles = get_number(in);
	loss_add(&block->loss, &loss);
}

static void get_symbol(struct bytes_in *in, struct block *block)
{
	struct block_symbol *symbol = array_push(block->symbols, block->nr_symbols);

	symbol->jit_id = get_number(in);
	symbol->address = get_number(in);
	symbol->name = get_string(in, block);
}

static void get_inline(struct bytes_in *in, struct block *block)
{
	struct profile_inline *call = array_push(block->inlines, block->nr_inlines);

	call->function = get_string(in, block);
	call->file = get_string(in, block);
	call->line = pmucnt_get_number(in, UINT32_MAX);
}

static void get_name(struct bytes_in *in, struct block *block)
{
	struct block_name *entry = array_push(block->names, block->nr_names);
	struct profile_name *name = &entry->name;
	uint64_t flags;

	entry->object = get_index(in, block->nr_objects);
	name->offset = get_number(in);
	name->function = get_string(in, block);
	name->unit = get_string(in, block);
	name->file = get_string(in, block);
	name->line = pmucnt_get_number(in, UINT32_MAX);
	name->frame.machine = pmucnt_get_number(in, UINT32_MAX);
	name->frame.cfa_register = pmucnt_get_number(in, UINT32_MAX);
	name->frame.cfa_offset = (int64_t)get_signed(in);
	flags = get_number(in);
	name->frame.return_in_register = flags & PROFILE_NAME_RETURN_IN_REGISTER;
	name->frame.outermost = flags & PROFILE_NAME_OUTERMOST;

	entry->first_inline = block->nr_inlines;
	name->inlines = NULL;
	name->nr_inlines = get_added(in, PROFILE_INLINES_MAX);
	for (size_t i = 0; i < name->nr_inlines; i++)
		get_inline(in, block);
}

bool block_decode(struct block *block, const void *data, size_t size)
{
	static void (*const getters[])(struct bytes_in *, struct block *) = {
		[PROFILE_RECORD_EVENT] = get_event, [PROFILE_RECORD_OBJECT] = get_object,
		[PROFILE_RECORD_FRAME] = get_frame, [PROFILE_RECORD_STACK] = get_stack,
		[PROFILE_RECORD_TASK] = get_task,   [PROFILE_RECORD_SAMPLE] = get_sample,
		[PROFILE_RECORD_LOSS] = get_loss,   [PROFILE_RECORD_SYMBOL] = get_symbol,
		[PROFILE_RECORD_NAME] = get_name,
	};
	struct bytes_in in = { .data = data, .size = size };

	*block = (struct block){};
	for (size_t count = 0; in.size; count++) {
		const uint64_t type = get_number(&in);
		struct bytes_in record = get_sized(&in, SIZE_MAX);

		if (type < ARRAY_SIZE(getters) && getters[type])
			getters[type](&record, block);
		if (in.failed || record.failed || count == PROFILE_RECORDS_MAX)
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
	free(block->names);
	free(block->inlines);
	intern_clear(&block->strings);
}
