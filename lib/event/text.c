// SPDX-License-Identifier: LGPL-2.1-or-later
/* Strings and numbers in event names. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

static char lower(char c)
{
	if (c >= 'A' && c <= 'Z')
		c += 'a' - 'A';
	return c;
}

void pmucnt_text_copy(char *dst, size_t size, const char *src)
{
	const size_t len = strnlen(src, size - 1);

	memmove(dst, src, len);
	dst[len] = '\0';
}

void pmucnt_text_lower(char *text)
{
	for (; *text; text++)
		*text = lower(*text);
}

bool pmucnt_text_same(const char *a, const char *b)
{
	while (*a && lower(*a) == lower(*b)) {
		a++;
		b++;
	}
	return !*a && !*b;
}

bool pmucnt_text_is_name(const char *text)
{
	const size_t len = strnlen(text, EVENT_NAME_SIZE);

	for (size_t i = 0; i < len; i++) {
		if (text[i] <= ' ' || text[i] > '~')
			return false;
	}
	return len && len < EVENT_NAME_SIZE;
}

/* All of @text, in @base unless it starts with 0x. strtoull() would also take signs and octal. */
int pmucnt_text_number(const char *text, int base, uint64_t *value)
{
	static const char digits[] = "0123456789abcdef";
	uint64_t sum = 0;

	if (text[0] == '0' && lower(text[1]) == 'x') {
		base = 16;
		text += 2;
	}
	if (!*text)
		return -EINVAL;
	for (; *text; text++) {
		const char *digit = memchr(digits, lower(*text), base);

		if (!digit)
			return -EINVAL;
		if (__builtin_mul_overflow(sum, base, &sum) ||
		    __builtin_add_overflow(sum, digit - digits, &sum))
			return -ERANGE;
	}
	*value = sum;
	return 0;
}

/* Read the first line of a small file. */
int pmucnt_text_read(const char *path, char *buf, size_t size)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t len;

	if (fd < 0)
		return -ENOENT;
	len = read(fd, buf, size - 1);
	close(fd);
	if (len < 0)
		return -EIO;
	buf[len] = '\0';
	buf[strcspn(buf, "\n")] = '\0';
	return 0;
}

static unsigned int least(unsigned int a, unsigned int b)
{
	return a < b ? a : b;
}

/* How many insertions, deletions, changes and swaps of neighbours turn @a into @b. */
unsigned int pmucnt_text_distance(const char *a, const char *b)
{
	const size_t len_a = strlen(a), len_b = strlen(b);
	unsigned int rows[3][EVENT_NAME_SIZE] = { 0 };

	if (len_b >= EVENT_NAME_SIZE)
		return UINT_MAX;
	for (size_t j = 0; j <= len_b; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= len_a; i++) {
		const unsigned int *above = rows[(i + 2) % 3], *above2 = rows[(i + 1) % 3];
		unsigned int *row = rows[i % 3];

		row[0] = i;
		for (size_t j = 1; j <= len_b; j++) {
			row[j] = least(least(above[j], row[j - 1]) + 1,
				       above[j - 1] + (lower(a[i - 1]) != lower(b[j - 1])));
			if (i > 1 && j > 1 && lower(a[i - 1]) == lower(b[j - 2]) &&
			    lower(a[i - 2]) == lower(b[j - 1]))
				row[j] = least(row[j], above2[j - 2] + 1);
		}
	}
	return rows[len_a % 3][len_b];
}
