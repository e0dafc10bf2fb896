// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>

#include <pmucnt.h>

#include "failing.h"
#include "helpers.h"

static unsigned int countdown;

static bool strikes(void)
{
	if (!countdown || --countdown)
		return false;
	errno = ENOMEM;
	return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WRAP(name, parameters, arguments)                          \
	void *__real_##name parameters;                            \
	void *__wrap_##name parameters;                            \
	void *__wrap_##name parameters                             \
	{                                                          \
		return strikes() ? NULL : __real_##name arguments; \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(reallocarray, (void *old, size_t count, size_t size), (old, count, size))
WRAP(strdup, (const char *text), (text))

bool survives_each_failed_allocation(long (*operation)(int arg), int arg)
{
	const long usual = operation(arg);
	const int nr_fds = test_count_fds();
	bool sound = usual >= 0, struck = true;
	unsigned int nth = 0;

	while (usual >= 0 && struck) {
		long result;

		countdown = ++nth;
		result = operation(arg);
		struck = !countdown;
		countdown = 0;
		if ((result == usual || (struck && result == -ENOMEM)) &&
		    test_count_fds() == nr_fds)
			continue;
		fprintf(stderr, "# allocation %u gave %ld, not %ld, with %d descriptors more: %s\n",
			nth, result, usual, test_count_fds() - nr_fds, pmucnt_last_error());
		sound = false;
	}
	fprintf(stderr, "# result %ld, %u runs\n", usual, nth);
	return sound && nth > 1;
}
