// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "alloc.h"
#include "encode.h"

static void put_raw(struct bytes *out, const void *data, size_t size)
{
	if (out->size + size >= out->capacity) {
		out->capacity = 2 * (out->size + size) + 1;
		out->data = must(realloc(out->data, out->capacity));
	}
	memcpy(out->data + out->size, data, size);
	out->size += size;
}

static void put_number(struct bytes *out, uint64_t value)
{
	unsigned char digits[10];
	size_t size = 0;

	for (; value >= 0x80; value >>= 7)
		digits[size++] = value | 0x80;
	digits[size++] = value;
	put_raw(out, digits, size);
}

static void put_bytes(struct bytes *out, const void *data, size_t size)
{
	put_number(out, size);
	put_raw(out, data, size);
}

static void put_string(struct bytes *out, const char *text)
{
	put_bytes(out, text, strnlen(text, PROFILE_STRING_MAX));
}

static void emit(struct encoder *enc, enum profile_record type)
{
	put_number(&enc->block, type);
	put_bytes(&enc->block, enc->record.data, enc->record.size);
	enc->record.size = 0;
}

/* Emit the pending record unless the block has it already, and return its number. */
static uint32_t define(struct encoder *enc, enum profile_record type, struct intern *known)
{
	bool added;
	const uint32_t id = intern_add(known, enc->record.data, enc->record.size, &added);

	if (added)
		emit(enc, type);
	enc->record.size = 0;
	return id;
}

void encode_event(struct encoder *enc, const char *name, unsigned int flags, uint64_t start_ns)
{
	put_string(&enc->record, name);
	put_number(&enc->record, flags);
	put_number(&enc->record, start_ns);
	emit(enc, PROFILE_RECORD_EVENT);
}

uint32_t encode_object(struct encoder *enc, const struct profile_object *object)
{
	put_number(&enc->record, object->kind);
	put_string(&enc->record, object->name);
	put_bytes(&enc->record, object->identity.build_id, object->identity.build_id_size);
	put_number(&enc->record, object->identity.size);
	put_number(&enc->record, object->identity.mtime_ns);
	put_number(&enc->record, object->jit_id);
	return define(enc, PROFILE_RECORD_OBJECT, &enc->objects);
}

uint32_t encode_frame(struct encoder *enc, uint32_t object, uint64_t address, const char *symbol)
{
	put_number(&enc->record, object);
	put_number(&enc->record, address);
	put_string(&enc->record, symbol);
	return define(enc, PROFILE_RECORD_FRAME, &enc->frames);
}

uint32_t encode_stack(struct encoder *enc, const uint32_t *frames, size_t depth,
		      const uint32_t hints[PROFILE_HINTS])
{
	put_number(&enc->record, depth);
	for (size_t i = 0; i < depth; i++)
		put_number(&enc->record, frames[i]);
	for (size_t i = 0; i < PROFILE_HINTS; i++)
		put_number(&enc->record, hints[i] == ENCODE_NO_FRAME ? 0 : hints[i] + 1);
	return define(enc, PROFILE_RECORD_STACK, &enc->stacks);
}

uint32_t encode_task(struct encoder *enc, const struct profile_task *task)
{
	put_number(&enc->record, task->pid);
	put_number(&enc->record, task->tid);
	put_string(&enc->record, task->command);
	put_string(&enc->record, task->cgroup);
	return define(enc, PROFILE_RECORD_TASK, &enc->tasks);
}

void encode_sample(struct encoder *enc, const struct encode_sample *sample)
{
	const uint64_t step = sample->time_ns - enc->time_ns;

	enc->time_ns = sample->time_ns;
	put_number(&enc->record, (step << 1) ^ -(step >> 63));
	put_number(&enc->record, sample->cpu);
	put_number(&enc->record, sample->task);
	put_number(&enc->record, sample->stack);
	put_number(&enc->record, sample->period);
	emit(enc, PROFILE_RECORD_SAMPLE);
}

void encode_loss(struct encoder *enc, const struct profile_loss *loss)
{
	put_number(&enc->record, loss->samples);
	put_number(&enc->record, loss->mappings);
	put_number(&enc->record, loss->throttles);
	emit(enc, PROFILE_RECORD_LOSS);
}

void encode_symbol(struct encoder *enc, uint64_t jit_id, uint64_t address, const char *name)
{
	put_number(&enc->record, jit_id);
	put_number(&enc->record, address);
	put_string(&enc->record, name);
	emit(enc, PROFILE_RECORD_SYMBOL);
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
