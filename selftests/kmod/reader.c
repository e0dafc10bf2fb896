// SPDX-License-Identifier: GPL-2.0-only
/* One way to read samples through each of the module's six interfaces. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "reader.h"

#define TIMEOUT_MS 20000

void attrs_put_want(struct attrs *attrs, const struct want *want, bool subscribe)
{
	char list[256];
	int len = 0;

	if (want->flags)
		attrs_put_u32(attrs, PMUCNT_A_MSG_FLAGS, want->flags);
	for (int cpu = 0; cpu < 64; cpu++) {
		if (want->cpus & CPU_BIT(cpu))
			len += snprintf(list + len, sizeof(list) - len, ",%d", cpu);
	}
	if (len)
		attrs_put_string(attrs, PMUCNT_A_MSG_CPU_LIST, list + 1);
	for (uint32_t i = 0; i < want->nr_ids; i++) {
		struct nlattr *nest = attrs_begin_nest(attrs, PMUCNT_A_MSG_EVENT);

		attrs_put_u64(attrs, PMUCNT_A_EVENT_ID, want->ids[i]);
		attrs_end_nest(attrs, nest);
	}
	if (!subscribe)
		return;
	attrs_put_u64(attrs, PMUCNT_A_MSG_INTERVAL_NS, want->interval_ns ?: 10 * TEST_MSEC);
	if (want->phase_ns)
		attrs_put_u64(attrs, PMUCNT_A_MSG_PHASE_NS, want->phase_ns);
}

int genl_subscribe(struct genl *genl, const struct want *want)
{
	struct attrs attrs;

	attrs.len = 0;
	attrs_put_want(&attrs, want, true);
	return genl_do(genl, PMUCNT_CMD_SUBSCRIBE, &attrs);
}

static int open_netlink(struct reader *reader)
{
	int err = genl_open(&reader->genl);

	if (err || reader->via == VIA_DUMP)
		return err;
	err = genl_subscribe(&reader->genl, &reader->want);
	reader->subscription = span_number(reader->genl.reply, PMUCNT_A_MSG_SUBSCRIPTION);
	return err;
}

static int open_device(struct reader *reader)
{
	const int device = device_open();
	void *map;

	reader->fd = device;
	if (device < 0 || reader->via < VIA_STREAM)
		return device < 0 ? device : 0;
	reader->fd = device_subscribe(device,
				      reader->via == VIA_MAP ? PMUCNT_IOC_MAP : PMUCNT_IOC_STREAM,
				      &reader->want, &reader->reply);
	close(device);
	if (reader->fd < 0)
		return reader->fd;
	reader->record = malloc(reader->reply.record_size);
	if (!reader->record)
		return -ENOMEM;
	if (reader->via == VIA_STREAM)
		return 0;
	map = mmap(NULL, reader->reply.map_size, PROT_READ, MAP_SHARED, reader->fd, 0);
	if (map == MAP_FAILED)
		return -errno;
	reader->map = map;
	return 0;
}

int reader_open(struct reader *reader, enum via via, const struct want *want)
{
	int err;

	memset(reader, 0, offsetof(struct reader, genl.buffer));
	reader->via = via;
	reader->want = *want;
	reader->fd = -1;
	reader->genl.fd = -1;
	err = via == VIA_DUMP || via == VIA_NETLINK ? open_netlink(reader) : open_device(reader);
	if (err)
		reader_close(reader);
	return err;
}

void reader_close(struct reader *reader)
{
	if (reader->map)
		munmap((void *)reader->map, reader->reply.map_size);
	if (reader->fd >= 0)
		close(reader->fd);
	genl_close(&reader->genl);
	free(reader->record);
	reader->record = NULL;
	reader->map = NULL;
	reader->fd = -1;
}

static int next_text(struct sample *sample)
{
	char text[SAMPLE_MAX_CPUS * 256];
	const ssize_t len = test_read_file(DEVICE_PATH, text, sizeof(text));

	return len < 0 ? (int)len : sample_from_text(sample, text);
}

static int next_dump(struct reader *reader, struct sample *sample)
{
	struct attrs attrs;

	attrs.len = 0;
	attrs_put_want(&attrs, &reader->want, false);
	return genl_snapshot(&reader->genl, &attrs, sample);
}

static int next_record(struct reader *reader, struct sample *sample)
{
	struct pollfd wait = { reader->fd, POLLIN, 0 };
	ssize_t len;

	if (!poll(&wait, 1, TIMEOUT_MS))
		return -ETIMEDOUT;
	len = read(reader->fd, reader->record, reader->reply.record_size);
	return len < 0 ? -errno : sample_from_record(sample, reader->record, len);
}

int reader_peek(struct reader *reader, struct sample *sample)
{
	const struct pmucnt_map_header *map = reader->map;
	uint32_t seq;

	do {
		seq = __atomic_load_n(&map->seq, __ATOMIC_ACQUIRE);
		memcpy(reader->record, (const void *)map + map->record_offset[seq & 1],
		       reader->reply.record_size);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
	} while (__atomic_load_n(&map->seq, __ATOMIC_RELAXED) != seq);
	reader->map_seq = seq;
	reader->map_was_read = true;
	return sample_from_record(sample, reader->record, reader->reply.record_size);
}

static int next_mapped(struct reader *reader, struct sample *sample)
{
	if (reader->map_was_read &&
	    !WAIT_FOR(__atomic_load_n(&reader->map->seq, __ATOMIC_RELAXED) != reader->map_seq))
		return -ETIMEDOUT;
	return reader_peek(reader, sample);
}

int reader_next(struct reader *reader, struct sample *sample)
{
	switch (reader->via) {
	case VIA_TEXT:
		return next_text(sample);
	case VIA_IOCTL:
		return device_snapshot(reader->fd, &reader->want, sample);
	case VIA_DUMP:
		return next_dump(reader, sample);
	case VIA_STREAM:
		return next_record(reader, sample);
	case VIA_MAP:
		return next_mapped(reader, sample);
	default:
		return genl_next_sample(&reader->genl, sample);
	}
}

static bool is_from(const struct sample *sample, uint64_t time_ns)
{
	for (uint32_t i = 0; i < sample->head.nr_cpus; i++) {
		if (sample->cpus[i].time_ns < time_ns)
			return false;
	}
	return true;
}

int reader_catch_up(struct reader *reader, struct sample *sample)
{
	const uint64_t start = test_now_ns();
	int err;

	while (!(err = reader_next(reader, sample)) && !is_from(sample, start)) {
		if (test_now_ns() > start + TIMEOUT_MS * TEST_MSEC)
			return -ETIMEDOUT;
	}
	return err;
}

int read_once(enum via via, const struct want *want, struct sample *sample)
{
	struct reader reader;
	int err = reader_open(&reader, via, want);

	if (err)
		return err;
	err = reader_next(&reader, sample);
	reader_close(&reader);
	return err;
}
