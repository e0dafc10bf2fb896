// SPDX-License-Identifier: LGPL-2.1-or-later
/* Keeping users' text from being taken for anything else. */
#include <string.h>

#include "util/macros.h"
#include "cell.h"

#define NOT_UTF8 UINT32_MAX

/* Where escaped text goes: to @file if set, or else to @buf while it fits. */
struct sink {
	FILE *file;
	char *buf;
	size_t size;
	size_t stored;
	size_t len;
	int err;
};

struct range {
	uint32_t first;
	uint32_t last;
};

/* Controls, line separators and the characters that reorder their line. */
static const struct range unprintable[] = {
	{ 0x0000, 0x001f }, { 0x007f, 0x009f }, { 0x061c, 0x061c },	{ 0x200e, 0x200f },
	{ 0x2028, 0x202e }, { 0x2066, 0x2069 }, { NOT_UTF8, NOT_UTF8 },
};

/* The main blocks only: wcwidth() would make the output depend on locale. */
static const struct range zero_width[] = {
	{ 0x0300, 0x036f }, { 0x1ab0, 0x1aff }, { 0x1dc0, 0x1dff }, { 0x200b, 0x200d },
	{ 0x20d0, 0x20ff }, { 0xfe00, 0xfe0f }, { 0xfe20, 0xfe2f }, { 0xfeff, 0xfeff },
};

static const struct range double_width[] = {
	{ 0x1100, 0x115f },   { 0x2e80, 0xa4cf },   { 0xac00, 0xd7a3 },	  { 0xf900, 0xfaff },
	{ 0xfe30, 0xfe6f },   { 0xff00, 0xff60 },   { 0xffe0, 0xffe6 },	  { 0x1f300, 0x1f64f },
	{ 0x1f680, 0x1f6ff }, { 0x1f900, 0x1faff }, { 0x20000, 0x3fffd },
};

#define IN_RANGES(c, set) in_ranges(c, set, ARRAY_SIZE(set))

static bool in_ranges(uint32_t c, const struct range *set, size_t n)
{
	for (size_t i = 0; i < n && c >= set[i].first; i++)
		if (c <= set[i].last)
			return true;
	return false;
}

/* Return the length of the character at @text; a stray byte is NOT_UTF8. */
static size_t decode(const char *text, uint32_t *c)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *s = (const unsigned char *)text;
	const size_t len = 2 + (s[0] >= 0xe0) + (s[0] >= 0xf0);
	uint32_t value = s[0] & (0x7fU >> len);

	*c = s[0] < 0x80 ? s[0] : NOT_UTF8;
	if (s[0] < 0xc0 || s[0] > 0xf4)
		return 1;
	for (size_t i = 1; i < len; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 1;
		value = value << 6 | (s[i] & 0x3f);
	}
	if (value < least[len] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 1;
	*c = value;
	return len;
}

size_t pmucnt__text_width(const char *text, size_t len)
{
	size_t width = 0;
	uint32_t c;

	while (width < len && (unsigned char)text[width] < 0x80)
		width++;
	for (size_t i = width; i < len;) {
		i += decode(text + i, &c);
		if (!IN_RANGES(c, zero_width))
			width += 1 + IN_RANGES(c, double_width);
	}
	return width;
}

/* Store as many whole pieces of @unit bytes as fit. */
static void put_units(struct sink *sink, const char *bytes, size_t len, size_t unit)
{
	if (sink->file) {
		if (!sink->err && fwrite(bytes, 1, len, sink->file) != len)
			sink->err = stream_error();
	} else if (sink->size && sink->stored == sink->len) {
		const size_t room = sink->size - 1 - sink->stored;
		const size_t n = len <= room ? len : room - room % unit;

		memcpy(sink->buf + sink->stored, bytes, n);
		sink->stored += n;
	}
	sink->len += len;
}

static void put(struct sink *sink, const char *bytes, size_t len)
{
	put_units(sink, bytes, len, len);
}

static void put_hex(struct sink *sink, char letter, uint32_t value)
{
	const size_t len = letter == 'x' ? 4 : 6;
	char buf[6] = { '\\', letter };

	for (size_t i = len - 1; i >= 2; i--, value >>= 4)
		buf[i] = "0123456789abcdef"[value & 0xf];
	put(sink, buf, len);
}

static void put_json(struct sink *sink, const char *s, size_t len, uint32_t c)
{
	if (c == '"')
		put(sink, "\\\"", 2);
	else if (c == '\\')
		put(sink, "\\\\", 2);
	else if (IN_RANGES(c, unprintable))
		put_hex(sink, 'u', c == NOT_UTF8 ? 0xfffd : c);
	else
		put(sink, s, len);
}

static void put_visible(struct sink *sink, const char *s, size_t len, uint32_t c)
{
	if (!IN_RANGES(c, unprintable))
		put(sink, s, len);
	else if (len == 1)
		put_hex(sink, 'x', (unsigned char)s[0]);
	else
		put_hex(sink, 'u', c);
}

static void put_csv(struct sink *sink, const char *s, size_t len, uint32_t c)
{
	if (c == '"')
		put(sink, "\"\"", 2);
	else if (c == '\t' || c == '\n' || c == '\r')
		put(sink, s, len);
	else
		put_visible(sink, s, len, c);
}

/* The number of leading bytes that mean only themselves in every format. */
static size_t plain_span(const char *text)
{
	const unsigned char *s = (const unsigned char *)text;
	size_t n = 0;

	while (s[n] >= ' ' && s[n] <= '~' && s[n] != '"' && s[n] != '\\')
		n++;
	return n;
}

static void put_characters(struct sink *sink, enum pmucnt_format format, const char *text)
{
	size_t len;
	uint32_t c;

	for (; *text; text += len) {
		len = plain_span(text);
		if (len) {
			put_units(sink, text, len, 1);
			continue;
		}
		len = decode(text, &c);
		if (format == PMUCNT_FORMAT_JSON)
			put_json(sink, text, len, c);
		else if (format == PMUCNT_FORMAT_CSV)
			put_csv(sink, text, len, c);
		else
			put_visible(sink, text, len, c);
	}
}

/* Spreadsheets skip leading blanks before they look for a formula. */
static bool looks_like_formula(const char *text)
{
	while (*text == ' ')
		text++;
	return *text == '=' || *text == '+' || *text == '-' || *text == '@' || *text == '\t' ||
	       *text == '\r' || *text == '\n';
}

static void escape(struct sink *sink, enum pmucnt_format format, const char *text)
{
	const bool csv = format == PMUCNT_FORMAT_CSV;
	/* Semicolons and tabs separate fields in some spreadsheets' CSV. */
	const bool quoted = format == PMUCNT_FORMAT_JSON ||
			    (csv && text[strcspn(text, "\",;\t\r\n")]);

	if (quoted)
		put(sink, "\"", 1);
	if (csv && looks_like_formula(text))
		put(sink, "'", 1);
	put_characters(sink, format, text);
	if (quoted)
		put(sink, "\"", 1);
}

size_t pmucnt_text_escape(char *buf, size_t size, enum pmucnt_format format, const char *text)
{
	struct sink sink = { .buf = buf, .size = size };

	escape(&sink, format, text);
	if (size)
		buf[sink.stored] = '\0';
	return sink.len;
}

int pmucnt_text_print(FILE *out, enum pmucnt_format format, const char *text)
{
	struct sink sink = { .file = out };

	errno = 0;
	escape(&sink, format, text);
	return sink.err;
}
