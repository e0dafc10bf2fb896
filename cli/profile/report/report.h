/* SPDX-License-Identifier: GPL-2.0-only */
/* Passing the samples of profiles through the selection to a view, one block at a time. */
#ifndef PROFILE_REPORT_H
#define PROFILE_REPORT_H

#include "selector.h"
#include "span.h"
#include "view.h"

struct report {
	struct selectors selectors;
	const struct pmucnt_cpuset *cpus; /* NULL for all */
	struct moment from, to; /* the start and the end are those of each profile */
	struct moment since, until; /* those two, with a time of day dated for the file in hand */
	struct symbols symbols;
	struct view view;
	struct totals totals; /* its event is the one that was asked for, or else the first met */
	bool one_event; /* its partner is not to be shown */
	bool met_partner; /* in the file in hand */
	const char *other_event; /* one that was passed over */
	uint64_t start_ns, last_ns; /* of the file in hand, if a bound depends on its end */
	struct intern late_names; /* of the file in hand, from a JIT's id and address */
};

void report_init(struct report *report);
void report_set_view(struct report *report, const struct view_type *type);

/* Keep the names that a block stores. Those of generated code are for the same file alone. */
void report_add_names(struct report *report, const struct block *block);

/* Return whether the block is of the report's event. */
bool report_add_block(struct report *report, const struct block *block);
void report_clear(struct report *report);

#endif /* PROFILE_REPORT_H */
