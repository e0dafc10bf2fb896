// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc.h"
#include "cgroups.h"
#include "procfs.h"

/* Of the unified hierarchy's line in /proc/PID/cgroup. */
#define UNIFIED_PREFIX "0::"

static const char *keep(struct cgroups *cgroups, const char *path)
{
	return intern_key(&cgroups->names, intern_string(&cgroups->names, path), NULL);
}

void cgroups_add(struct cgroups *cgroups, uint64_t id, const char *path)
{
	const char **slot = intern_get(&cgroups->paths, &id, sizeof(id));

	*slot = keep(cgroups, path);
}

/* The controller is in the unified hierarchy unless an older one has claimed it. */
static int open_hierarchy(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	int fd = -1;

	if (!mounts)
		return -1;
	while ((mount = getmntent(mounts))) {
		const bool old = !strcmp(mount->mnt_type, "cgroup") &&
				 hasmntopt(mount, "perf_event");

		if (!old && (fd >= 0 || strcmp(mount->mnt_type, "cgroup2") != 0))
			continue;
		if (fd >= 0)
			close(fd);
		fd = open(mount->mnt_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
		if (old)
			break;
	}
	endmntent(mounts);
	return fd;
}

/* A cgroup's id is the inode number of its directory. */
static void add_children(struct cgroups *cgroups, int root, const char *parent)
{
	const bool top = !parent[1];
	const int fd = openat(root, top ? "." : parent + 1, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	const struct dirent *entry;
	char path[PATH_MAX];
	DIR *dir;

	if (fd < 0)
		return;
	dir = must(fdopendir(fd));
	while ((entry = readdir(dir))) {
		if (entry->d_type != DT_DIR || !strcmp(entry->d_name, ".") ||
		    !strcmp(entry->d_name, ".."))
			continue;
		if (snprintf(path, sizeof(path), "%s/%s", top ? "" : parent, entry->d_name) <
		    PATH_MAX)
			cgroups_add(cgroups, entry->d_ino, path);
	}
	closedir(dir);
}

void cgroups_load(struct cgroups *cgroups)
{
	const int root = open_hierarchy();
	struct stat st;

	cgroups->paths = (struct intern){ .value_size = sizeof(char *) };
	if (root < 0)
		return;
	if (!fstat(root, &st))
		cgroups_add(cgroups, st.st_ino, "/");
	/* The table is its own queue. */
	for (uint32_t i = 0; i < cgroups->paths.count; i++)
		add_children(cgroups, root, *(const char **)intern_value(&cgroups->paths, i));
	close(root);
}

const char *cgroups_of_process(struct cgroups *cgroups, pid_t pid)
{
	FILE *file = procfs_open(pid, "cgroup");
	const char *path = NULL;
	char line[PATH_MAX];

	if (!file)
		return NULL;
	while (!path && fgets(line, sizeof(line), file)) {
		line[strcspn(line, "\n")] = '\0';
		if (!strncmp(line, UNIFIED_PREFIX, strlen(UNIFIED_PREFIX)))
			path = keep(cgroups, line + strlen(UNIFIED_PREFIX));
	}
	fclose(file);
	return path;
}

const char *cgroups_path(const struct cgroups *cgroups, uint64_t id)
{
	const char *const *path = intern_find(&cgroups->paths, &id, sizeof(id));

	return path ? *path : "";
}

void cgroups_clear(struct cgroups *cgroups)
{
	intern_clear(&cgroups->paths);
	intern_clear(&cgroups->names);
}
