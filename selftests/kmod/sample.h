/* SPDX-License-Identifier: GPL-2.0-only */
/* One form for samples from every interface, and what must hold between any two. */
#ifndef SELFTESTS_KMOD_SAMPLE_H
#define SELFTESTS_KMOD_SAMPLE_H

#include <linux/pmucnt.h>

#include "../common/helpers.h"

#define SAMPLE_MAX_CPUS 512
#define SAMPLE_MAX_EVENTS 32

/* The places of the default events in a sample. */
enum {
	CYCLES,
	INSTRUCTIONS,
	FIRST_EXTRA
};

struct sample_cpu {
	uint32_t cpu;
	uint32_t flags;
	uint64_t time_ns;
	struct pmucnt_rec_value values[SAMPLE_MAX_EVENTS];
};

struct sample {
	struct pmucnt_rec_header head;
	/* Text has no header fields, and running_ns only tells whether a count was printed. */
	bool from_text;
	uint32_t nr_parts;
	uint64_t ids[SAMPLE_MAX_EVENTS];
	struct sample_cpu cpus[SAMPLE_MAX_CPUS];
};

/* Both return 0, or -EPROTO if the input breaks the documented format. */
int sample_from_record(struct sample *sample, const void *record, size_t size);
int sample_from_text(struct sample *sample, char *text);

void sample_copy(struct sample *to, const struct sample *from);
const struct sample_cpu *sample_find_cpu(const struct sample *sample, uint32_t cpu);
void sample_print(const struct sample *sample);

/* These print what is wrong and return false. */
bool sample_is_sound(const struct sample *sample);
/* No total falls, and nothing is counted outside the running time. */
bool sample_follows(const struct sample *before, const struct sample *after);
/* The same for samples that were taken in an unknown order. */
bool sample_agrees(const struct sample *one, const struct sample *other);
/* Every value is being counted, and was throughout. */
bool sample_continues(const struct sample *before, const struct sample *after);

/* Whether every CPU has @state for @event, and has never counted it. */
bool sample_never_counted(const struct sample *sample, int event, uint32_t state);

/* The time between two samples of a CPU in which an event was not counted. */
uint64_t sample_gap_ns(const struct sample_cpu *before, const struct sample_cpu *after, int event);
/* Counts a microsecond of running time. */
double sample_rate(const struct sample_cpu *before, const struct sample_cpu *after, int event);

#endif /* SELFTESTS_KMOD_SAMPLE_H */
