/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Everyday macros, most as the kernel has them. */
#ifndef PMUCNT_LIB_UTIL_MACROS_H
#define PMUCNT_LIB_UTIL_MACROS_H

#include <stdint.h>
#include <sys/param.h> /* MIN() and MAX() */

/* The room for the text of pmucnt_last_error(). */
#define PMUCNT_ERROR_SIZE 512

/* For dlopen(). */
#define PMUCNT_EXTRA_LIBRARY "libpmucnt-extra.so.0"

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* For qsort(): -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline uint64_t add_saturating(uint64_t a, uint64_t b)
{
	return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

#endif /* PMUCNT_LIB_UTIL_MACROS_H */
