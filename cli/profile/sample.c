// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "sample.h"

struct words {
	const uint64_t *next;
	size_t left;
	bool overrun;
};

static const uint64_t *take(struct words *words, uint64_t count)
{
	const uint64_t *first = words->next;

	if (count > words->left) {
		words->overrun = true;
		return NULL;
	}
	words->next += count;
	words->left -= count;
	return first;
}

static uint64_t take_one(struct words *words)
{
	const uint64_t *word = take(words, 1);

	return word ? *word : 0;
}

static void take_stack(struct words *words, struct sample *sample)
{
	const uint64_t size = take_one(words);
	const uint64_t *stack = take(words, size / sizeof(uint64_t));

	/* The data is followed by how much of it could be read. */
	if (size && stack && take_one(words) >= sizeof(sample->hints))
		memcpy(sample->hints, stack, sizeof(sample->hints));
}

static uint64_t context_of(const struct perf_event_header *record, uint64_t ip)
{
	switch (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_KERNEL:
#ifdef __powerpc64__
		/* The mode comes from the PMU, but the address need not, and then they can disagree. */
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
	struct words words = {
		.next = (const uint64_t *)(record + 1),
		.left = (record->size - sizeof(*record)) / sizeof(uint64_t),
	};
	union {
		uint64_t word;
		uint32_t ids[2];
	} task;

	*sample = (struct sample){ .period = attr->sample_period };
	sample->ip = take_one(&words);
	sample->context = context_of(record, sample->ip);
	task.word = take_one(&words);
	sample->pid = task.ids[0];
	sample->tid = task.ids[1];
	take_one(&words); /* the time, which the rings have read */
	if (attr->sample_type & PERF_SAMPLE_PERIOD)
		sample->period = take_one(&words);
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN) {
		sample->chain_size = take_one(&words);
		sample->chain = take(&words, sample->chain_size);
	}
	if ((attr->sample_type & PERF_SAMPLE_REGS_USER) &&
	    take_one(&words) != PERF_SAMPLE_REGS_ABI_NONE)
		sample->hints[0] = take_one(&words);
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		take_stack(&words, sample);
	if (attr->sample_type & PERF_SAMPLE_CGROUP)
		sample->cgroup = take_one(&words);
	return !words.overrun;
}
