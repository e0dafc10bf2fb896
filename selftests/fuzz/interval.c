// SPDX-License-Identifier: GPL-2.0-only
/* Any interval or time that parses is written back as text that gives the same value. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <pmucnt.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *const text = strndup((const char *)data, size);
	char plain[PMUCNT_TIME_SIZE];
	uint64_t length, same_length;
	int64_t time, same_time;

	if (!pmucnt_interval_parse(text, &length)) {
		snprintf(plain, sizeof(plain), "%" PRIu64 "ns", length);
		if (pmucnt_interval_parse(plain, &same_length) || same_length != length)
			abort();
	}
	if (!pmucnt_time_parse(text, &time) &&
	    (pmucnt_time_parse(pmucnt_time_format(time, plain), &same_time) || same_time != time))
		abort();
	free(text);
	return 0;
}
