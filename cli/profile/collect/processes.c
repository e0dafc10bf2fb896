// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <search.h>
#include <signal.h>
#include <string.h>

#include "array.h"
#include "process.h"
#include "processes.h"
#include "procfs.h"

static int compare(const void *left, const void *right)
{
	const struct process *a = left, *b = right;

	return COMPARE(a->pid, b->pid);
}

static struct process *find(const struct processes *procs, pid_t pid)
{
	const struct process key = { .pid = pid };
	struct process *const *node = tfind(&key, &procs->tree, compare);

	return node ? *node : NULL;
}

static void drop_code(const struct processes *procs, struct process *proc)
{
	ranges_clear(&proc->code);
	jit_finish(proc->jit, procs->late_name, procs->data);
	proc->jit = NULL;
}

static void drop(struct processes *procs, struct process *proc)
{
	drop_code(procs, proc);
	tdelete(proc, &procs->tree, compare);
	LIST_REMOVE(proc, link);
	free(proc);
}

static struct process *create(struct processes *procs, pid_t pid)
{
	struct process *proc = cli_check_alloc(calloc(1, sizeof(*proc)));

	proc->pid = pid;
	cli_check_alloc(tsearch(proc, &procs->tree, compare));
	LIST_INSERT_HEAD(&procs->all, proc, link);
	return proc;
}

static void add_code(struct processes *procs, struct process *proc, const struct mapping *map)
{
	ranges_add(&proc->code, map->start, map->size, map->offset,
		   objects_get(&procs->objects, map));
}

/* Lines are "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". */
static bool parse_code(char *line, struct mapping *map)
{
	char *at;

	map->start = strtoull(line, &at, 16);
	if (*at != '-')
		return false;
	map->size = strtoull(at + 1, &at, 16) - map->start;
	if (strlen(at) < sizeof(" rwxp") || at[3] != 'x')
		return false;
	map->offset = strtoull(at + strlen(" rwxp"), &at, 16);
	at = *at ? strchr(at + 1, ' ') : NULL;
	if (!at)
		return false;
	map->inode = strtoull(at, &at, 10);
	at[strcspn(at, "\n")] = '\0';
	map->path = at + strspn(at, " ");
	return true;
}

static void load_code(struct processes *procs, struct process *proc)
{
	FILE *file = procfs_open(procfs_live_thread(proc->pid), "maps");
	struct mapping map = { .pid = proc->pid };
	size_t capacity = 0;
	char *line = NULL;

	if (!file)
		return;
	while (getline(&line, &capacity, file) > 0)
		if (parse_code(line, &map))
			add_code(procs, proc, &map);
	free(line);
	fclose(file);
}

static void load_command(struct process *proc)
{
	FILE *file = procfs_open(proc->pid, "comm");
	size_t size;

	if (!file) {
		proc->exited = proc->pid > 0;
		return;
	}
	size = fread(proc->command, 1, sizeof(proc->command), file);
	proc->command[size ? size - 1 : 0] = '\0';
	fclose(file);
}

static struct process *obtain(struct processes *procs, pid_t id, bool with_code)
{
	struct process *task = find(procs, id);

	if (task)
		return task;
	task = create(procs, id);
	load_command(task);
	if (with_code)
		load_code(procs, task);
	return task;
}

struct process *processes_get(struct processes *procs, pid_t pid)
{
	return obtain(procs, pid, true);
}

struct process *processes_thread(struct processes *procs, pid_t tid)
{
	return obtain(procs, tid, false);
}

/* The id may have been another task's. */
static struct process *create_from(struct processes *procs, const struct process *parent, pid_t id)
{
	struct process *task = find(procs, id);

	if (task)
		drop(procs, task);
	task = create(procs, id);
	memcpy(task->command, parent->command, sizeof(task->command));
	return task;
}

void processes_load_all(struct processes *procs)
{
	pid_t *pids;
	const size_t count = cli_list_tasks(0, &pids);

	for (size_t i = 0; i < count; i++)
		processes_get(procs, pids[i]);
	free(pids);
}

void processes_fork(struct processes *procs, pid_t parent, pid_t child, uint64_t time_ns)
{
	const struct process *from;
	struct process *proc;

	if (parent == child)
		return;
	from = processes_get(procs, parent);
	proc = create_from(procs, from, child);
	proc->born_ns = time_ns;
	proc->cgroup = from->cgroup;
	ranges_copy(&proc->code, &from->code);
}

void processes_clone(struct processes *procs, pid_t pid, pid_t parent_tid, pid_t tid)
{
	if (parent_tid != tid)
		create_from(procs, obtain(procs, parent_tid, parent_tid == pid), tid);
}

void processes_exec(struct processes *procs, pid_t pid)
{
	drop_code(procs, find(procs, pid) ?: create(procs, pid));
}

void processes_rename(struct processes *procs, pid_t pid, pid_t tid, const char *command)
{
	struct process *proc = obtain(procs, tid, tid == pid);

	pmucnt_text_copy(proc->command, sizeof(proc->command), command);
}

void processes_map(struct processes *procs, const struct mapping *mapping)
{
	add_code(procs, processes_get(procs, mapping->pid), mapping);
}

void processes_exit(struct processes *procs, pid_t pid)
{
	struct process *proc = find(procs, pid);

	if (proc)
		proc->exited = true;
}

void processes_sweep(struct processes *procs)
{
	struct process *next;

	for (struct process *proc = LIST_FIRST(&procs->all); proc; proc = next) {
		next = LIST_NEXT(proc, link);
		if (proc->gone)
			drop(procs, proc);
		else if (proc->exited && proc->pid > 0)
			proc->gone = kill(proc->pid, 0) && errno == ESRCH;
	}
}

void processes_forget(struct processes *procs)
{
	struct process *next;

	for (struct process *proc = LIST_FIRST(&procs->all); proc; proc = next) {
		next = LIST_NEXT(proc, link);
		drop(procs, proc);
	}
}
