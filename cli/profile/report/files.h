/* SPDX-License-Identifier: GPL-2.0-only */
/* Finding the files that were sampled, or provable copies of them. */
#ifndef PROFILE_FILES_H
#define PROFILE_FILES_H

#include "profile/elf/binary.h"
#include "profile/format/intern.h"

struct file {
	struct profile_object object; /* as it was first met */
	struct binary *binary; /* or NULL */
	bool searched;
	bool differs; /* something else was found in its place */
	bool explained;
};

struct files {
	char **dirs;
	size_t nr_dirs;
	char *debug_path;
	struct intern known; /* from an identity and a path to a file */
	unsigned int nr_explained;
};

void files_init(struct files *files);

/* Also look for binaries and their debug files in @dir. Return 0 or a negative errno. */
int files_add_dir(struct files *files, const char *dir);

/* The result lasts as long as @files. */
struct file *files_get(struct files *files, const struct profile_object *object);

/* Look for it, once. @pid is a process that had it mapped, in whose root directory it may be. */
void files_search(struct files *files, struct file *file, uint32_t pid);

/* Say why @file has no names, if that is for want of it; once for each file. */
void files_explain(struct files *files, struct file *file);
void files_clear(struct files *files);

#endif /* PROFILE_FILES_H */
