/* SPDX-License-Identifier: GPL-2.0-only */
/* The clock for a command's own timeouts. */
#ifndef CLI_COMMON_CLOCK_H
#define CLI_COMMON_CLOCK_H

#include <time.h>

#include "cli.h"

/* CLOCK_MONOTONIC, in nanoseconds. */
static inline uint64_t cli_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * CLI_NS_PER_S + now.tv_nsec;
}

#endif /* CLI_COMMON_CLOCK_H */
