// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "identity.h"
#include "objects.h"
#include "procfs.h"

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

	for (size_t i = 0; i < sizeof(prefixes) / sizeof(*prefixes); i++)
		if (!strncmp(path, prefixes[i], strlen(prefixes[i])))
			return true;
	return !*path;
}

/* We hear of a mapping a moment after it was made, by when a build may have replaced the file. */
static bool changed_since(const struct stat *st, uint64_t time_ns)
{
	const uint64_t ctime_ns = timespec_ns(&st->st_ctim);

	return time_ns && ctime_ns > time_ns && ctime_ns <= clock_ns(CLOCK_REALTIME);
}

/* Find a path that leads to the mapped file from here, whatever the process's mount namespace. */
static bool locate(const struct mapping *map, char *path, size_t size, struct stat *st)
{
	snprintf(path, size, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, map->pid, map->start,
		 map->start + map->size);
	if (!stat(path, st) && (!map->time_ns || st->st_ino == map->inode))
		return true;

	/* Inode numbers are a last resort, as overlayfs gives stat() other ones than it gives perf. */
	snprintf(path, size, "/proc/%d/root%s", map->pid, map->path);
	if (!stat(path, st))
		return !changed_since(st, map->time_ns);
	snprintf(path, size, "%s", map->path);
	return !stat(path, st) && st->st_ino == map->inode && !changed_since(st, map->time_ns);
}

static void identify(const char *path, const struct object_key *key, struct profile_identity *id)
{
	struct stat st;
	const int fd = open_regular(AT_FDCWD, path, 0, &st);

	if (fd < 0)
		return;
	if (st.st_ino == key->inode && timespec_ns(&st.st_ctim) == key->ctime_ns)
		identity_read(fd, &st, id);
	close(fd);
}

const struct profile_object *objects_get(struct intern *objects, const struct mapping *mapping)
{
	const bool is_file = mapping->path[0] == '/';
	size_t length = strnlen(mapping->path, PATH_MAX);
	const struct object_key *kept;
	struct profile_object *object;
	struct object_key key = {};
	char path[PATH_MAX + 32];
	struct stat st;
	uint32_t id;

	if (is_anonymous(mapping->path))
		return NULL;
	if (length > strlen(DELETED) && !strcmp(mapping->path + length - strlen(DELETED), DELETED))
		length -= strlen(DELETED);
	memcpy(key.path, mapping->path, length);
	if (is_file && locate(mapping, path, sizeof(path), &st)) {
		key.device = st.st_dev;
		key.inode = st.st_ino;
		key.ctime_ns = timespec_ns(&st.st_ctim);
	}

	objects->value_size = sizeof(*object);
	id = intern_add(objects, &key, offsetof(struct object_key, path) + length, NULL);
	kept = intern_key(objects, id, NULL);
	object = intern_value(objects, id);
	object->kind = is_file ? PROFILE_OBJECT_FILE : PROFILE_OBJECT_OTHER;
	object->name = kept->path;
	if (key.inode && !object->identity.size)
		identify(path, &key, &object->identity);
	return object;
}
