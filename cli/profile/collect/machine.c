// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/stat.h>

#include "machine.h"
#include "procfs.h"

/* The kernel's PROC_PID_INIT_INO. */
#define INITIAL_PID_NAMESPACE 0xEFFFFFFCU

/* The layouts are those in the comments of linux/perf_event.h. */
struct mmap2_record {
	int32_t pid, tid;
	uint64_t start, size, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t prot, flags;
	char path[];
};

struct comm_record {
	int32_t pid, tid;
	char command[];
};

struct task_record {
	int32_t pid, parent, tid, parent_tid;
};

struct ksymbol_record {
	uint64_t start;
	uint32_t size;
	uint16_t type, flags;
	char name[];
};

struct cgroup_record {
	uint64_t id;
	char path[];
};

void machine_init(struct machine *machine, jit_name_fn *late_name, void *data)
{
	struct stat st;

	*machine = (struct machine){
		.processes = { .late_name = late_name, .data = data },
		.sees_idle = stat("/proc/self/ns/pid", &st) || st.st_ino == INITIAL_PID_NAMESPACE,
		.round = 1,
	};
	cgroups_load(&machine->cgroups);
}

static void on_mmap(struct machine *machine, const struct mmap2_record *rec, uint64_t time_ns)
{
	const struct mapping mapping = {
		.pid = rec->pid,
		.start = rec->start,
		.size = rec->size,
		.offset = rec->offset,
		.inode = rec->inode,
		.time_ns = time_ns,
		.path = rec->path,
	};

	if (rec->pid > 0)
		processes_map(&machine->processes, &mapping);
}

static void on_comm(struct machine *machine, const struct comm_record *rec, bool exec)
{
	if (rec->pid <= 0 || rec->tid <= 0)
		return;
	if (exec)
		processes_exec(&machine->processes, rec->pid);
	processes_rename(&machine->processes, rec->pid, rec->tid, rec->command);
}

static void refresh_cgroup(struct machine *machine, struct process *proc)
{
	if (proc->cgroup_round != machine->round)
		proc->cgroup =
			cgroups_of_process(&machine->cgroups, procfs_live_thread(proc->pid)) ?:
				proc->cgroup;
	proc->cgroup_round = machine->round;
}

static void on_task(struct machine *machine, const struct task_record *rec, bool fork,
		    uint64_t time_ns)
{
	struct processes *const procs = &machine->processes;

	if (rec->pid <= 0 || rec->tid <= 0)
		return;
	if (!fork) {
		processes_exit(procs, rec->tid);
	} else if (rec->pid != rec->tid) {
		processes_clone(procs, rec->pid, rec->parent_tid, rec->tid);
	} else {
		refresh_cgroup(machine, processes_get(procs, rec->parent));
		processes_fork(procs, rec->parent, rec->pid, time_ns);
	}
}

static void on_ksymbol(struct machine *machine, const struct ksymbol_record *rec)
{
	const bool removed = rec->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;

	if (rec->type == PERF_RECORD_KSYMBOL_TYPE_BPF)
		kernel_add_program(&machine->kernel, rec->start, rec->size,
				   removed ? "" : rec->name);
}

static void on_cgroup(struct machine *machine, const struct cgroup_record *rec)
{
	cgroups_add(&machine->cgroups, rec->id, rec->path);
}

void machine_update(struct machine *machine, const struct perf_event_header *record,
		    uint64_t time_ns)
{
	const void *body = record + 1;

	switch (record->type) {
	case PERF_RECORD_MMAP2:
		on_mmap(machine, body, time_ns);
		break;
	case PERF_RECORD_COMM:
		on_comm(machine, body, record->misc & PERF_RECORD_MISC_COMM_EXEC);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		on_task(machine, body, record->type == PERF_RECORD_FORK, time_ns);
		break;
	case PERF_RECORD_KSYMBOL:
		on_ksymbol(machine, body);
		break;
	case PERF_RECORD_CGROUP:
		on_cgroup(machine, body);
		break;
	case PERF_RECORD_LOST:
		/* A lost fork or exec may have changed any process, so read them from /proc again. */
		processes_forget(&machine->processes);
		break;
	}
}

/*
 * A sample's cgroup id is exact, unless it is the root's: every task has that one until a controller
 * is enabled in the unified hierarchy, and most do if perf_event has its own. Then ask /proc.
 */
static const char *cgroup_of(struct machine *machine, struct process *proc, uint64_t id)
{
	const char *path = cgroups_path(&machine->cgroups, id);

	if (strlen(path) > 1)
		return path;
	refresh_cgroup(machine, proc);
	return proc->cgroup ?: path;
}

uint32_t machine_task(struct machine *machine, struct encoder *enc, const struct sample *sample)
{
	struct process *proc = processes_get(&machine->processes, (pid_t)sample->pid);
	const struct profile_task task = {
		.pid = sample->pid,
		.tid = sample->tid,
		.command = !sample->pid && machine->sees_idle ? "swapper" : proc->command,
		.cgroup = cgroup_of(machine, proc, sample->cgroup),
		.thread =
			sample->tid == sample->pid ?
				"" :
				processes_thread(&machine->processes, (pid_t)sample->tid)->command,
	};

	return encode_task(enc, &task);
}

void machine_clear(struct machine *machine)
{
	processes_forget(&machine->processes);
	kernel_clear(&machine->kernel);
	cgroups_clear(&machine->cgroups);
}
