// SPDX-License-Identifier: GPL-2.0-only
/*
 * The counters of a program that ran with release 0.1.0 can be watched, and read as they did then.
 * data/v1.mapping.gz is its memfd, with two threads and every kind of counter, value and instrument.
 * data/v1-mapping.csv is what that release's library read from it. Neither may ever change.
 *
 * guests: any compat
 */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <zlib.h>

#include <kselftest_harness.h>
#include <pmucnt.h>

#include "helpers.h"

/* Gives this process the memfd that the program had. */
static bool stand_in_for_the_program(void)
{
	const int fd = memfd_create("pmucnt", MFD_ALLOW_SEALING);
	gzFile file = gzopen("data/v1.mapping.gz", "rb");
	char part[65536];
	int size;

	while ((size = gzread(file, part, sizeof(part))) > 0 && write(fd, part, size) == size)
		;
	return gzclose(file) == Z_OK && !size &&
	       !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL);
}

static void print_row(FILE *out, const struct pmucnt_app_row *row)
{
	fprintf(out, "%s,%s,%s,%d,%d,%d,%d,%#" PRIx64 ",", row->group, row->name,
		row->instrument ?: "", row->type, row->kind, row->unit, row->state, row->flags);
	fprintf(out, "%" PRIu64 ",%" PRIu64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",",
		row->count, row->counted, row->value, row->self, row->overhead, row->published_ns);
	fprintf(out, "%.17g,%.17g,%.17g,%.17g\n", row->real, row->min, row->max, row->bound);
}

TEST(layout_1_reads_whole)
{
	char expected[8192], found[8192] = "";
	FILE *out = fmemopen(found, sizeof(found), "w");
	struct pmucnt_app_snapshot *snapshot;
	const struct pmucnt_app_row *row;
	struct pmucnt_app *app;

	ASSERT_LT(0, test_read_file("data/v1-mapping.csv", expected, sizeof(expected)));
	ASSERT_TRUE(stand_in_for_the_program());
	ASSERT_EQ(0, pmucnt_app_open(getpid(), &app));
	ASSERT_EQ(0, pmucnt_app_read(app, &snapshot));
	for (size_t i = 0; (row = pmucnt_app_snapshot_row(snapshot, i)); i++)
		print_row(out, row);
	ASSERT_EQ(0, fclose(out));
	EXPECT_STREQ(expected, found);
	pmucnt_app_snapshot_free(snapshot);
	pmucnt_app_close(app);
}

TEST_HARNESS_MAIN
