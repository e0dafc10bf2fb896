// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdlib.h>

#include "buffer.h"

#define NS_DIGITS 9
#define TEN(n) #n "0" #n "1" #n "2" #n "3" #n "4" #n "5" #n "6" #n "7" #n "8" #n "9"

static const uint64_t powers[] = { 1e0,	 1e1,  1e2,  1e3,  1e4,	 1e5,  1e6,  1e7,  1e8,	 1e9,
				   1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19 };

void cli_buffer_grow(struct cli_buffer *buffer, size_t len)
{
	buffer->size = 2 * (buffer->len + len) + 64;
	buffer->data = cli_check_alloc(realloc(buffer->data, buffer->size));
}

/* A bit is 1233 / 4096 of a digit, which leaves two lengths to choose from. */
static unsigned int nr_digits(uint64_t value)
{
	const unsigned int least = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return least + ((value | 1) >= powers[least]);
}

/* @value has at most @count digits. */
static inline void put_digits(struct cli_buffer *buffer, uint64_t value, unsigned int count)
{
	static const char pairs[] = TEN(0) TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8)
		TEN(9);
	char *const start = cli_buffer_room(buffer, count);
	char *at = start + count;

	buffer->len += count;
	for (; at - 1 > start; value /= 100) {
		at -= 2;
		memcpy(at, pairs + value % 100 * 2, 2);
	}
	if (at > start)
		*start = (char)('0' + value);
}

void cli_put_number(struct cli_buffer *buffer, uint64_t value)
{
	if (value < 10)
		put_digits(buffer, value, 1);
	else
		put_digits(buffer, value, nr_digits(value));
}

static void put_decimals(struct cli_buffer *buffer, uint64_t units, unsigned int decimals)
{
	cli_put_number(buffer, units / powers[decimals]);
	if (!decimals)
		return;
	cli_put(buffer, ".");
	put_digits(buffer, units % powers[decimals], decimals);
}

void cli_put_seconds(struct cli_buffer *buffer, uint64_t ns, unsigned int width)
{
	while (width && width-- > nr_digits(ns / NS_PER_S))
		cli_put(buffer, " ");
	put_decimals(buffer, ns, NS_DIGITS);
}

void cli_put_fixed(struct cli_buffer *buffer, double value, int decimals)
{
	const double scaled = value * (double)powers[decimals];
	const bool small = scaled >= 0 && scaled < 1e12;
	const uint64_t units = small ? (uint64_t)scaled : 0;
	const double rest = scaled - (double)units;

	/* The product was rounded, so near a half only printf() can tell which way to go. */
	if (!small || (rest > 0.499 && rest < 0.501))
		cli_put_format(buffer, "%.*f", decimals, value);
	else
		put_decimals(buffer, units + (rest > 0.5), decimals);
}

void cli_put_escaped(struct cli_buffer *buffer, enum pmucnt_format format, const char *text)
{
	const size_t most = 6 * strlen(text) + 3;

	buffer->len += pmucnt_text_escape(cli_buffer_room(buffer, most), most + 1, format, text);
}

void cli_put_format(struct cli_buffer *buffer, const char *format, ...)
{
	size_t room = 128;

	for (;;) {
		va_list args;
		int len;

		va_start(args, format);
		len = vsnprintf(cli_buffer_room(buffer, room), room + 1, format, args);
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
