// SPDX-License-Identifier: LGPL-2.1-or-later
/* The version, the reason for the last failure, and small helpers. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base.h"

static __thread char last_error[PMUCNT_ERROR_SIZE];

const char *pmucnt_version(void)
{
	return PMUCNT_VERSION;
}

const char *pmucnt_last_error(void)
{
	return last_error;
}

int pmucnt_set_error(int err, const char *format, ...)
{
	/* An argument may be the previous reason. */
	char text[PMUCNT_ERROR_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);

	for (char *p = text; (p = strpbrk(p, "\r\n")); p++)
		*p = ' ';
	memcpy(last_error, text, strlen(text) + 1);
	return err;
}

int pmucnt_fail_errno(const char *what)
{
	const int err = errno > 0 ? -errno : -EIO;

	return pmucnt_fail(err, "%s: %m", what);
}

uint64_t pmucnt_boottime_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

bool pmucnt_text_is(const char *text, size_t length, const char *word)
{
	for (size_t i = 0; i < length; i++) {
		if (!word[i] || ascii_lower(text[i]) != ascii_lower(word[i]))
			return false;
	}
	return !word[length];
}

const char *pmucnt_skip_space(const char *text)
{
	for (;;) {
		if (*text == ' ' || (*text >= '\t' && *text <= '\r'))
			text++;
		else if (text[0] == '\xc2' && text[1] == '\xa0')
			text += 2;
		else if (text[0] == '\xef' && text[1] == '\xbb' && text[2] == '\xbf')
			text += 3;
		else
			return text;
	}
}
