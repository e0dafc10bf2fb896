/* SPDX-License-Identifier: GPL-2.0-only */
/* What the benchmark programs share. Each prints "NAME VALUE" lines, which "compare" sets in rows. */
#ifndef BENCH_H
#define BENCH_H

#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <pmucnt.h>

#include "../common/helpers.h"

#define BENCH_BATCHES 21

static inline void must(int ret)
{
	if (ret < 0)
		errx(1, "%s", pmucnt_last_error());
}

static inline int compare_u64(const void *a, const void *b)
{
	const uint64_t *const x = a, *const y = b;

	return (*x > *y) - (*x < *y);
}

static inline double median(uint64_t values[BENCH_BATCHES])
{
	const size_t middle = BENCH_BATCHES / 2;

	qsort(values, BENCH_BATCHES, sizeof(*values), compare_u64);
	return (double)values[middle];
}

/* Opens or closes a window of the profiler in the emulator. To a CPU it means nothing. */
static inline void bench_mark(void)
{
#ifdef __aarch64__
	asm volatile("hint #0x7f" ::: "memory");
#endif
}

static inline int open_hardware(struct perf_event_attr attr, uint64_t config, int pid, int cpu,
				int group)
{
	int fd;

	attr.size = sizeof(attr);
	attr.type = PERF_TYPE_HARDWARE;
	attr.config = config;
	fd = syscall(SYS_perf_event_open, &attr, pid, cpu, group, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		err(1, "this benchmark needs a PMU, and root");
	return fd;
}

/* Nanoseconds. An emulator's mean nothing without -icount, so there it is this thread's instructions. */
static inline uint64_t bench_now(void)
{
	static int fd;
	uint64_t count;

	if (!fd && !getenv("BENCH_INSTRUCTIONS"))
		fd = -1;
	if (fd < 0)
		return test_now_ns();
	if (!fd)
		fd = open_hardware((struct perf_event_attr){ .pinned = 1 },
				   PERF_COUNT_HW_INSTRUCTIONS, 0, -1, -1);
	if (read(fd, &count, sizeof(count)) != sizeof(count))
		errx(1, "no counter is free");
	return count;
}

/*
 * Prints the cost of one @operation, as the median of batches of @repeats, loop included; and how
 * often it was done. A first one, which may have things to set up, is left out.
 */
#define BENCH(name, repeats, operation)                                      \
	do {                                                                 \
		uint64_t costs_[BENCH_BATCHES];                              \
		operation;                                                   \
		bench_mark();                                                \
		for (int batch_ = 0; batch_ < BENCH_BATCHES; batch_++) {     \
			const uint64_t start_ = bench_now();                 \
			for (unsigned int left_ = (repeats); left_; left_--) \
				operation;                                   \
			costs_[batch_] = bench_now() - start_;               \
		}                                                            \
		bench_mark();                                                \
		printf("%s %.2f %d\n", name, median(costs_) / (repeats),     \
		       BENCH_BATCHES * (repeats));                           \
	} while (0)

/* What the kernel itself takes to reach every CPU. Returns -1 without the module pmucnt_floor. */
static inline int open_floor(void)
{
	return open("/dev/pmucnt_floor", O_RDONLY | O_CLOEXEC);
}

static inline void interrupt_every_cpu(int floor)
{
	if (ioctl(floor, 0, 0))
		err(1, "the floor");
}

/* Cycles and instructions as one group, so that one read() gives both. Returns the leader. */
static inline int open_pair(int pid, int cpu)
{
	const struct perf_event_attr attr = {
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = pid >= 0,
	};
	const int leader = open_hardware(attr, PERF_COUNT_HW_CPU_CYCLES, pid, cpu, -1);

	open_hardware(attr, PERF_COUNT_HW_INSTRUCTIONS, pid, cpu, leader);
	return leader;
}

static inline void read_pair(int leader)
{
	uint64_t values[4];

	if (read(leader, values, sizeof(values)) != sizeof(values))
		err(1, "read");
}

/* The peer: the least that perf_event_open() allows, with one group read for each CPU. */
struct plain_reader {
	unsigned int nr_cpus;
	int *leaders;
};

static inline struct plain_reader plain_open(void)
{
	struct plain_reader reader = { .nr_cpus = test_nr_cpus() };

	reader.leaders = calloc(reader.nr_cpus, sizeof(*reader.leaders));
	if (!reader.leaders)
		err(1, "calloc");
	for (unsigned int cpu = 0; cpu < reader.nr_cpus; cpu++)
		reader.leaders[cpu] = open_pair(-1, cpu);
	return reader;
}

static inline void plain_read(const struct plain_reader *reader)
{
	for (unsigned int cpu = 0; cpu < reader->nr_cpus; cpu++)
		read_pair(reader->leaders[cpu]);
}

static inline struct pmucnt_source *open_device(unsigned int flags)
{
	const struct pmucnt_source_options options = {
		.size = sizeof(options),
		.kind = PMUCNT_SOURCE_DEVICE,
		.flags = flags,
	};
	struct pmucnt_source *source;

	must(pmucnt_source_open(&options, &source));
	return source;
}

static inline struct pmucnt_snapshot *new_snapshot(void)
{
	struct pmucnt_snapshot *snapshot;

	must(pmucnt_snapshot_new(&snapshot));
	return snapshot;
}

#endif /* BENCH_H */
