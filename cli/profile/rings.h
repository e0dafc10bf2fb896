/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's ring buffers, one for each event and CPU, read as a single stream in time order. */
#ifndef PROFILE_RINGS_H
#define PROFILE_RINGS_H

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>

struct ring {
	struct perf_event_mmap_page *page;
	size_t map_size;
	int fd;
	unsigned int cpu;
	unsigned int stream; /* the owner's number for the event */
	uint64_t tail;
};

struct ring_entry;

/* All zero is empty. */
struct rings {
	struct ring *rings;
	size_t count;
	struct ring_entry *entries;
	size_t capacity;
};

/* @record is whole, aligned, and followed by a NUL. */
typedef void rings_record_fn(void *data, const struct ring *ring,
			     const struct perf_event_header *record, uint64_t time_ns);

/*
 * Map the ring of @fd, with @pages (a power of two) if so much may be locked, and otherwise fewer.
 * Its samples must start with IP, TID and TIME, and its other records end with TID and TIME.
 */
int rings_add(struct rings *rings, int fd, unsigned int cpu, unsigned int stream, size_t pages);

/* Pass on what has been written, but never a record whose cause may not have been seen. */
void rings_drain(struct rings *rings, rings_record_fn *fn, void *data);
void rings_clear(struct rings *rings);

#endif /* PROFILE_RINGS_H */
