// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "encode.h"

static void put_sized(struct bytes_out *out, const void *data, size_t size)
{
	pmucnt_put_number(out, size);
	pmucnt_put_bytes(out, data, size);
}

static void put_string(struct bytes_out *out, const char *text)
{
	put_sized(out, text, strnlen(text, PROFILE_STRING_MAX));
}

/* The sign goes in the lowest bit. */
static void put_signed(struct bytes_out *out, uint64_t value)
{
	pmucnt_put_number(out, (value << 1) ^ -(value >> 63));
}

static void emit(struct encoder *enc, enum profile_record type)
{
	pmucnt_put_number(&enc->block, type);
	put_sized(&enc->block, enc->record.data, enc->record.size);
	enc->record.size = 0;
	if (enc->block.failed || enc->record.failed)
		cli_die("out of memory");
}

/* Emit the pending record unless the block has it already, and return its number. */
static uint32_t define(struct encoder *enc, enum profile_record type, struct intern *known)
{
	bool added;
	const uint32_t id = intern_add(known, enc->record.data, enc->record.size, &added);

	if (added || enc->record.failed)
		emit(enc, type);
	enc->record.size = 0;
	return id;
}

void encode_event(struct encoder *enc, const char *name, unsigned int flags, uint64_t start_ns)
{
	put_string(&enc->record, name);
	pmucnt_put_number(&enc->record, flags);
	pmucnt_put_number(&enc->record, start_ns);
	emit(enc, PROFILE_RECORD_EVENT);
}

uint32_t encode_object(struct encoder *enc, const struct profile_object *object)
{
	pmucnt_put_number(&enc->record, object->kind);
	put_string(&enc->record, object->name);
	put_sized(&enc->record, object->identity.build_id, object->identity.build_id_size);
	pmucnt_put_number(&enc->record, object->identity.size);
	pmucnt_put_number(&enc->record, object->identity.mtime_ns);
	pmucnt_put_number(&enc->record, object->jit_id);
	return define(enc, PROFILE_RECORD_OBJECT, &enc->objects);
}

uint32_t encode_frame(struct encoder *enc, uint32_t object, uint64_t address, const char *symbol,
		      unsigned int flags)
{
	pmucnt_put_number(&enc->record, object);
	pmucnt_put_number(&enc->record, address);
	put_string(&enc->record, symbol);
	if (flags)
		pmucnt_put_number(&enc->record, flags);
	return define(enc, PROFILE_RECORD_FRAME, &enc->frames);
}

uint32_t encode_stack(struct encoder *enc, const struct encode_stack *stack)
{
	pmucnt_put_number(&enc->record, stack->depth);
	for (size_t i = 0; i < stack->depth; i++)
		pmucnt_put_number(&enc->record, stack->frames[i]);
	for (size_t i = 0; i < PROFILE_HINTS; i++)
		pmucnt_put_number(&enc->record,
				  stack->hints[i] == ENCODE_NO_FRAME ? 0 : stack->hints[i] + 1);
	pmucnt_put_number(&enc->record, stack->walk);
	pmucnt_put_number(&enc->record, stack->end);
	return define(enc, PROFILE_RECORD_STACK, &enc->stacks);
}

uint32_t encode_task(struct encoder *enc, const struct profile_task *task)
{
	pmucnt_put_number(&enc->record, task->pid);
	pmucnt_put_number(&enc->record, task->tid);
	put_string(&enc->record, task->command);
	put_string(&enc->record, task->cgroup);
	put_string(&enc->record, task->thread);
	return define(enc, PROFILE_RECORD_TASK, &enc->tasks);
}

void encode_sample(struct encoder *enc, const struct profile_sample *sample)
{
	put_signed(&enc->record, sample->time_ns - enc->time_ns);
	enc->time_ns = sample->time_ns;
	pmucnt_put_number(&enc->record, sample->cpu);
	pmucnt_put_number(&enc->record, sample->task);
	pmucnt_put_number(&enc->record, sample->stack);
	pmucnt_put_number(&enc->record, sample->period);
	emit(enc, PROFILE_RECORD_SAMPLE);
}

void encode_loss(struct encoder *enc, const struct profile_loss *loss)
{
	pmucnt_put_number(&enc->record, loss->samples);
	pmucnt_put_number(&enc->record, loss->mappings);
	pmucnt_put_number(&enc->record, loss->throttles);
	emit(enc, PROFILE_RECORD_LOSS);
}

void encode_symbol(struct encoder *enc, uint64_t jit_id, uint64_t address, const char *name)
{
	pmucnt_put_number(&enc->record, jit_id);
	pmucnt_put_number(&enc->record, address);
	put_string(&enc->record, name);
	emit(enc, PROFILE_RECORD_SYMBOL);
}

void encode_name(struct encoder *enc, uint32_t object, const struct profile_name *name)
{
	pmucnt_put_number(&enc->record, object);
	pmucnt_put_number(&enc->record, name->offset);
	put_string(&enc->record, name->function);
	put_string(&enc->record, name->unit);
	put_string(&enc->record, name->file);
	pmucnt_put_number(&enc->record, name->line);
	pmucnt_put_number(&enc->record, name->frame.machine);
	pmucnt_put_number(&enc->record, name->frame.cfa_register);
	put_signed(&enc->record, name->frame.cfa_offset);
	pmucnt_put_number(&enc->record,
			  (name->frame.return_in_register ? PROFILE_NAME_RETURN_IN_REGISTER : 0) |
				  (name->frame.outermost ? PROFILE_NAME_OUTERMOST : 0));
	pmucnt_put_number(&enc->record, name->nr_inlines);
	for (size_t i = 0; i < name->nr_inlines; i++) {
		put_string(&enc->record, name->inlines[i].function);
		put_string(&enc->record, name->inlines[i].file);
		pmucnt_put_number(&enc->record, name->inlines[i].line);
	}
	emit(enc, PROFILE_RECORD_NAME);
}

int encoder_write(struct encoder *enc, unsigned int tag, struct pmucnt_block_writer *writer)
{
	int err = 0;

	if (enc->block.size)
		err = pmucnt_block_writer_put(writer, tag, enc->block.data, enc->block.size);
	encoder_reset(enc);
	return err;
}

void encoder_reset(struct encoder *enc)
{
	free(enc->block.data);
	free(enc->record.data);
	intern_clear(&enc->objects);
	intern_clear(&enc->frames);
	intern_clear(&enc->stacks);
	intern_clear(&enc->tasks);
	*enc = (struct encoder){};
}
