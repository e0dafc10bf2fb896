/* SPDX-License-Identifier: GPL-2.0-only */
/* Text for one write. stdio would cost several times as much as reading the counters. */
#ifndef CLI_BUFFER_H
#define CLI_BUFFER_H

#include <string.h>

#include "cli.h"
#include "util/macros.h"

/* All zero is empty. Its owner frees @data. */
struct cli_buffer {
	char *data;
	size_t len;
	size_t size;
};

void cli_buffer_grow(struct cli_buffer *buffer, size_t len);

/* Where @len bytes and a NUL may be written. */
static inline char *cli_buffer_room(struct cli_buffer *buffer, size_t len)
{
	if (__builtin_expect(buffer->size - buffer->len <= len, 0))
		cli_buffer_grow(buffer, len);
	return buffer->data + buffer->len;
}

/* The text so far, as a string. */
static inline char *cli_buffer_text(struct cli_buffer *buffer)
{
	*cli_buffer_room(buffer, 0) = '\0';
	return buffer->data;
}

static inline void cli_put_bytes(struct cli_buffer *buffer, const char *bytes, size_t len)
{
	char *const end = cli_buffer_room(buffer, len);

	buffer->len += len;
	memcpy(end, bytes, len);
}

static inline void cli_put_buffer(struct cli_buffer *buffer, const struct cli_buffer *text)
{
	if (text->len)
		cli_put_bytes(buffer, text->data, text->len);
}

/* A literal needs no call, and most other texts are a character or none. */
static ALWAYS_INLINE void cli_put(struct cli_buffer *buffer, const char *text)
{
	if (text[0] && !text[1])
		cli_put_bytes(buffer, text, 1);
	else if (text[0])
		cli_put_bytes(buffer, text, strlen(text));
}

void cli_put_number(struct cli_buffer *buffer, uint64_t value);
/* As "%*llu.%09llu". */
void cli_put_seconds(struct cli_buffer *buffer, uint64_t ns, unsigned int width);
/* As "%.*f" in the C locale, for up to 9 decimals. */
void cli_put_fixed(struct cli_buffer *buffer, double value, int decimals);
void cli_put_escaped(struct cli_buffer *buffer, enum pmucnt_format format, const char *text);
void cli_put_format(struct cli_buffer *buffer, const char *format, ...) CLI_PRINTF(2, 3);

#endif /* CLI_BUFFER_H */
