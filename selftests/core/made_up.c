// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>

#include "made_up.h"

int must(int result)
{
	if (result < 0) {
		printf("# unexpected error %d: %s\n", result, pmucnt_last_error());
		fflush(stdout);
		abort();
	}
	return result;
}

struct pmucnt_source *made_up_source(struct pmucnt_topology *topology)
{
	static const char *const names[] = { "cycles", "instructions" };
	const struct pmucnt_source_desc desc = {
		.size = sizeof(desc),
		.name = "made-up",
		.topology = topology,
		.event_names = names,
		.nr_events = NR_EVENTS,
	};
	struct pmucnt_source *source;

	must(pmucnt_source_new(&desc, &source));
	return source;
}

struct pmucnt_rows *made_up_rows(struct pmucnt_source *source, enum pmucnt_level level,
				 const struct pmucnt_sets *sets)
{
	const struct pmucnt_rows_options options = { sizeof(options), level, sets };
	struct pmucnt_rows *rows;

	must(pmucnt_rows_new(source, &options, &rows));
	return rows;
}

void made_up_begin(struct pmucnt_snapshot *snapshot, uint64_t instance, uint64_t time_ns)
{
	const struct pmucnt_snapshot_desc desc = {
		.size = sizeof(desc),
		.nr_events = NR_EVENTS,
		.instance = instance,
		.time_ns = time_ns,
		.realtime_ns = (int64_t)time_ns + 1000,
	};

	must(pmucnt_snapshot_begin(snapshot, &desc));
}
