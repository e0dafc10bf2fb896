// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"
#include "output.h"

static int fd = -1;
static const char *unused_path;

static void remove_unused(void)
{
	if (unused_path)
		unlink(unused_path);
}

void output_reserve(const char *path, bool force)
{
	struct stat st;

	fd = cli_open_private(path, O_EXCL);
	if (fd >= 0) {
		unused_path = path;
		atexit(remove_unused);
		return;
	}
	if (errno == EEXIST) {
		/* A pipe or a device has nothing to lose. */
		if (!force && !stat(path, &st) && (S_ISREG(st.st_mode) || S_ISBLK(st.st_mode)))
			cli_die("%s exists; give --force to overwrite it", path);
		fd = cli_open_private(path, 0);
	}
	if (fd < 0)
		cli_die("cannot write %s: %s", path, strerror(errno));
}

int output_start(struct pmucnt_block_writer **writer)
{
	unused_path = NULL;
	if (ftruncate(fd, 0) && errno != EINVAL)
		return -errno;
	return pmucnt_block_writer_open(fd, PMUCNT_FILE_PROFILE, writer);
}

int output_close(struct pmucnt_block_writer *writer)
{
	pmucnt_block_writer_close(writer);
	return close(fd) ? -errno : 0;
}
