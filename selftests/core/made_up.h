/* SPDX-License-Identifier: GPL-2.0-only */
/* Made-up machines and snapshots of cycles and instructions. A failure aborts. */
#ifndef SELFTESTS_CORE_MADE_UP_H
#define SELFTESTS_CORE_MADE_UP_H

#include <pmucnt.h>

enum {
	CYCLES,
	INSTRUCTIONS,
	NR_EVENTS
};

/* Aborts with the library's reason if @result is negative, or else returns it. */
int must(int result);

/* A source that only describes snapshots. It takes @topology, which may be NULL. */
struct pmucnt_source *made_up_source(struct pmucnt_topology *topology);
struct pmucnt_rows *made_up_rows(struct pmucnt_source *source, enum pmucnt_level level,
				 const struct pmucnt_sets *sets);
void made_up_begin(struct pmucnt_snapshot *snapshot, uint64_t instance, uint64_t time_ns);

#endif /* SELFTESTS_CORE_MADE_UP_H */
