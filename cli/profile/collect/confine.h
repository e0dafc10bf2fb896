/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A binary is anybody's, and libdw reads it with no bounds on time or memory. So it is read only by
 * a child that has a deadline and no privileges.
 */
#ifndef PROFILE_CONFINE_H
#define PROFILE_CONFINE_H

#include <signal.h>

#include "objects.h"
#include "profile/elf/binary.h"

/* Call it in that child. @on_stop is what a signal to stop does to it: SIG_DFL or SIG_IGN. */
void confine(sighandler_t on_stop);

/* Takes over @fd. Return NULL if it is no ELF file, or has been rewritten since it was identified. */
struct binary *confined_open(int fd, const char *path, const struct profile_identity *identity);

#endif /* PROFILE_CONFINE_H */
