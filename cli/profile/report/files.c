// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "array.h"
#include "files.h"
#include "profile/elf/debugfile.h"
#include "profile/format/identity.h"

#define EXPLAINED_MAX 10

struct file_key {
	struct profile_identity identity;
	char path[PROFILE_STRING_MAX + 1];
};

void files_init(struct files *files)
{
	*files = (struct files){
		.debug_path = cli_check_alloc(strdup(DEBUGFILE_SYSTEM_DIR)),
		.known = { .value_size = sizeof(struct file) },
	};
}

int files_add_dir(struct files *files, const char *dir)
{
	char *cwd, *absolute, *joined;

	/* Not realpath(), which would turn /proc/PID/root into our own root. */
	cwd = dir[0] == '/' ? strdup("") : get_current_dir_name();
	if (!cwd)
		return -errno;
	absolute = cli_format("%s%s%s", cwd, *cwd ? "/" : "", dir);
	joined = cli_format("%s:%s:%s" DEBUGFILE_SYSTEM_DIR, files->debug_path, absolute, absolute);
	*array_push(files->dirs, files->nr_dirs) = absolute;
	free(files->debug_path);
	files->debug_path = joined;
	free(cwd);
	return 0;
}

struct file *files_get(struct files *files, const struct profile_object *object)
{
	const struct file_key *kept;
	struct file_key key;
	struct file *file;
	uint32_t id;
	bool added;

	key.identity = object->identity;
	/* A build id alone identifies a file, since copies of it differ in their times. */
	if (key.identity.build_id_size) {
		key.identity.size = 0;
		key.identity.mtime_ns = 0;
	}
	pmucnt_text_copy(key.path, sizeof(key.path), object->name);
	id = intern_add(&files->known, &key, sizeof(key.identity) + strlen(key.path), &added);
	kept = intern_key(&files->known, id, NULL);
	file = intern_value(&files->known, id);
	if (added) {
		file->object = *object;
		file->object.name = kept->path;
	}
	return file;
}

static void try_path(struct files *files, struct file *file, const char *dir, const char *name)
{
	struct profile_identity found;
	char path[PATH_MAX];
	struct stat st;
	int fd;

	if (file->binary || snprintf(path, sizeof(path), "%s%s", dir, name) >= PATH_MAX)
		return;
	fd = open_regular(AT_FDCWD, path, 0, &st);
	if (fd < 0)
		return;
	identity_read(fd, &st, &found);
	if (identity_matches(&file->object.identity, &found)) {
		file->binary = binary_open(fd, path, &files->debug_path);
		return;
	}
	file->differs = true;
	close(fd);
}

void files_search(struct files *files, struct file *file, uint32_t pid)
{
	const char *const name = file->object.name;
	char root[32];

	if (file->searched || name[0] != '/' || !file->object.identity.size)
		return;
	file->searched = true;
	for (size_t i = 0; i < files->nr_dirs; i++) {
		try_path(files, file, files->dirs[i], name);
		try_path(files, file, files->dirs[i], strrchr(name, '/'));
	}
	try_path(files, file, "", name);
	snprintf(root, sizeof(root), "/proc/%u/root", pid);
	try_path(files, file, root, name);
}

void files_explain(struct files *files, struct file *file)
{
	if (file->binary || file->explained)
		return;
	file->explained = true;
	if (files->nr_explained++ >= EXPLAINED_MAX) {
		if (files->nr_explained == EXPLAINED_MAX + 1)
			cli_warn("more files have no names; see them with --per object");
		return;
	}
	if (!file->object.identity.size)
		cli_warn("%s: no names: it could not be read while it was sampled",
			 file->object.name);
	else
		cli_warn("%s: no names: %s; give the directory of a copy with --symbols",
			 file->object.name,
			 file->differs ? "it is not the build that was sampled" : "it is not here");
}

void files_clear(struct files *files)
{
	for (uint32_t i = 0; i < files->known.count; i++) {
		const struct file *file = intern_value(&files->known, i);

		binary_close(file->binary);
	}
	intern_clear(&files->known);
	while (files->nr_dirs)
		free(files->dirs[--files->nr_dirs]);
	free(files->dirs);
	free(files->debug_path);
}
