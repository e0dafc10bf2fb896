/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The reading side: from a process's shared memory to rows. */
#ifndef PMUCNT_LIB_APP_SNAPSHOT_H
#define PMUCNT_LIB_APP_SNAPSHOT_H

#include "registry.h"

/* Memory that may change at any moment, and may hold anything. */
struct app_view {
	const char *base; /* aligned to 8 bytes */
	size_t size;
	int fd; /* for finding holes, or -1 */
};

/* What an entry's slots add up to over all blocks. */
struct app_sums {
	struct app_entry entry; /* a checked copy; its id is 0 if it is to be skipped */
	uint64_t *slots;
	const double *bounds;
};

/* A copy of everything in a view. */
struct app_image {
	unsigned int references; /* atomic */
	struct app_header header;
	struct app_metric metrics[APP_METRICS_MAX];
	uint64_t monotonic_ns;
	int64_t realtime_ns;
	struct app_sums *sums;
	uint64_t *slots;
	double *bounds;
};

struct app_row {
	struct pmucnt_app_row row;
	uint64_t id;
	unsigned int part; /* among the rows of its entry; a region's are numbered by metric */
	const struct app_metric *metric;
};

struct pmucnt_app_snapshot {
	struct app_image *image; /* holds the rows' names, and is shared with deltas */
	uint64_t duration_ns;
	bool is_delta;
	size_t nr_rows;
	struct app_row *rows;
};

/* image.c */
int pmucnt__header_read(const struct app_view *view, struct app_header *header);
int pmucnt__image_read(const struct app_view *view, struct app_image **image);
void pmucnt__image_put(struct app_image *image);

/* snapshot.c; takes over @image, whatever the result */
int pmucnt__snapshot_new(struct app_image *image, struct pmucnt_app_snapshot **snapshot);

#endif /* PMUCNT_LIB_APP_SNAPSHOT_H */
