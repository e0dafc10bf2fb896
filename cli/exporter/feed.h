/* SPDX-License-Identifier: GPL-2.0-only */
/* Opening the best source that there is: the module by netlink, its device, or else perf. */
#ifndef EXPORTER_FEED_H
#define EXPORTER_FEED_H

#include "source.h"

struct feed {
	struct cli_source *cli; /* its source is NULL while nothing can be read */
	enum pmucnt_source_kind asked;
	bool may_fall_back;
	bool wants_cgroups;
	bool only_if_tracked; /* by the module itself */

	uint64_t retry_ns; /* by CLOCK_MONOTONIC: when the module may be looked for again */
	int refusal; /* why the module was not used, as last logged */
};

/* Returns 0, or a negative errno that pmucnt_last_error() explains. */
int feed_open(struct feed *feed);
/* These two need an open source. The second: after a fall back, whether the module would open. */
bool feed_reads_module(const struct feed *feed);
bool feed_can_move(struct feed *feed);
void feed_close(struct feed *feed);

#endif /* EXPORTER_FEED_H */
