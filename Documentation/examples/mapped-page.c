// SPDX-License-Identifier: GPL-2.0-only
/*
 * Read every CPU's counters with no system call, and print their rates over half a second.
 *
 *	cc mapped-page.c $(pkg-config --cflags --libs libpmucnt)
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <pmucnt.h>

#define REFRESH_NS 10000000
#define SPAN_NS 500000000

static void check(int result)
{
	if (result < 0) {
		fprintf(stderr, "mapped-page: %s\n", pmucnt_last_error());
		exit(EXIT_FAILURE);
	}
}

static void print_row(const struct pmucnt_row *row)
{
	if (isnan(pmucnt_row_ipc(row)))
		printf("%s %s\n", pmucnt_row_name(row), pmucnt_state_name(pmucnt_row_state(row)));
	else
		printf("%s %.2f GHz, IPC %.2f\n", pmucnt_row_name(row), pmucnt_row_ghz(row),
		       pmucnt_row_ipc(row));
}

int main(void)
{
	const struct pmucnt_source_options what = {
		.size = sizeof(what),
		.kind = PMUCNT_SOURCE_DEVICE,
	};
	struct pmucnt_snapshot *first, *latest;
	struct pmucnt_mapping *mapping;
	struct pmucnt_source *source;
	struct pmucnt_rows *rows;

	check(pmucnt_source_open(&what, &source));
	check(pmucnt_mapping_open(source, REFRESH_NS, &mapping));
	check(pmucnt_snapshot_new(&first));
	check(pmucnt_snapshot_new(&latest));

	/* A sample is up to REFRESH_NS old, so go by its own time rather than by the clock. */
	check(pmucnt_mapping_read(mapping, first));
	do {
		usleep(50000);
		check(pmucnt_mapping_read(mapping, latest));
	} while (pmucnt_snapshot_time_ns(latest) - pmucnt_snapshot_time_ns(first) < SPAN_NS);

	check(pmucnt_rows_new(source, NULL, &rows));
	check(pmucnt_rows_update(rows, first, latest));
	for (unsigned int i = 0; i < pmucnt_rows_count(rows); i++)
		print_row(pmucnt_rows_get(rows, i));

	pmucnt_rows_free(rows);
	pmucnt_snapshot_free(latest);
	pmucnt_snapshot_free(first);
	pmucnt_mapping_close(mapping);
	pmucnt_source_close(source);
	return EXIT_SUCCESS;
}
