// SPDX-License-Identifier: GPL-2.0-only
/* Writes and reads netlink attributes, and joins the parts of a sample. */
#include <assert.h>
#include <errno.h>
#include <string.h>

#include "genl.h"

void attrs_put(struct attrs *attrs, int type, const void *data, size_t len)
{
	struct nlattr *attr = (void *)attrs->data + attrs->len;
	const size_t size = NLA_HDRLEN + NLA_ALIGN(len);

	assert(attrs->len + size <= sizeof(attrs->data));
	memset(attr, 0, size);
	*attr = (struct nlattr){ NLA_HDRLEN + len, type };
	memcpy(attr + 1, data, len);
	attrs->len += size;
}

void attrs_put_u32(struct attrs *attrs, int type, uint32_t value)
{
	attrs_put(attrs, type, &value, sizeof(value));
}

void attrs_put_u64(struct attrs *attrs, int type, uint64_t value)
{
	attrs_put(attrs, type, &value, sizeof(value));
}

void attrs_put_string(struct attrs *attrs, int type, const char *text)
{
	attrs_put(attrs, type, text, strlen(text) + 1);
}

struct nlattr *attrs_begin_nest(struct attrs *attrs, int type)
{
	struct nlattr *nest = (void *)attrs->data + attrs->len;

	attrs_put(attrs, type | NLA_F_NESTED, "", 0);
	return nest;
}

void attrs_end_nest(struct attrs *attrs, struct nlattr *nest)
{
	nest->nla_len = attrs->data + attrs->len - (char *)nest;
}

void attrs_put_event(struct attrs *attrs, const struct pmucnt_ev_desc *desc)
{
	struct nlattr *event = attrs_begin_nest(attrs, PMUCNT_A_MSG_EVENT);

	attrs_put_string(attrs, PMUCNT_A_EVENT_NAME, desc->name);
	attrs_put_u32(attrs, PMUCNT_A_EVENT_FLAGS, desc->flags);
	for (uint32_t i = 0; i < desc->nr_encodings; i++) {
		const struct pmucnt_ev_encoding *encoding = &desc->encodings[i];
		struct nlattr *nest = attrs_begin_nest(attrs, PMUCNT_A_EVENT_ENCODING);

		if (encoding->core_type[0])
			attrs_put_string(attrs, PMUCNT_A_ENCODING_CORE_TYPE, encoding->core_type);
		attrs_put_u32(attrs, PMUCNT_A_ENCODING_TYPE, encoding->type);
		attrs_put_u64(attrs, PMUCNT_A_ENCODING_CONFIG, encoding->config);
		attrs_end_nest(attrs, nest);
	}
	attrs_end_nest(attrs, event);
}

struct span span_of_message(const struct nlmsghdr *message)
{
	const size_t skip = NLMSG_LENGTH(GENL_HDRLEN);

	return (struct span){ (const void *)message + skip, message->nlmsg_len - skip };
}

struct span span_of_attr(const struct nlattr *attr)
{
	return attr ? (struct span){ attr + 1, attr->nla_len - NLA_HDRLEN } : (struct span){};
}

const struct nlattr *span_next(struct span *span, int type)
{
	while (span->len >= NLA_HDRLEN) {
		const struct nlattr *attr = span->data;
		const size_t size = NLA_ALIGN(attr->nla_len);

		if (attr->nla_len < NLA_HDRLEN || size > span->len)
			return NULL;
		span->data += size;
		span->len -= size;
		if ((attr->nla_type & NLA_TYPE_MASK) == type)
			return attr;
	}
	return NULL;
}

const struct nlattr *span_find(struct span span, int type)
{
	return span_next(&span, type);
}

uint64_t span_number(struct span span, int type)
{
	const struct span value = span_of_attr(span_find(span, type));
	uint64_t wide;

	switch (value.len) {
	case sizeof(uint16_t):
		return *(const uint16_t *)value.data;
	case sizeof(uint32_t):
		return *(const uint32_t *)value.data;
	case sizeof(uint64_t):
		memcpy(&wide, value.data, sizeof(wide));
		return wide;
	default:
		return 0;
	}
}

static bool add_cpu(struct sample *sample, struct span cpu)
{
	struct sample_cpu *to = &sample->cpus[sample->head.nr_cpus];
	const bool first = !sample->head.nr_cpus;
	const struct nlattr *attr;
	unsigned int event = 0;

	if (sample->head.nr_cpus++ == SAMPLE_MAX_CPUS)
		return false;
	to->cpu = span_number(cpu, PMUCNT_A_CPU_ID);
	to->flags = span_number(cpu, PMUCNT_A_CPU_FLAGS);
	to->time_ns = span_number(cpu, PMUCNT_A_CPU_TIME_NS);
	for (; (attr = span_next(&cpu, PMUCNT_A_CPU_VALUE)); event++) {
		const struct span value = span_of_attr(attr);
		const uint64_t id = span_number(value, PMUCNT_A_VALUE_EVENT_ID);

		if (event == SAMPLE_MAX_EVENTS || (!first && id != sample->ids[event]))
			return false;
		sample->ids[event] = id;
		to->values[event] = (struct pmucnt_rec_value){
			.count = span_number(value, PMUCNT_A_VALUE_COUNT),
			.running_ns = span_number(value, PMUCNT_A_VALUE_RUNNING_NS),
			.state = span_number(value, PMUCNT_A_VALUE_STATE),
		};
		/* What was never counted must be absent, not zero. */
		if (!span_find(value, PMUCNT_A_VALUE_COUNT) != !to->values[event].running_ns)
			return false;
	}
	if (first)
		sample->head.nr_events = event;
	return event == sample->head.nr_events;
}

int sample_add_part(struct sample *sample, struct span part)
{
	struct pmucnt_rec_header head = {
		.instance = span_number(part, PMUCNT_A_MSG_INSTANCE),
		.tick = span_number(part, PMUCNT_A_MSG_TICK),
		.lost = span_number(part, PMUCNT_A_MSG_LOST),
		.time_ns = span_number(part, PMUCNT_A_MSG_TIME_NS),
		.monotonic_offset_ns = (int64_t)span_number(part, PMUCNT_A_MSG_MONOTONIC_OFFSET_NS),
		.realtime_offset_ns = (int64_t)span_number(part, PMUCNT_A_MSG_REALTIME_OFFSET_NS),
	};
	const uint32_t number = span_number(part, PMUCNT_A_MSG_PART);
	const struct nlattr *attr;
	struct span rest = part;

	if (number) {
		/* Every part repeats the header, so that it can stand alone. */
		head.nr_cpus = sample->head.nr_cpus;
		head.nr_events = sample->head.nr_events;
		if (number != sample->nr_parts || memcmp(&head, &sample->head, sizeof(head)))
			return -EPROTO;
	}
	sample->head = head;
	sample->from_text = false;
	sample->nr_parts = number + 1;
	while ((attr = span_next(&rest, PMUCNT_A_MSG_CPU))) {
		if (!add_cpu(sample, span_of_attr(attr)))
			return -EPROTO;
	}
	if (rest.len)
		return -EPROTO;
	if (!span_find(part, PMUCNT_A_MSG_LAST))
		return 0;
	if (sample->head.nr_cpus != span_number(part, PMUCNT_A_MSG_NR_CPUS))
		return -EPROTO;
	return sample_is_sound(sample) ? 1 : -EPROTO;
}
