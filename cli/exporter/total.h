/* SPDX-License-Identifier: GPL-2.0-only */
/* Counters that are sums of rows, and so never fall. */
#ifndef EXPORTER_TOTAL_H
#define EXPORTER_TOTAL_H

#include "cli.h"

struct total {
	uint64_t count;
	uint64_t running_ns;
};

/* There is one of @totals for each event. */
static inline void totals_add(struct total *totals, const struct pmucnt_row *row,
			      unsigned int nr_events)
{
	for (unsigned int event = 0; event < nr_events; event++) {
		uint64_t count;

		if (!pmucnt_row_count(row, event, &count))
			continue;
		totals[event].count += count;
		totals[event].running_ns += pmucnt_row_running_ns(row, event);
	}
}

#endif /* EXPORTER_TOTAL_H */
