/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The module's raw interfaces, without libpmucnt, so that a fault in one cannot hide a fault in the
 * other. Calls fail with a negative errno.
 */
#ifndef SELFTESTS_KMOD_READER_H
#define SELFTESTS_KMOD_READER_H

#include <linux/perf_event.h>

#include "genl.h"

#define DEVICE_PATH "/dev/pmucnt"
#define USER_POINTER(pointer) ((uint64_t)(uintptr_t)(pointer))
#define CPU_BIT(cpu) (1ULL << (cpu))

int device_open(void);
bool device_text_has(const char *part);
int device_ioctl(int fd, unsigned long cmd, void *arg);
int device_info(int fd, struct pmucnt_ioc_info *info);
int device_cpu(int fd, uint32_t cpu, struct pmucnt_ioc_cpu *out);
/* These two return the number, or a negative errno. */
int64_t device_nr_subscriptions(int fd);
int64_t device_nr_samples(int fd, uint32_t cpu);

/* An event with one encoding for every core type. */
struct pmucnt_ev_desc event_desc(const char *name, uint32_t type, uint64_t config);
/* Returns the event's id. @cpus is a mask of the first 64, or 0 for all. */
int64_t device_lease(int fd, const struct pmucnt_ev_desc *desc, uint64_t cpus);
int device_release(int fd, uint64_t id);

enum via {
	VIA_TEXT,
	VIA_IOCTL,
	VIA_DUMP,
	/* The rest are subscriptions. */
	VIA_STREAM,
	VIA_MAP,
	VIA_NETLINK,
	NR_VIAS,
};

/* What to read; all zero is the default events of every CPU, each 10 ms. Text ignores it. */
struct want {
	uint64_t interval_ns;
	uint64_t phase_ns;
	uint64_t cpus;
	uint32_t flags;
	uint32_t ring_records;
	uint32_t wakeup_records;
	uint32_t nr_ids;
	uint64_t ids[SAMPLE_MAX_EVENTS];
};

#define WANT(...) (&(const struct want){ __VA_ARGS__ })
#define WANT_DEFAULTS WANT(.flags = 0)

struct reader {
	enum via via;
	struct want want;
	/* The device, stream or mapping; -1 for netlink. */
	int fd;
	struct pmucnt_ioc_subscribe reply;
	const struct pmucnt_map_header *map;
	bool map_was_read;
	uint32_t map_seq;
	void *record;
	uint32_t subscription;
	struct genl genl;
};

/* Leaves nothing open if it fails. The extended ack stays in @reader->genl. */
int reader_open(struct reader *reader, enum via via, const struct want *want);
/* Takes a fresh sample, or waits for the subscription's next. */
int reader_next(struct reader *reader, struct sample *sample);
/* Reads until it has a sample in which every CPU was read from now on. */
int reader_catch_up(struct reader *reader, struct sample *sample);
/* Copies what a mapping holds now, without a system call. */
int reader_peek(struct reader *reader, struct sample *sample);
void reader_close(struct reader *reader);

/* Opens, reads once and closes. */
int read_once(enum via via, const struct want *want, struct sample *sample);

/* The same requests, on a descriptor or socket that the caller has. */
int device_snapshot(int fd, const struct want *want, struct sample *sample);
int device_subscribe(int fd, unsigned long cmd, const struct want *want,
		     struct pmucnt_ioc_subscribe *arg);
void attrs_put_want(struct attrs *attrs, const struct want *want, bool subscribe);
int genl_subscribe(struct genl *genl, const struct want *want);

#endif /* SELFTESTS_KMOD_READER_H */
