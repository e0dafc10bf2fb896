/* SPDX-License-Identifier: GPL-2.0-only */
/* Failing each of the libraries' allocations in turn. The sanitizers then find what was leaked. */
#ifndef SELFTESTS_MEMORY_FAILING_H
#define SELFTESTS_MEMORY_FAILING_H

#include <stdbool.h>

/*
 * @operation returns a negative errno, or else a number that sums up what it got. Each time, it
 * must give -ENOMEM or its usual result, and leave no descriptor open.
 */
bool survives_each_failed_allocation(long (*operation)(int arg), int arg);

#endif /* SELFTESTS_MEMORY_FAILING_H */
