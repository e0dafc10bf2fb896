/* SPDX-License-Identifier: GPL-2.0-only */
/* The perf events of a profile. Every failure here explains and exits. */
#ifndef PROFILE_SAMPLER_H
#define PROFILE_SAMPLER_H

#include "cli.h"
#include "profile/format/format.h"
#include "rings.h"

#define SAMPLER_EVENTS_MAX 8

/*
 * The tracking stream takes no samples, only the records of mappings, forks and names. It has rings
 * of its own, so that a flood of samples cannot push those out.
 */
#define SAMPLER_TRACKING SAMPLER_EVENTS_MAX

struct sampler_config {
	const struct pmucnt_event_list *events; /* NULL for cycles */
	const struct pmucnt_cpuset *cpus;
	const pid_t *threads; /* or the single entry -1, for everything on the CPUs */
	size_t nr_threads;
	bool on_exec; /* start when the thread executes a program, not at stream_enable() */
	enum profile_walk walk;
	uint32_t copy_size; /* of the user's stack, for PROFILE_WALK_TABLES */
	uint64_t frequency;
	uint64_t period; /* 0 to use the frequency */
	uint64_t buffer_size;
};

/* One event, on every CPU and thread. */
struct stream {
	char name[PMUCNT_EVENT_NAME_MAX + sizeof(":u")];
	const struct pmucnt_event *event; /* NULL for tracking */
	struct perf_event_attr attr; /* as asked for */
	bool is_clock;
	bool in_kernel;
	int *fds;
	size_t nr_fds;
};

/* Each thread but the first of a stream and CPU, and the ring that it is to write to. */
struct sharer {
	int fd;
	int ring;
};

struct sampler {
	struct stream streams[SAMPLER_EVENTS_MAX + 1];
	unsigned int nr_events;
	struct pmucnt_event_list *builtin;
	struct rings rings;
	struct sharer *sharers;
	size_t nr_sharers;
};

void sampler_open(struct sampler *sampler, const struct sampler_config *config);
void stream_enable(const struct stream *stream, bool enable);

/* How many records the kernel has dropped, reported in a ring or not; 0 before Linux 6.0. */
uint64_t stream_lost(const struct stream *stream);
void sampler_close(struct sampler *sampler);

#endif /* PROFILE_SAMPLER_H */
