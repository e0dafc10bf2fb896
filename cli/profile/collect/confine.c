// SPDX-License-Identifier: GPL-2.0-only
#include <grp.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "confine.h"
#include "profile/elf/debugfile.h"
#include "profile/format/identity.h"

#define MEMORY_MAX (UINT64_C(4) << 30)
#define NOBODY 65534

void confine(sighandler_t on_stop)
{
	signal(SIGINT, on_stop);
	signal(SIGTERM, on_stop);
	signal(SIGHUP, on_stop);
	signal(SIGALRM, SIG_DFL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
	setrlimit(RLIMIT_DATA, &(struct rlimit){ (rlim_t)MEMORY_MAX - 1, (rlim_t)MEMORY_MAX - 1 });
#endif
	unsetenv("DEBUGINFOD_URLS");
	/* A user namespace may have no such user, and then its root has little to lose. */
	if (!geteuid() && !setgroups(0, NULL) && !setgid(NOBODY))
		(void)!setuid(NOBODY);
}

struct binary *confined_open(int fd, const char *path, const struct profile_identity *identity)
{
	static char system_dir[] = DEBUGFILE_SYSTEM_DIR, *debug_path = system_dir;
	struct profile_identity now = {};
	struct stat st;

	if (!fstat(fd, &st))
		identity_read(fd, &st, &now);
	/* The vDSO has no identity, and cannot change. */
	if (!identity->size || identity_matches(identity, &now))
		return binary_open(fd, path, &debug_path);
	close(fd);
	return NULL;
}
