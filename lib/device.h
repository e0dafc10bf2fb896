/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The device source, shared with its streams and mappings. */
#ifndef PMUCNT_LIB_DEVICE_H
#define PMUCNT_LIB_DEVICE_H

#include "module.h"

struct device {
	struct pmucnt_source *source;
	int fd;
	uint32_t record_size;
	struct pmucnt_ioc_request request;
	struct module_binding binding;
};

int pmucnt_stream_open(void *data, const struct pmucnt_subscription_options *options, void **cursor,
		       int *fd);
int pmucnt_stream_next(void *cursor, struct pmucnt_snapshot *snapshot);
void pmucnt_stream_close(void *cursor);

#endif /* PMUCNT_LIB_DEVICE_H */
