/* SPDX-License-Identifier: GPL-2.0-only */
/* Passing the samples of profiles through the selection to a view, one block at a time. */
#ifndef REPORT_PROFILE_REPORT_H
#define REPORT_PROFILE_REPORT_H

#include "selector.h"
#include "view.h"

/* The start and the end are those of each profile. */
enum time_base {
	TIME_UNSET,
	TIME_WALL,
	TIME_FROM_START,
	TIME_FROM_END
};

struct time_bound {
	enum time_base base;
	uint64_t ns;
};

struct report {
	struct selectors selectors;
	const struct pmucnt_cpuset *cpus; /* NULL for all */
	struct time_bound from, to;
	struct symbols symbols;
	struct view view;
	struct totals totals; /* its event is the one that was asked for, or else the first met */
	const char *other_event; /* one that was passed over */
	uint64_t last_ns; /* of the file in hand, if a bound counts from its end */
	struct intern late_names; /* of the file in hand, from a JIT's id and address */
};

void report_init(struct report *report);
void report_set_view(struct report *report, const struct view_type *type);

/* Keep the names that a block gives to generated code, for the blocks of the same file. */
void report_add_names(struct report *report, const struct block *block);

/* Return whether the block is of the report's event. */
bool report_add_block(struct report *report, const struct block *block);

/* Add a whole file, with a warning for any damage. A failure explains and exits. */
void report_add_file(struct report *report, const char *path);
void report_clear(struct report *report);

#endif /* REPORT_PROFILE_REPORT_H */
