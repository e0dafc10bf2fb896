/* SPDX-License-Identifier: GPL-2.0-only */
/* The latest snapshot from the module, and how reading it has gone. */
#ifndef EXPORTER_READER_H
#define EXPORTER_READER_H

#include "common/clock.h"
#include "common/source.h"

struct reader {
	struct cli_source *cli; /* its source is NULL while the module cannot be read */
	struct pmucnt_snapshot *snapshot;
	bool up; /* the last read worked; if not, ignore the snapshot */

	uint64_t reads;
	uint64_t errors;
	uint64_t reloads;

	bool has_instance;
	uint64_t instance;
	uint64_t next_ns; /* by cli_now_ns(): the earliest time for the next read */
	int last_error;
};

void reader_init(struct reader *reader, struct cli_source *cli);
void reader_free(struct reader *reader);
/* Read, unless that was done within the last second. Returns whether it tried. */
bool reader_refresh(struct reader *reader);

#endif /* EXPORTER_READER_H */
