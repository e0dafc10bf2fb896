/* SPDX-License-Identifier: GPL-2.0-only */
/* Small facts from /proc. A process can end at any moment, so each has an answer for that. */
#ifndef PROFILE_PROCFS_H
#define PROFILE_PROCFS_H

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>
#include <time.h>

uint64_t clock_ns(clockid_t clock);

FILE *procfs_open(pid_t pid, const char *name);

/* The last number on the line of /proc/PID/status that starts with @key, or @otherwise. */
unsigned long procfs_status(pid_t pid, const char *key, unsigned long otherwise);

/* When the process started, by the wall clock; now, if it has gone. */
uint64_t procfs_born_ns(pid_t pid);

/* The numbered entries of a directory, in an array that the caller frees. */
size_t procfs_ids(const char *path, pid_t **ids);

#endif /* PROFILE_PROCFS_H */
