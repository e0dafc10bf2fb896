// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "alloc.h"
#include "cli.h"
#include "identity.h"
#include "jit.h"
#include "perfmap.h"
#include "procfs.h"

#define UNNAMED_MAX (1 << 20)

/* For all maps together. Reading holds up the rings, so after the first it is rationed. */
#define MAPS_MEMORY_MAX (1UL << 30)
#define MAPS_INPUT_MAX (256UL << 20)
#define MAPS_INPUT_PER_SECOND (4UL << 20)

/* File times come from a coarse clock, and some file systems keep only seconds. */
#define MTIME_SLACK_NS PROFILE_NSEC_PER_SEC

struct jit {
	struct profile_object object;
	struct perfmap map;
	struct intern unnamed;
	uint64_t born_ns;
	uint64_t round;
	ino_t inode;
	uid_t uid;
	int tmp; /* the process's own /tmp, held so that it can be read after the exit */
	char file[32];
};

static struct perfmap_budget budget = { MAPS_INPUT_MAX, MAPS_MEMORY_MAX };

struct jit *jit_new(pid_t pid, uint64_t born_ns)
{
	static uint64_t last_id;
	struct jit *jit = must(calloc(1, sizeof(*jit)));
	char path[64];

	jit->map.budget = &budget;
	jit->object.kind = PROFILE_OBJECT_JIT;
	jit->object.name = "[jit]";
	jit->object.jit_id = ++last_id;
	jit->born_ns = born_ns ?: procfs_born_ns(pid);
	jit->uid = procfs_status(pid, "Uid:", getuid());
	snprintf(jit->file, sizeof(jit->file), "perf-%lu.map", procfs_status(pid, "NStgid:", pid));

	snprintf(path, sizeof(path), "/proc/%d/root/tmp", pid);
	jit->tmp = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (jit->tmp < 0) {
		snprintf(jit->file, sizeof(jit->file), "perf-%d.map", pid);
		jit->tmp = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
	}
	return jit;
}

const struct profile_object *jit_object(const struct jit *jit)
{
	return &jit->object;
}

/* Anyone can write to /tmp, and maps outlive their processes, whose numbers are used again. */
static bool belongs(const struct jit *jit, const struct stat *st)
{
	return (st->st_uid == jit->uid || st->st_uid == 0) &&
	       timespec_ns(&st->st_mtim) + MTIME_SLACK_NS >= jit->born_ns;
}

static void refill_budget(void)
{
	static time_t last;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	budget.input = MIN(budget.input + (uint64_t)(now.tv_sec - last) * MAPS_INPUT_PER_SECOND,
			   MAPS_INPUT_MAX);
	last = now.tv_sec;
}

static void refresh(struct jit *jit, bool complete)
{
	struct stat st;
	const int fd = open_regular(jit->tmp, jit->file, O_NOFOLLOW, &st);
	FILE *file;

	if (fd < 0)
		return;
	file = must(fdopen(fd, "r"));
	if (belongs(jit, &st)) {
		if (st.st_ino != jit->inode)
			perfmap_clear(&jit->map);
		jit->inode = st.st_ino;
		refill_budget();
		perfmap_read(&jit->map, file, complete);
	}
	fclose(file);
}

const char *jit_name(struct jit *jit, uint64_t address, uint64_t round)
{
	const char *name;

	if (round != jit->round)
		refresh(jit, false);
	jit->round = round;

	name = perfmap_find(&jit->map, address);
	if (!name && jit->unnamed.count < UNNAMED_MAX)
		intern_add(&jit->unnamed, &address, sizeof(address), NULL);
	return name ?: "";
}

void jit_finish(struct jit *jit, jit_name_fn *late, void *data)
{
	static bool warned;

	if (!jit)
		return;
	if (jit->unnamed.count)
		refresh(jit, true);
	if (jit->map.behind && !warned) {
		cli_warn("%s gives no names: the perf maps are too large together", jit->file);
		warned = true;
	}
	for (uint32_t i = 0; i < jit->unnamed.count; i++) {
		const uint64_t *address = intern_key(&jit->unnamed, i, NULL);
		const char *name = perfmap_find(&jit->map, *address);

		if (name)
			late(data, jit->object.jit_id, *address, name);
	}
	if (jit->tmp >= 0)
		close(jit->tmp);
	perfmap_clear(&jit->map);
	intern_clear(&jit->unnamed);
	free(jit);
}
