// SPDX-License-Identifier: GPL-2.0-only
/* Recordings and profiles tell what other users ran, so they are as private as perf.data is. */
#include <fcntl.h>
#include <sys/stat.h>

#include "cli.h"

#define PRIVATE_MODE 0600

int cli_open_private(const char *path, int flags)
{
	/* Only with O_CREAT does the kernel refuse a FIFO or file that a stranger left in /tmp. */
	const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | flags, PRIVATE_MODE);
	struct stat status;

	/* Some file systems have no modes, which is no reason to refuse them. */
	if (fd >= 0 && !fstat(fd, &status) && S_ISREG(status.st_mode) && (status.st_mode & 077))
		fchmod(fd, PRIVATE_MODE);
	return fd;
}
