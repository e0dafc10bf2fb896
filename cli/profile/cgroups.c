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

void cgroups_add(struct cgroups *cgroups, uint64_t id, const char *path)
{
	char **slot = intern_get(&cgroups->paths, &id, sizeof(id));

	free(*slot);
	*slot = must(strdup(path));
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
		add_children(cgroups, root, *(char **)intern_value(&cgroups->paths, i));
	close(root);
}

/* Lines are "NUMBER:CONTROLLERS:PATH", with that of the unified hierarchy last. */
static void add_from_task(struct cgroups *cgroups, uint64_t id, pid_t tid)
{
	FILE *file = procfs_open(tid, "cgroup");
	char line[PATH_MAX];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file)) {
		char *path = strchr(line, '/');

		if (!path)
			continue;
		path[strcspn(path, "\n")] = '\0';
		if (!strncmp(line, "0::", 3) || memmem(line, path - line, "perf_event", 10)) {
			cgroups_add(cgroups, id, path);
			break;
		}
	}
	fclose(file);
}

const char *cgroups_path(struct cgroups *cgroups, uint64_t id, pid_t tid)
{
	char *const *path = intern_find(&cgroups->paths, &id, sizeof(id));

	if (!path && id) {
		add_from_task(cgroups, id, tid);
		path = intern_find(&cgroups->paths, &id, sizeof(id));
	}
	return path ? *path : "";
}

void cgroups_clear(struct cgroups *cgroups)
{
	for (uint32_t i = 0; i < cgroups->paths.count; i++)
		free(*(char **)intern_value(&cgroups->paths, i));
	intern_clear(&cgroups->paths);
}
