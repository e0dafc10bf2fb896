// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "alloc.h"
#include "rings.h"

#define SAMPLE_TIME_OFFSET (sizeof(struct perf_event_header) + 2 * sizeof(uint64_t))

struct ring_entry {
	uint64_t time_ns;
	uint64_t position;
	uint32_t ring;
	uint32_t size;
};

int rings_add(struct rings *rings, int fd, unsigned int cpu, unsigned int stream, size_t pages)
{
	for (;; pages /= 2) {
		const size_t size = (pages + 1) * sysconf(_SC_PAGESIZE);
		void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

		if (page != MAP_FAILED) {
			*array_push(rings->rings, rings->count) = (struct ring){
				.page = page,
				.map_size = size,
				.fd = fd,
				.cpu = cpu,
				.stream = stream,
			};
			return 0;
		}
		if (pages == 1 || (errno != EPERM && errno != ENOMEM))
			return -errno;
	}
}

static void copy_out(const struct ring *ring, uint64_t position, void *to, size_t size)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	const size_t offset = position & (ring->page->data_size - 1);
	const size_t room = ring->page->data_size - offset;
	const size_t first = size < room ? size : room;

	memcpy(to, data + offset, first);
	memcpy((char *)to + first, data, size - first);
}

/* Queue a ring's records up to the first that is later than @limit_ns. Return the latest time. */
static uint64_t scan(struct rings *rings, size_t index, uint64_t limit_ns, size_t *count)
{
	struct ring *ring = &rings->rings[index];
	const uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	struct perf_event_header header;
	uint64_t time_ns, latest = 0;

	for (; ring->tail != head; ring->tail += header.size) {
		copy_out(ring, ring->tail, &header, sizeof(header));
		copy_out(ring,
			 ring->tail + (header.type == PERF_RECORD_SAMPLE ?
					       SAMPLE_TIME_OFFSET :
					       header.size - sizeof(time_ns)),
			 &time_ns, sizeof(time_ns));
		if (time_ns > limit_ns)
			break;
		if (time_ns > latest)
			latest = time_ns;
		if (*count == rings->capacity) {
			rings->capacity = 2 * *count + 1024;
			rings->entries = must(reallocarray(rings->entries, rings->capacity,
							   sizeof(*rings->entries)));
		}
		rings->entries[(*count)++] = (struct ring_entry){ time_ns, ring->tail, index,
								  header.size };
	}
	return latest;
}

static int compare(const void *left, const void *right)
{
	const struct ring_entry *a = left, *b = right;

	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? -1 : 1;
	if (a->ring != b->ring)
		return a->ring < b->ring ? -1 : 1;
	return (a->position > b->position) - (a->position < b->position);
}

void rings_drain(struct rings *rings, rings_record_fn *fn, void *data)
{
	static union {
		struct perf_event_header header;
		uint64_t aligned;
		char bytes[UINT16_MAX + 1];
	} record;
	uint64_t limit_ns = 0;
	size_t count = 0;

	/*
	 * A process can map code on one CPU and be sampled in it on another while we look. Whatever
	 * led to a record of the first pass was written before the second pass began, so the second
	 * finds it, and takes nothing newer.
	 */
	for (size_t i = 0; i < rings->count; i++) {
		const uint64_t latest = scan(rings, i, UINT64_MAX, &count);

		if (latest > limit_ns)
			limit_ns = latest;
	}
	if (!count)
		return;
	for (size_t i = 0; i < rings->count; i++)
		scan(rings, i, limit_ns, &count);

	qsort(rings->entries, count, sizeof(*rings->entries), compare);
	for (size_t i = 0; i < count; i++) {
		const struct ring_entry *entry = &rings->entries[i];
		const struct ring *ring = &rings->rings[entry->ring];

		copy_out(ring, entry->position, &record, entry->size);
		record.bytes[entry->size] = '\0';
		fn(data, ring, &record.header, entry->time_ns);
	}
	for (size_t i = 0; i < rings->count; i++)
		__atomic_store_n(&rings->rings[i].page->data_tail, rings->rings[i].tail,
				 __ATOMIC_RELEASE);
}

void rings_clear(struct rings *rings)
{
	for (size_t i = 0; i < rings->count; i++)
		munmap(rings->rings[i].page, rings->rings[i].map_size);
	free(rings->rings);
	free(rings->entries);
	*rings = (struct rings){};
}
