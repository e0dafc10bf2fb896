// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "textfile.h"

/* Closes @fd. The mode is fixed because the collector runs as another user. */
static int fill(int fd, const char *text, size_t size)
{
	int err = fchmod(fd, 0644) ? -errno : 0;

	while (!err && size) {
		const ssize_t written = write(fd, text, size);

		if (written < 0) {
			err = -errno;
			break;
		}
		text += written;
		size -= written;
	}
	return close(fd) && !err ? -errno : err;
}

int textfile_write(const char *path, const char *text, size_t size)
{
	struct stat old;
	char *draft;
	int fd, err;

	/* Renaming would replace a link or a device, such as /dev/stdout, rather than write to it. */
	if (!lstat(path, &old) && !S_ISREG(old.st_mode))
		return -EEXIST;
	/* The collector ignores a name that does not end in .prom. */
	if (asprintf(&draft, "%s.XXXXXX", path) < 0)
		return -ENOMEM;
	fd = mkstemp(draft);
	err = fd < 0 ? -errno : fill(fd, text, size);
	if (!err && rename(draft, path))
		err = -errno;
	if (err && fd >= 0)
		unlink(draft);
	free(draft);
	return err;
}
