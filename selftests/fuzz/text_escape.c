// SPDX-License-Identifier: GPL-2.0-only
/* Escaped text is within its promised size, holds no control character, and is valid UTF-8. */
#include <stdlib.h>
#include <string.h>

#include <pmucnt.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	const size_t room = 6 * strlen(text) + 4;
	char *escaped = malloc(room);

	for (int format = 0; format <= PMUCNT_FORMAT_JSON; format++) {
		const size_t len = pmucnt_text_escape(escaped, room, format, text);

		if (len != strlen(escaped))
			abort();
		for (char *p = escaped; format == PMUCNT_FORMAT_CSV && *p; p++)
			if (strchr("\t\r\n", *p))
				*p = ' ';
		/* Anything unsafe or invalid that was left would grow now. */
		if (pmucnt_text_escape(NULL, 0, PMUCNT_FORMAT_TABLE, escaped) != len)
			abort();
		pmucnt_text_escape(escaped, len / 2 + 1, format, text);
	}
	free(escaped);
	free(text);
	return 0;
}
