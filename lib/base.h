/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Small helpers for the library's core. */
#ifndef PMUCNT_LIB_BASE_H
#define PMUCNT_LIB_BASE_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <pmucnt/error.h>

#include "util/sized.h"

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

#define PMUCNT_ERROR_SIZE 512

/* As pmucnt_set_error(), in a form that lets compilers see the result. */
#define pmucnt_fail(err, ...) (pmucnt_set_error(0, __VA_ARGS__), (err))

static inline int pmucnt_no_memory(void)
{
	return pmucnt_fail(-ENOMEM, "out of memory");
}

/* Fail with the errno of the call that just failed, as "@what: reason". */
int pmucnt_fail_errno(const char *what);

uint64_t pmucnt_boottime_ns(void);

/* Unlike <ctype.h>, these are the same in every locale. */
static inline bool ascii_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline char ascii_lower(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool ascii_letter(char c)
{
	return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z';
}

/* Whether the @length bytes at @text spell @word, in any letter case. */
bool pmucnt_text_is(const char *text, size_t length, const char *word);

/* Step over white space, including the no-break space and byte order mark of pasted text. */
const char *pmucnt_skip_space(const char *text);

#endif /* PMUCNT_LIB_BASE_H */
