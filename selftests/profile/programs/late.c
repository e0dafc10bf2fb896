// SPDX-License-Identifier: GPL-2.0-only
/* Preloaded, this lets "hotspots" end after the profiler has found its file and before it opens it. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

int openat64(int dir, const char *path, int flags, ...)
{
	int (*const real)(int dir, const char *path, int flags, ...) = dlsym(RTLD_NEXT, "openat64");
	char *const file = realpath(path, NULL);
	siginfo_t info;

	if (file && !strcmp(basename(file), "hotspots") &&
	    !waitid(P_ALL, 0, &info, WEXITED | WNOWAIT))
		fputs("waited\n", stderr);
	free(file);
	return real(dir, path, flags, 0600);
}
