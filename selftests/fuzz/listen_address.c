// SPDX-License-Identifier: GPL-2.0-only
/* The exporter's --listen: what it accepts is a port in range and a host taken from the text. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "exporter/listen.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct listen_address address;

	if (text && !listen_parse(text, &address)) {
		if (!address.port[0] || strtoul(address.port, NULL, 10) > UINT16_MAX)
			abort();
		if (strchr(text, ':') && !strstr(text, address.host))
			abort();
	}
	free(text);
	return 0;
}
