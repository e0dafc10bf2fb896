// SPDX-License-Identifier: LGPL-2.1-or-later
/* Numbers as text, whatever the locale, and without printf() where possible. */
#include <stdlib.h>
#include <string.h>

#include "cell.h"

/* Below this, scaling a double by a power of ten is off by less than 0.001. */
#define SCALED_MAX 4e12

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static void put_digits(char *buf, size_t len, uint64_t value)
{
	while (len--) {
		buf[len] = (char)('0' + value % 10);
		value /= 10;
	}
}

size_t pmucnt__format_u64(char *buf, uint64_t value)
{
	size_t len = 1;

	for (uint64_t limit = 10; len < 20 && value >= limit; limit *= 10)
		len++;
	put_digits(buf, len, value);
	return len;
}

size_t pmucnt__format_s64(char *buf, int64_t value)
{
	if (value >= 0)
		return pmucnt__format_u64(buf, (uint64_t)value);
	buf[0] = '-';
	return 1 + pmucnt__format_u64(buf + 1, -(uint64_t)value);
}

/* Replace the locale's radix character, which may be several bytes long. */
static size_t normalize_radix(char *buf)
{
	size_t len = 0;

	for (const char *p = buf; *p; p++) {
		if (is_digit(*p) || *p == '-' || *p == '+' || *p == 'e')
			buf[len++] = *p;
		else if (len && buf[len - 1] != '.')
			buf[len++] = '.';
	}
	return len;
}

static size_t format_exact(char *buf, double magnitude)
{
	for (int digits = 15; digits <= 17; digits++) {
		snprintf(buf, CELL_NUMBER_MAX - 1, "%.*g", digits, magnitude);
		if (strtod(buf, NULL) == magnitude)
			break;
	}
	return normalize_radix(buf);
}

static size_t format_by_printf(char *buf, double magnitude, int decimals)
{
	snprintf(buf, CELL_NUMBER_MAX - 1, "%.*f", decimals, magnitude);
	return normalize_radix(buf);
}

static size_t format_fixed(char *buf, double magnitude, int decimals)
{
	uint64_t scale = 1, units;
	double scaled, rest;
	size_t len;

	for (int i = 0; i < decimals; i++)
		scale *= 10;
	scaled = magnitude * (double)scale;
	if (scaled >= SCALED_MAX)
		return format_by_printf(buf, magnitude, decimals);

	units = (uint64_t)scaled;
	rest = scaled - (double)units;
	/* Close to a tie, only exact arithmetic knows which way to round. */
	if (rest > 0.499 && rest < 0.501)
		return format_by_printf(buf, magnitude, decimals);
	units += rest > 0.5;

	len = pmucnt__format_u64(buf, units / scale);
	if (!decimals)
		return len;
	buf[len++] = '.';
	put_digits(buf + len, decimals, units % scale);
	return len + decimals;
}

static size_t format_magnitude(char *buf, double magnitude, int decimals)
{
	if (decimals < 0)
		return format_exact(buf, magnitude);
	if (decimals > CELL_DECIMALS_MAX)
		decimals = CELL_DECIMALS_MAX;
	return format_fixed(buf, magnitude, decimals);
}

size_t pmucnt__format_double(char *buf, double value, int decimals)
{
	size_t len;

	if (value >= 0)
		return format_magnitude(buf, __builtin_fabs(value), decimals);

	len = format_magnitude(buf + 1, -value, decimals);
	for (size_t i = 1; i <= len; i++) {
		if (buf[i] != '0' && buf[i] != '.') {
			buf[0] = '-';
			return len + 1;
		}
	}
	/* What rounds to zero has no sign. */
	memmove(buf, buf + 1, len);
	return len;
}

size_t pmucnt__group_digits(char *buf, size_t len)
{
	const size_t start = buf[0] == '-';
	size_t end = start, commas, to;

	while (end < len && is_digit(buf[end]))
		end++;
	commas = (end - start - 1) / 3;
	to = end + commas;
	memmove(buf + to, buf + end, len - end);
	while (to > end) {
		for (int i = 0; i < 3; i++)
			buf[--to] = buf[--end];
		buf[--to] = ',';
	}
	return len + commas;
}
