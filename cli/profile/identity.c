// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <libelf.h>
#include <string.h>
#include <unistd.h>

#include "identity.h"

int open_regular(int dir, const char *path, int flags, struct stat *st)
{
	int fd;

	/* Look first, because merely opening a device can have effects. /proc's files are empty. */
	if (fstatat(dir, path, st, 0) || !S_ISREG(st->st_mode) || !st->st_size)
		return -1;
	fd = openat(dir, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);
	if (fd >= 0 && (fstat(fd, st) || !S_ISREG(st->st_mode))) {
		close(fd);
		return -1;
	}
	return fd;
}

void identity_read(int fd, const struct stat *st, struct profile_identity *identity)
{
	const void *build_id;
	ssize_t size;
	Elf *elf;

	*identity = (struct profile_identity){
		.size = st->st_size,
		.mtime_ns = timespec_ns(&st->st_mtim),
	};
	elf_version(EV_CURRENT);
	/* Not mapped: a file that is cut short meanwhile would raise SIGBUS. */
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!elf)
		return;
	size = dwelf_elf_gnu_build_id(elf, &build_id);
	if (size > 0 && size <= PROFILE_BUILD_ID_MAX) {
		identity->build_id_size = size;
		memcpy(identity->build_id, build_id, size);
	}
	elf_end(elf);
}

bool identity_matches(const struct profile_identity *wanted, const struct profile_identity *found)
{
	if (wanted->build_id_size != found->build_id_size)
		return false;
	if (wanted->build_id_size)
		return !memcmp(wanted->build_id, found->build_id, wanted->build_id_size);
	return wanted->size && wanted->size == found->size && wanted->mtime_ns == found->mtime_ns;
}
