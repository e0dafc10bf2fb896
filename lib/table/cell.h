/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turning numbers and text into the bytes of one cell. */
#ifndef PMUCNT_LIB_TABLE_CELL_H
#define PMUCNT_LIB_TABLE_CELL_H

#include <errno.h>
#include <stdbool.h>

#include <pmucnt/table.h>

/* The largest double has 309 digits, to which come commas and decimals. */
#define CELL_NUMBER_MAX 448
#define CELL_DECIMALS_MAX 17

/* These write to CELL_NUMBER_MAX bytes, unterminated, and return the length. */
size_t pmucnt__format_u64(char *buf, uint64_t value);
size_t pmucnt__format_s64(char *buf, int64_t value);
size_t pmucnt__format_double(char *buf, double value, int decimals);
size_t pmucnt__group_digits(char *buf, size_t len);

/* The terminal columns taken by @len bytes of escaped text. */
size_t pmucnt__text_width(const char *text, size_t len);

/* Streams made by fmemopen() and fopencookie() can fail without an errno. */
static inline int stream_error(void)
{
	return errno > 0 ? -errno : -EIO;
}

#endif /* PMUCNT_LIB_TABLE_CELL_H */
