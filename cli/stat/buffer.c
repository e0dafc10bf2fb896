// SPDX-License-Identifier: GPL-2.0-only
/* Text for one write. printf() would cost several times as much as reading the counters. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "stat.h"

#define U64_DIGITS 20

/* Make room for @len bytes and a NUL. */
static char *reserve(struct stat_buffer *buffer, size_t len)
{
	if (buffer->size - buffer->len <= len) {
		buffer->size = 2 * (buffer->len + len) + 1024;
		buffer->data = cli_check_alloc(realloc(buffer->data, buffer->size));
	}
	return buffer->data + buffer->len;
}

void stat_put(struct stat_buffer *buffer, const char *text)
{
	/* Most texts are a character or two, for which calls to strlen() and memcpy() don't pay. */
	for (; *text; text++) {
		*reserve(buffer, 1) = *text;
		buffer->len++;
	}
}

/* @width is at most U64_DIGITS. */
void stat_put_number(struct stat_buffer *buffer, uint64_t value, unsigned int width, char fill)
{
	char digits[U64_DIGITS], *const end = digits + sizeof(digits), *start = end;

	do {
		*--start = (char)('0' + value % 10);
		value /= 10;
	} while (value);
	while (start > end - width)
		*--start = fill;
	memcpy(reserve(buffer, end - start), start, end - start);
	buffer->len += end - start;
}

/* As "%.*f" in the C locale, for up to 6 decimals. */
void stat_put_fixed(struct stat_buffer *buffer, double value, int decimals)
{
	static const unsigned int powers[] = { 1, 10, 100, 1000, 10000, 100000, 1000000 };
	const double scaled = value * powers[decimals];
	const bool small = scaled >= 0 && scaled < 1e12;
	uint64_t units = small ? (uint64_t)scaled : 0;
	const double rest = scaled - (double)units;

	/* The product was rounded, so near a half only printf() can tell which way to go. */
	if (!small || (rest > 0.499 && rest < 0.501)) {
		stat_printf(buffer, "%.*f", decimals, value);
		return;
	}
	units += rest > 0.5;
	stat_put_number(buffer, units / powers[decimals], 0, ' ');
	if (decimals) {
		stat_put(buffer, ".");
		stat_put_number(buffer, units % powers[decimals], decimals, '0');
	}
}

void stat_put_escaped(struct stat_buffer *buffer, enum pmucnt_format format, const char *text)
{
	const size_t most = 6 * strlen(text) + 3;

	buffer->len += pmucnt_text_escape(reserve(buffer, most), most + 1, format, text);
}

void stat_printf(struct stat_buffer *buffer, const char *format, ...)
{
	size_t room = 128;

	for (;;) {
		va_list args;
		int len;

		va_start(args, format);
		len = vsnprintf(reserve(buffer, room), room + 1, format, args);
		va_end(args);
		if (len < 0)
			cli_die("cannot format the output");
		if ((size_t)len <= room) {
			buffer->len += len;
			return;
		}
		room = len;
	}
}
