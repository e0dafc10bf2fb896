// SPDX-License-Identifier: GPL-2.0-only
/* Decodes records and text strictly, and checks samples against each other. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sample.h"

#define TEXT_HEADER "cpu state time_ns cycles instructions"

static const char *const state_names[] = {
	[PMUCNT_CTR_STATE_OK] = "ok",
	[PMUCNT_CTR_STATE_OFFLINE] = "offline",
	[PMUCNT_CTR_STATE_EXCLUDED] = "excluded",
	[PMUCNT_CTR_STATE_STARVED] = "starved",
	[PMUCNT_CTR_STATE_UNSUPPORTED] = "unsupported",
};

static bool header_is_sound(const struct pmucnt_rec_header *head, size_t size)
{
	return head->size <= size && head->size % 8 == 0 && !head->reserved &&
	       head->nr_cpus <= SAMPLE_MAX_CPUS && head->nr_events <= SAMPLE_MAX_EVENTS &&
	       head->ids_offset >= sizeof(*head) &&
	       head->cpus_offset >= head->ids_offset + head->nr_events * sizeof(uint64_t) &&
	       head->values_offset >= sizeof(struct pmucnt_rec_cpu) &&
	       head->value_stride >= sizeof(struct pmucnt_rec_value) &&
	       head->cpu_stride >= head->values_offset + head->nr_events * head->value_stride &&
	       head->size >= head->cpus_offset + head->nr_cpus * head->cpu_stride;
}

int sample_from_record(struct sample *sample, const void *record, size_t size)
{
	const struct pmucnt_rec_header *head = record;

	if (size < sizeof(*head) || !header_is_sound(head, size))
		return -EPROTO;
	sample->head = *head;
	sample->from_text = false;
	sample->nr_parts = 1;
	memcpy(sample->ids, record + head->ids_offset, head->nr_events * sizeof(uint64_t));
	for (uint32_t i = 0; i < head->nr_cpus; i++) {
		const void *from = record + head->cpus_offset + (size_t)i * head->cpu_stride;
		struct sample_cpu *to = &sample->cpus[i];

		memcpy(to, from, sizeof(struct pmucnt_rec_cpu));
		from += head->values_offset;
		for (size_t event = 0; event < head->nr_events; event++)
			memcpy(&to->values[event], from + event * head->value_stride,
			       sizeof(to->values[0]));
	}
	return sample_is_sound(sample) ? 0 : -EPROTO;
}

static bool next_number(char **line, uint64_t *number)
{
	const char *word = strsep(line, " ");

	if (!word || !*word || word[strspn(word, "0123456789")])
		return false;
	*number = strtoull(word, NULL, 10);
	return true;
}

static uint32_t next_state(char **line)
{
	const char *word = strsep(line, " ");

	for (uint32_t i = PMUCNT_CTR_STATE_OK; word && i <= PMUCNT_CTR_STATE_UNSUPPORTED; i++) {
		if (!strcmp(word, state_names[i]))
			return i;
	}
	return 0;
}

/* The line has one state, which stands for both of the first two events. */
static bool parse_line(struct sample_cpu *to, char *line, unsigned int nr_events)
{
	uint64_t number;
	uint32_t state;

	if (!next_number(&line, &number))
		return false;
	to->cpu = number;
	to->flags = 0;
	state = next_state(&line);
	if (!next_number(&line, &to->time_ns))
		return false;
	for (unsigned int event = 0; event < nr_events; event++) {
		const bool counted = line && *line != '-';

		number = 0;
		if (counted ? !next_number(&line, &number) : !line || strsep(&line, " ")[1])
			return false;
		to->values[event] = (struct pmucnt_rec_value){ number, counted, state, 0 };
	}
	return !line;
}

int sample_from_text(struct sample *sample, char *text)
{
	const char *header = strsep(&text, "\n");

	if (strncmp(header, TEXT_HEADER, strlen(TEXT_HEADER)))
		return -EPROTO;
	sample->from_text = true;
	sample->head = (struct pmucnt_rec_header){ .nr_events = FIRST_EXTRA };
	for (header += strlen(TEXT_HEADER); *header; header++)
		sample->head.nr_events += *header == ' ';
	if (sample->head.nr_events > SAMPLE_MAX_EVENTS)
		return -EPROTO;
	for (unsigned int event = 0; event < sample->head.nr_events; event++)
		sample->ids[event] = event + 1;

	while (text && *text) {
		if (sample->head.nr_cpus == SAMPLE_MAX_CPUS ||
		    !parse_line(&sample->cpus[sample->head.nr_cpus++], strsep(&text, "\n"),
				sample->head.nr_events))
			return -EPROTO;
	}
	return text && sample_is_sound(sample) ? 0 : -EPROTO;
}

void sample_copy(struct sample *to, const struct sample *from)
{
	memcpy(to, from, offsetof(struct sample, cpus) + from->head.nr_cpus * sizeof(to->cpus[0]));
}

const struct sample_cpu *sample_find_cpu(const struct sample *sample, uint32_t cpu)
{
	for (uint32_t i = 0; i < sample->head.nr_cpus; i++) {
		if (sample->cpus[i].cpu == cpu)
			return &sample->cpus[i];
	}
	return NULL;
}

void sample_print(const struct sample *sample)
{
	const struct pmucnt_rec_header *head = &sample->head;

	fprintf(stderr, "# sample: instance %llx tick %llu lost %llu time %llu\n",
		(unsigned long long)head->instance, (unsigned long long)head->tick,
		(unsigned long long)head->lost, (unsigned long long)head->time_ns);
	for (const struct sample_cpu *c = sample->cpus; c < sample->cpus + head->nr_cpus; c++) {
		for (unsigned int i = 0; i < head->nr_events; i++)
			fprintf(stderr,
				"#   cpu %u flags %u time %llu id %llu state %u count %llu running %llu\n",
				c->cpu, c->flags, (unsigned long long)c->time_ns,
				(unsigned long long)sample->ids[i], c->values[i].state,
				(unsigned long long)c->values[i].count,
				(unsigned long long)c->values[i].running_ns);
	}
}

static bool broken(const char *why, uint32_t cpu, const struct sample *one,
		   const struct sample *other)
{
	fprintf(stderr, "# CPU %u: %s\n", cpu, why);
	sample_print(one);
	if (other)
		sample_print(other);
	return false;
}

bool sample_is_sound(const struct sample *sample)
{
	for (uint32_t i = 0; i < sample->head.nr_cpus; i++) {
		const struct sample_cpu *cpu = &sample->cpus[i];

		if (i && cpu->cpu <= cpu[-1].cpu)
			return broken("out of order", cpu->cpu, sample, NULL);
		for (unsigned int event = 0; event < sample->head.nr_events; event++) {
			const struct pmucnt_rec_value *value = &cpu->values[event];

			if (value->state < PMUCNT_CTR_STATE_OK ||
			    value->state > PMUCNT_CTR_STATE_UNSUPPORTED || value->reserved)
				return broken("bad state or reserved field", cpu->cpu, sample,
					      NULL);
			if (value->running_ns > cpu->time_ns)
				return broken("ran for longer than the machine", cpu->cpu, sample,
					      NULL);
		}
	}
	return true;
}

static const char *value_fault(const struct pmucnt_rec_value *before,
			       const struct pmucnt_rec_value *after, uint64_t elapsed_ns, bool text)
{
	if (before->running_ns && (!after->running_ns || after->count < before->count))
		return "a total fell";
	if (text)
		return NULL;
	if (after->running_ns < before->running_ns)
		return "a running time fell";
	if (after->running_ns - before->running_ns > elapsed_ns)
		return "ran for longer than the time between the samples";
	if (before->running_ns && after->running_ns == before->running_ns &&
	    after->count != before->count)
		return "counted without running";
	return NULL;
}

static bool cpu_follows(const struct sample *before, const struct sample_cpu *old,
			const struct sample *after, const struct sample_cpu *new)
{
	if (new->time_ns < old->time_ns)
		return broken("time went back", new->cpu, before, after);
	for (unsigned int i = 0; i < before->head.nr_events; i++) {
		for (unsigned int j = 0; j < after->head.nr_events; j++) {
			const char *why;

			if (before->ids[i] != after->ids[j])
				continue;
			why = value_fault(&old->values[i], &new->values[j],
					  new->time_ns - old->time_ns,
					  before->from_text || after->from_text);
			if (why)
				return broken(why, new->cpu, before, after);
		}
	}
	return true;
}

static bool compare(const struct sample *before, const struct sample *after, bool ordered)
{
	for (uint32_t i = 0; i < after->head.nr_cpus; i++) {
		const struct sample_cpu *new = &after->cpus[i];
		const struct sample_cpu *old = sample_find_cpu(before, new->cpu);

		if (!old)
			continue;
		if (ordered || old->time_ns <= new->time_ns) {
			if (!cpu_follows(before, old, after, new))
				return false;
		} else if (!cpu_follows(after, new, before, old)) {
			return false;
		}
	}
	return true;
}

bool sample_follows(const struct sample *before, const struct sample *after)
{
	return compare(before, after, true);
}

bool sample_agrees(const struct sample *one, const struct sample *other)
{
	return compare(one, other, false);
}

bool sample_continues(const struct sample *before, const struct sample *after)
{
	if (!after->head.nr_cpus || before->head.nr_cpus != after->head.nr_cpus)
		return broken("not the same CPUs", 0, before, after);
	for (uint32_t i = 0; i < after->head.nr_cpus; i++) {
		const struct sample_cpu *old = &before->cpus[i], *new = &after->cpus[i];

		for (int event = 0; event < after->head.nr_events; event++) {
			if (new->values[event].state != PMUCNT_CTR_STATE_OK)
				return broken("not counting", new->cpu, before, after);
			if (!after->from_text && sample_gap_ns(old, new, event))
				return broken("not counted throughout", new->cpu, before, after);
		}
	}
	return sample_follows(before, after);
}

uint64_t sample_gap_ns(const struct sample_cpu *before, const struct sample_cpu *after, int event)
{
	return after->time_ns - before->time_ns -
	       (after->values[event].running_ns - before->values[event].running_ns);
}

double sample_rate(const struct sample_cpu *before, const struct sample_cpu *after, int event)
{
	const struct pmucnt_rec_value *old = &before->values[event], *new = &after->values[event];

	if (new->running_ns == old->running_ns)
		return 0;
	return (double)(new->count - old->count) * TEST_USEC /
	       (double)(new->running_ns - old->running_ns);
}

bool sample_never_counted(const struct sample *sample, int event, uint32_t state)
{
	for (uint32_t i = 0; i < sample->head.nr_cpus; i++) {
		const struct pmucnt_rec_value *value = &sample->cpus[i].values[event];

		if (value->state != state || value->running_ns)
			return false;
	}
	return sample->head.nr_cpus;
}
