/* SPDX-License-Identifier: GPL-2.0-only */
/* Running out of memory ends the program. Whatever it had written stays readable. */
#ifndef PROFILE_ALLOC_H
#define PROFILE_ALLOC_H

#include <stdio.h>
#include <stdlib.h>

static inline void *must(void *allocation)
{
	if (!allocation) {
		fputs("pmucnt: out of memory\n", stderr);
		exit(EXIT_FAILURE);
	}
	return allocation;
}

/* Make room for element @count of an array that only this function has ever resized. */
static inline void *array_grow(void *array, size_t count, size_t size)
{
	if (count & (count - 1))
		return array;
	return must(reallocarray(array, count ? count * 2 : 1, size));
}

/* Append an uninitialised element, and evaluate to its address. */
#define array_push(array, count) \
	((array) = array_grow(array, count, sizeof(*(array))), &(array)[(count)++])

#endif /* PROFILE_ALLOC_H */
