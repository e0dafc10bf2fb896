// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "sample.h"
#include "util/bytes.h"
#include "util/macros.h"

/* Fields are whole words, so they are all aligned. Return NULL past the end of the record. */
static const uint64_t *take(struct bytes_in *in, uint64_t count)
{
	const struct bytes_in words = pmucnt_get_bytes(in,
						       MIN(count, UINT16_MAX) * sizeof(uint64_t));

	return words.failed ? NULL : (const uint64_t *)words.data;
}

static uint64_t take_one(struct bytes_in *in)
{
	const uint64_t *word = take(in, 1);

	return word ? *word : 0;
}

static void take_registers(struct bytes_in *in, uint64_t mask, struct sample *sample)
{
	const uint64_t abi = take_one(in);

	sample->is_32_bit = abi == PERF_SAMPLE_REGS_ABI_32;
	if (abi != PERF_SAMPLE_REGS_ABI_NONE)
		sample->registers = take(in, __builtin_popcountll(mask));
}

static void take_stack(struct bytes_in *in, struct sample *sample)
{
	const uint64_t size = take_one(in);
	uint64_t filled;

	sample->stack = take(in, size / sizeof(uint64_t));
	/* The data is followed by how much of it could be read. */
	filled = size ? take_one(in) : 0;
	sample->stack_size = MIN(filled, size);
	sample->fills_copy = filled == size;
}

static void take_hints(struct sample *sample)
{
	if (sample->registers)
		sample->hints[0] = sample->registers[0];
	if (sample->stack_size >= sizeof(sample->hints))
		memcpy(sample->hints, sample->stack, sizeof(sample->hints));
}

static uint64_t context_of(const struct perf_event_header *record, uint64_t ip)
{
	switch (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_KERNEL:
#ifdef __powerpc64__
		/* A record's mode and address may be taken at different moments. Trust the address. */
		if (!(ip >> 63))
			return PERF_CONTEXT_USER;
#endif
		return PERF_CONTEXT_KERNEL;
	case PERF_RECORD_MISC_USER:
		return PERF_CONTEXT_USER;
	case PERF_RECORD_MISC_HYPERVISOR:
		return PERF_CONTEXT_HV;
	case PERF_RECORD_MISC_GUEST_KERNEL:
	case PERF_RECORD_MISC_GUEST_USER:
		return PERF_CONTEXT_GUEST;
	default:
		return PERF_CONTEXT_MAX;
	}
}

bool sample_parse(const struct perf_event_header *record, const struct perf_event_attr *attr,
		  struct sample *sample)
{
	struct bytes_in in = { .data = (const uint8_t *)(record + 1),
			       .size = record->size - sizeof(*record) };
	union {
		uint64_t word;
		uint32_t ids[2];
	} task;

	*sample = (struct sample){ .period = attr->sample_period };
	sample->ip = take_one(&in);
	sample->context = context_of(record, sample->ip);
	task.word = take_one(&in);
	sample->pid = task.ids[0];
	sample->tid = task.ids[1];
	take_one(&in); /* the time, which the rings have read */
	if (attr->sample_type & PERF_SAMPLE_PERIOD)
		sample->period = take_one(&in);
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN) {
		sample->chain_size = take_one(&in);
		sample->chain = take(&in, sample->chain_size);
	}
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		take_registers(&in, attr->sample_regs_user, sample);
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		take_stack(&in, sample);
	if (attr->sample_type & PERF_SAMPLE_CGROUP)
		sample->cgroup = take_one(&in);
	if (!in.failed && !attr->exclude_callchain_user)
		take_hints(sample);
	return !in.failed;
}
