// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "debugfile.h"
#include "demangle.h"
#include "profile/alloc.h"
#include "profile/identity.h"
#include "symbols.h"

#define EXPLAINED_MAX 10

struct file_key {
	const char *path;
	struct profile_identity identity;
};

struct file {
	struct binary *binary;
	bool searched;
	bool differs; /* something else was found in its place */
	bool explained;
};

void symbols_init(struct symbols *symbols)
{
	*symbols = (struct symbols){
		.debug_path = must(strdup(DEBUGFILE_SYSTEM_DIR)),
		.functions = { .value_size = sizeof(const char *) },
		.files = { .value_size = sizeof(struct file) },
	};
}

const char *symbols_keep(struct symbols *symbols, const char *name)
{
	if (!name || !*name)
		return NULL;
	return intern_key(&symbols->names, intern_string(&symbols->names, name), NULL);
}

int symbols_add_dir(struct symbols *symbols, const char *dir)
{
	char *cwd, *absolute, *joined;
	struct stat st;

	if (stat(dir, &st))
		return -errno;
	if (!S_ISDIR(st.st_mode))
		return -ENOTDIR;
	/* Not realpath(), which would turn /proc/PID/root into our own root. */
	cwd = dir[0] == '/' ? strdup("") : get_current_dir_name();
	if (!cwd)
		return -errno;
	if (asprintf(&absolute, "%s%s%s", cwd, *cwd ? "/" : "", dir) < 0 ||
	    asprintf(&joined, "%s:%s:%s/usr/lib/debug", symbols->debug_path, absolute, absolute) <
		    0)
		cli_die("out of memory");
	*array_push(symbols->dirs, symbols->nr_dirs) = symbols_keep(symbols, absolute);
	free(symbols->debug_path);
	symbols->debug_path = joined;
	free(absolute);
	free(cwd);
	return 0;
}

static void try_path(struct symbols *symbols, const struct profile_object *object,
		     struct file *file, const char *dir, const char *name)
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
	if (identity_matches(&object->identity, &found)) {
		file->binary = binary_open(fd, path, &symbols->debug_path);
		return;
	}
	file->differs = true;
	close(fd);
}

static void search(struct symbols *symbols, const struct profile_object *object, struct file *file,
		   uint32_t pid)
{
	const char *base = strrchr(object->name, '/');
	char root[32];

	file->searched = true;
	if (object->name[0] != '/' || !object->identity.size)
		return;
	for (size_t i = 0; i < symbols->nr_dirs; i++) {
		try_path(symbols, object, file, symbols->dirs[i], object->name);
		try_path(symbols, object, file, symbols->dirs[i], base);
	}
	try_path(symbols, object, file, "", object->name);
	snprintf(root, sizeof(root), "/proc/%u/root", pid);
	try_path(symbols, object, file, root, object->name);
}

static struct file *get_file(struct symbols *symbols, const struct profile_object *object)
{
	struct file_key key;

	memset(&key, 0, sizeof(key));
	key.path = symbols_keep(symbols, object->name);
	key.identity = object->identity;
	/* The same build may have been installed at different times. */
	if (key.identity.build_id_size) {
		key.identity.size = 0;
		key.identity.mtime_ns = 0;
	}
	return intern_get(&symbols->files, &key, sizeof(key));
}

static const char *function_name(struct symbols *symbols, const struct symbol *symbol)
{
	const uintptr_t key = (uintptr_t)symbol;
	const char **name = intern_get(&symbols->functions, &key, sizeof(key));

	if (!*name) {
		char *unversioned = must(strndup(symbol->name, strcspn(symbol->name, "@")));

		*name = symbols_keep(symbols, demangle(unversioned) ?: unversioned);
		free(unversioned);
	}
	return *name;
}

struct place symbols_resolve(struct symbols *symbols, const struct profile_object *object,
			     const struct block_frame *frame, uint32_t pid)
{
	struct place place = {
		.object = symbols_keep(symbols, *object->name ? object->name : "[unknown]"),
		.function = symbols_keep(symbols, frame->symbol),
		.kind = object->kind,
	};
	const struct symbol *symbol;
	struct file *file;

	if (object->kind != PROFILE_OBJECT_FILE)
		return place;
	file = get_file(symbols, object);
	if (!file->searched)
		search(symbols, object, file, pid);
	if (!file->binary || !binary_address(file->binary, frame->address, &place.address))
		return place;
	place.binary = file->binary;

	symbol = binary_symbol(place.binary, place.address);
	if (symbol) {
		place.function = function_name(symbols, symbol);
		place.unit = symbols_keep(symbols, symbol->unit);
	}
	return place;
}

void symbols_add_line(struct symbols *symbols, struct place *place)
{
	if (place->binary && !place->file)
		place->file = symbols_keep(symbols, binary_line(place->binary, place->address,
								&place->line));
}

void symbols_explain(struct symbols *symbols, const struct profile_object *object)
{
	struct file *file;

	if (object->kind != PROFILE_OBJECT_FILE)
		return;
	file = get_file(symbols, object);
	if (file->binary || file->explained)
		return;
	file->explained = true;
	if (symbols->nr_explained++ >= EXPLAINED_MAX) {
		if (symbols->nr_explained == EXPLAINED_MAX + 1)
			cli_warn("more files have no names; see them with --per object");
		return;
	}
	if (!object->identity.size)
		cli_warn("%s: no names: it could not be read while it was sampled", object->name);
	else
		cli_warn("%s: no names: %s; give the directory of a copy with --symbols",
			 object->name,
			 file->differs ? "it is not the build that was sampled" : "it is not here");
}

void symbols_clear(struct symbols *symbols)
{
	for (uint32_t i = 0; i < symbols->files.count; i++) {
		const struct file *file = intern_value(&symbols->files, i);

		binary_close(file->binary);
	}
	intern_clear(&symbols->files);
	intern_clear(&symbols->functions);
	intern_clear(&symbols->names);
	free(symbols->debug_path);
	free(symbols->dirs);
	demangle_finish();
}
