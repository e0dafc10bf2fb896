/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The device source, shared with its streams and mappings. */
#ifndef PMUCNT_LIB_DEVICE_H
#define PMUCNT_LIB_DEVICE_H

#include <sys/types.h>

#include "module.h"

struct device {
	struct pmucnt_source *source;
	int fd;
	uint32_t record_size;
	struct pmucnt_ioc_request request;
	struct module_binding binding;
	/* For fresh snapshots with owners. */
	struct tracker tracker;
	char *owners;
	size_t owners_size;
};

/* Start the charging, and give the source the operations that read owners. */
int pmucnt_device_charge(struct device *device);

int pmucnt_stream_open(void *data, const struct pmucnt_subscription_options *options, void **cursor,
		       int *fd);
bool pmucnt_stream_is_drained(const void *cursor);
int pmucnt_stream_next(void *cursor, struct pmucnt_snapshot *snapshot);
void pmucnt_stream_close(void *cursor);
/* Returns how many bytes were read, which is never 0, or a negative errno. */
ssize_t pmucnt_stream_read(int fd, void *buffer, size_t size);

#endif /* PMUCNT_LIB_DEVICE_H */
