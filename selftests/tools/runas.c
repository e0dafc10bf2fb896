// SPDX-License-Identifier: GPL-2.0-only
/* Runs a command as a user and group that need not exist, with no capability. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc < 4) {
		fputs("usage: runas UID GID COMMAND...\n", stderr);
		return 2;
	}
	if (setgroups(0, NULL) || setgid(strtoul(argv[2], NULL, 10)) ||
	    setuid(strtoul(argv[1], NULL, 10))) {
		perror("runas: cannot change user");
		return 126;
	}
	execvp(argv[3], argv + 3);
	perror(argv[3]);
	return 127;
}
