/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The perf source: its counters on one CPU. */
#ifndef PMUCNT_LIB_PERF_H
#define PMUCNT_LIB_PERF_H

#include "source.h"

/* What read() gives for a counter, and for its follower if it has one. */
struct perf_reading {
	uint64_t nr;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint64_t counts[2];
};

/**
 * struct perf_counter - one event on one CPU
 * @fd: its descriptor, or -1
 * @follower: the event that is read with it, as a group; or -1
 * @follows: it is another's @follower
 * @reading: for the sample that is being taken; its nr is 0 if the read failed
 * @raw_count: the kernel's count at the last read
 * @raw_enabled_ns: likewise, its time enabled
 * @raw_running_ns: likewise, its time running
 * @total: what a snapshot shows; it carries on when the event is reopened
 */
struct perf_counter {
	int fd;
	int follower;
	bool follows;
	struct perf_reading reading;
	uint64_t raw_count;
	uint64_t raw_enabled_ns;
	uint64_t raw_running_ns;
	struct pmucnt_rec_value total;
};

/**
 * struct perf_cpu - one CPU
 * @cpu: its number
 * @offline: its events are closed, and each read tries to open them
 * @time_ns: the time of its last sample
 * @settled_ns: a time after its last read or open had finished
 * @read_ns: how long its last read took
 * @counters: one for each event
 */
struct perf_cpu {
	unsigned int cpu;
	bool offline;
	uint64_t time_ns;
	uint64_t settled_ns;
	uint64_t read_ns;
	struct perf_counter *counters;
};

/* Start with no descriptors and every event in @state. */
void pmucnt_perf_cpu_init(struct perf_cpu *cpu, const struct pmucnt_event_list *events,
			  enum pmucnt_state state);
/* That the CPU is offline, or cannot count an event, is a state rather than an error. */
int pmucnt_perf_cpu_open(struct perf_cpu *cpu, const struct pmucnt_event_list *events);
/* Bring the totals up to date. @suspended says that the machine slept since the last call. */
int pmucnt_perf_cpu_sample(struct perf_cpu *cpu, const struct pmucnt_event_list *events,
			   bool suspended);
void pmucnt_perf_cpu_close(struct perf_cpu *cpu, const struct pmucnt_event_list *events);

#endif /* PMUCNT_LIB_PERF_H */
