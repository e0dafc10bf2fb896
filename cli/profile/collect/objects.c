// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "objects.h"
#include "procfs.h"
#include "profile/format/identity.h"
#include "util/clock.h"
#include "util/macros.h"

#define DELETED " (deleted)"

struct object_key {
	uint64_t device;
	uint64_t inode;
	uint64_t ctime_ns;
	char path[PATH_MAX];
};

static bool is_anonymous(const char *path)
{
	static const char *const prefixes[] = {
		"//anon", "/anon_hugepage", "/dev/zero", "/memfd:",
		"/SYSV",  "[anon",	    "[heap",	 "[stack",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(path, prefixes[i], strlen(prefixes[i])))
			return true;
	return !*path;
}

/* A mapping's record is read a moment later, by when a build may have replaced the file. */
static bool changed_since(const struct stat *st, uint64_t time_ns)
{
	const uint64_t ctime_ns = timespec_ns(&st->st_ctim);

	return time_ns && ctime_ns > time_ns && ctime_ns <= clock_ns(CLOCK_REALTIME);
}

static int pin(const char *path, struct stat *st)
{
	const int handle = open(path, O_PATH | O_CLOEXEC);

	if (handle < 0 || !fstat(handle, st))
		return handle;
	close(handle);
	return -1;
}

static int keep_if(int handle, bool is_right)
{
	if (is_right)
		return handle;
	close(handle);
	return -1;
}

/*
 * Find the mapped file from here, whatever the process's mount namespace. Returns an O_PATH
 * descriptor or -1, since a path through /proc is gone as soon as the process is.
 */
static int locate(const struct mapping *map, struct stat *st)
{
	const pid_t thread = procfs_live_thread(map->pid);
	char path[PATH_MAX + 32];
	int handle;

	snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, thread, map->start,
		 map->start + map->size);
	handle = pin(path, st);
	if (handle >= 0 && keep_if(handle, !map->time_ns || st->st_ino == map->inode) >= 0)
		return handle;

	/* Inode numbers are a last resort, as overlayfs gives stat() other ones than it gives perf. */
	snprintf(path, sizeof(path), "/proc/%d/root%s", thread, map->path);
	handle = pin(path, st);
	if (handle >= 0)
		return keep_if(handle, !changed_since(st, map->time_ns));
	handle = pin(map->path, st);
	if (handle < 0)
		return -1;
	return keep_if(handle, st->st_ino == map->inode && !changed_since(st, map->time_ns));
}

/* The rest of the descriptors are needed for /proc and for perf maps. */
static bool may_hold(const struct objects *objects)
{
	struct rlimit limit;

	return objects->keep && !getrlimit(RLIMIT_NOFILE, &limit) &&
	       objects->nr_held < limit.rlim_cur / 2;
}

static void let_go(struct objects *objects, struct object *object)
{
	if (object->fd < 0)
		return;
	close(object->fd);
	object->fd = -1;
	objects->nr_held--;
}

/* Identify the file that was located, unless that has been done, and hold on to it. */
static void take_hold(struct objects *objects, struct object *object, int handle)
{
	const struct object_key *const key = intern_key(&objects->table, object->id, NULL);
	char path[32];
	struct stat st;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", handle);
	object->opened_round = objects->round;
	object->fd = open_regular(AT_FDCWD, path, 0, &st);
	if (object->fd < 0)
		return;
	objects->nr_held++;
	if (!object->stored.identity.size && st.st_ino == key->inode &&
	    timespec_ns(&st.st_ctim) == key->ctime_ns)
		identity_read(object->fd, &st, &object->stored.identity);
	if (st.st_ino != key->inode || !object->stored.identity.size || !may_hold(objects))
		let_go(objects, object);
}

/* Every 64-bit process has the same one as we do. Its section headers come last. */
static void hold_vdso(struct objects *objects, struct object *object)
{
	const Elf64_Ehdr *image = (const void *)getauxval(AT_SYSINFO_EHDR);

	object->fd = image && image->e_ident[EI_CLASS] == ELFCLASS64 ?
			     memfd_create("vdso", MFD_CLOEXEC) :
			     -1;
	if (object->fd < 0)
		return;
	objects->nr_held++;
	if (write(object->fd, image, image->e_shoff + image->e_shnum * sizeof(Elf64_Shdr)) < 0)
		let_go(objects, object);
}

const struct object *objects_get(struct objects *objects, const struct mapping *mapping)
{
	const bool is_file = mapping->path[0] == '/';
	size_t length = strnlen(mapping->path, PATH_MAX);
	const struct object_key *kept;
	struct object *object;
	struct object_key key = {};
	int handle = -1;
	struct stat st;
	uint32_t id;
	bool added;

	if (is_anonymous(mapping->path))
		return NULL;
	if (length > strlen(DELETED) && !strcmp(mapping->path + length - strlen(DELETED), DELETED))
		length -= strlen(DELETED);
	memcpy(key.path, mapping->path, length);
	if (is_file)
		handle = locate(mapping, &st);
	if (handle >= 0) {
		key.device = st.st_dev;
		key.inode = st.st_ino;
		key.ctime_ns = timespec_ns(&st.st_ctim);
	}

	objects->table.value_size = sizeof(*object);
	id = intern_add(&objects->table, &key, offsetof(struct object_key, path) + length, &added);
	kept = intern_key(&objects->table, id, NULL);
	object = intern_value(&objects->table, id);
	if (added)
		*object = (struct object){ .stored.name = kept->path, .id = id, .fd = -1 };
	if (added && !strcmp(kept->path, "[vdso]"))
		hold_vdso(objects, object);
	object->stored.kind = is_file ? PROFILE_OBJECT_FILE : PROFILE_OBJECT_OTHER;
	if (key.inode && object->fd < 0 && (objects->keep || !object->stored.identity.size))
		take_hold(objects, object, handle);
	if (handle >= 0)
		close(handle);
	object->opened_round = objects->round;
	return object;
}

void objects_sampled(struct objects *objects, const struct object *sampled, uint64_t offset,
		     struct mapping *mapping)
{
	struct object *const object = intern_value(&objects->table, sampled->id);
	const struct object_key *const key = intern_key(&objects->table, sampled->id, NULL);
	struct stat st;
	int handle;
	bool added;

	if (!objects->keep || !object->stored.identity.size ||
	    objects->nr_offsets >= OBJECTS_OFFSETS_MAX)
		return;
	intern_add(&object->offsets, &offset, sizeof(offset), &added);
	objects->nr_offsets += added;
	if (object->fd >= 0 || object->opened_round == objects->round)
		return;
	object->opened_round = objects->round;
	mapping->inode = key->inode;
	mapping->path = key->path;
	mapping->time_ns = clock_ns(CLOCK_REALTIME);
	handle = locate(mapping, &st);
	if (handle < 0)
		return;
	take_hold(objects, object, handle);
	close(handle);
}

/* A file that is held cannot be unmounted, so only those that run are held for long. */
void objects_sweep(struct objects *objects)
{
	objects->round++;
	for (uint32_t i = 0; i < objects->table.count; i++) {
		struct object *const object = intern_value(&objects->table, i);

		if (object->stored.kind == PROFILE_OBJECT_FILE && !object->offsets.count &&
		    object->opened_round + 2 <= objects->round)
			let_go(objects, object);
	}
}

void objects_clear(struct objects *objects)
{
	for (uint32_t i = 0; i < objects->table.count; i++) {
		struct object *const object = intern_value(&objects->table, i);

		let_go(objects, object);
		intern_clear(&object->offsets);
	}
	intern_clear(&objects->table);
}
