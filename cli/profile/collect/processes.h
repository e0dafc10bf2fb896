/* SPDX-License-Identifier: GPL-2.0-only */
/* The name and the code of each process, as they were at the time of the sample in hand. */
#ifndef PROFILE_PROCESSES_H
#define PROFILE_PROCESSES_H

#include "jit.h"
#include "objects.h"
#include "ranges.h"

/* A thread other than the first has one too, by its tid, but only for its name. */
struct process {
	pid_t pid;
	char command[64];
	const char *cgroup; /* from /proc, or from the parent; may be NULL */
	uint64_t cgroup_round; /* the machine's round in which @cgroup was read */
	uint64_t born_ns;
	struct ranges code; /* to a struct object, or to NULL for generated code */
	struct jit *jit;
	bool exited; /* its first thread, that is; others may run on */
	bool gone; /* every thread has ended, so the next sweep drops it */

	LIST_ENTRY(process) link;
};

/* It starts as all zero, but for @late_name and its @data, which are passed to jit_finish(). */
struct processes {
	void *tree;
	LIST_HEAD(, process) all;
	struct objects objects;
	jit_name_fn *late_name;
	void *data;
};

/* A process that no record has mentioned yet is read from /proc. */
struct process *processes_get(struct processes *procs, pid_t pid);
struct process *processes_thread(struct processes *procs, pid_t tid);
void processes_load_all(struct processes *procs);

void processes_fork(struct processes *procs, pid_t parent, pid_t child, uint64_t time_ns);
void processes_clone(struct processes *procs, pid_t pid, pid_t parent_tid, pid_t tid);
void processes_exec(struct processes *procs, pid_t pid);
void processes_rename(struct processes *procs, pid_t pid, pid_t tid, const char *command);
void processes_map(struct processes *procs, const struct mapping *mapping);
void processes_exit(struct processes *procs, pid_t pid);

/* Drop the processes that had already gone at the previous call. */
void processes_sweep(struct processes *procs);

/* Drop every process, at the end or when the kernel has lost records about them. Objects stay. */
void processes_forget(struct processes *procs);

#endif /* PROFILE_PROCESSES_H */
