// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "rows.h"

static void must(int err)
{
	if (!err)
		return;
	fprintf(stderr, "# %s\n", pmucnt_last_error());
	abort();
}

struct pmucnt_counter *new_counter(const char *name, const struct pmucnt_counter_options *options)
{
	struct pmucnt_counter *counter;

	must(pmucnt_counter_register("g", name, options, &counter));
	return counter;
}

struct pmucnt_region *new_region(const char *name)
{
	struct pmucnt_region *region;

	must(pmucnt_region_register("g", name, &region));
	return region;
}

struct pmucnt_app_snapshot *take_snapshot(const struct pmucnt_app *app)
{
	struct pmucnt_app_snapshot *snapshot;

	must(pmucnt_app_read(app, &snapshot));
	return snapshot;
}

struct pmucnt_app_row row_in(const struct pmucnt_app_snapshot *snapshot, const char *name,
			     const char *instrument)
{
	const struct pmucnt_app_row *row = pmucnt_app_snapshot_find(snapshot, "g", name,
								    instrument);
	struct pmucnt_app_row copy = { 0 };

	if (row)
		copy = *row;
	copy.group = NULL;
	copy.name = NULL;
	copy.instrument = NULL;
	return copy;
}

struct pmucnt_app_row row_now(const char *name, const char *instrument)
{
	struct pmucnt_app_snapshot *snapshot = take_snapshot(NULL);
	const struct pmucnt_app_row row = row_in(snapshot, name, instrument);

	pmucnt_app_snapshot_free(snapshot);
	return row;
}
