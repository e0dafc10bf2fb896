// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <string.h>
#include <unistd.h>

#include "alloc.h"
#include "identity.h"
#include "procfs.h"

/* In /proc/PID/stat, counting from the end of the command's name. */
#define STAT_START_TIME_FIELD 20

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return timespec_ns(&now);
}

FILE *procfs_open(pid_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return fopen(path, "re");
}

unsigned long procfs_status(pid_t pid, const char *key, unsigned long otherwise)
{
	FILE *file = procfs_open(pid, "status");
	unsigned long value = otherwise;
	char line[512];

	if (!file)
		return value;
	while (fgets(line, sizeof(line), file)) {
		const char *last = strrchr(line, '\t');

		if (last && !strncmp(line, key, strlen(key)))
			value = strtoul(last, NULL, 10);
	}
	fclose(file);
	return value;
}

uint64_t procfs_born_ns(pid_t pid)
{
	const uint64_t now = clock_ns(CLOCK_REALTIME);
	FILE *file = procfs_open(pid, "stat");
	char text[1024];
	const char *field;

	if (!file)
		return now;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);

	field = strrchr(text, ')');
	for (int i = 0; field && i < STAT_START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	if (!field)
		return now;
	return now - clock_ns(CLOCK_BOOTTIME) +
	       strtoull(field, NULL, 10) * (PROFILE_NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
}

size_t procfs_ids(const char *path, pid_t **ids)
{
	const struct dirent *entry;
	DIR *dir = opendir(path);
	size_t count = 0;

	*ids = NULL;
	if (!dir)
		return 0;
	while ((entry = readdir(dir))) {
		const pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);

		if (id > 0)
			*array_push(*ids, count) = id;
	}
	closedir(dir);
	return count;
}
