// SPDX-License-Identifier: GPL-2.0-only
/*
 * The libraries run out of memory at each allocation in turn, in all that needs no module.
 * guests: any
 */
#include <sys/mman.h>

#include <kselftest_harness.h>

#include "failing.h"
#include "helpers.h"
#include "made_up.h"

static struct made_up machine = { .nr_cpus = 8, .interval_ns = 100 * TEST_MSEC, .seed = 1 };

static long define_sets(int unused)
{
	struct pmucnt_cpuset *first = NULL, *second = NULL;
	struct pmucnt_sets *sets = NULL;
	long result = pmucnt_sets_new(&sets);

	result = result ?: pmucnt_cpuset_parse("0-3,700", NULL, &first);
	result = result ?: pmucnt_sets_define(sets, "web", first);
	result = result ?: pmucnt_cpuset_parse("web,2000", sets, &second);
	result = result ?: (long)pmucnt_cpuset_count(second);
	pmucnt_cpuset_free(first);
	pmucnt_cpuset_free(second);
	pmucnt_sets_free(sets);
	return result;
}

TEST(cpu_sets)
{
	EXPECT_TRUE(survives_each_failed_allocation(define_sets, 0));
}

static long parse_events(int unused)
{
	struct pmucnt_event_list *list = NULL;
	long result = pmucnt_event_list_new(&list);

	result = result ?: pmucnt_event_list_parse(list, "cycles:u,r1c4,faults");
	result = result ?: (long)pmucnt_event_list_count(list);
	pmucnt_event_list_free(list);
	return result;
}

TEST(events)
{
	EXPECT_TRUE(survives_each_failed_allocation(parse_events, 0));
}

static long report_counters(int format)
{
	const struct pmucnt_app_report_options options = { sizeof(options), format,
							   PMUCNT_APP_REPORT_DELTAS, NULL };
	struct pmucnt_app_report *report = NULL;
	char text[8192] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");
	long result = pmucnt_app_report_new(out, &options, &report);

	for (int i = 0; i < 2; i++) {
		PMUCNT_COUNT("g", "needle", 1);
		result = result ?: pmucnt_app_report_print(report, NULL);
	}
	pmucnt_app_report_free(report);
	fclose(out);
	return result ?: strstr(text, "needle") && strstr(strstr(text, "needle") + 1, "needle");
}

TEST(reports_of_application_counters)
{
	for (int format = 0; format <= PMUCNT_FORMAT_JSON; format++)
		EXPECT_TRUE(survives_each_failed_allocation(report_counters, format));
}

static long sum_recording(struct pmucnt_source *source)
{
	const struct pmucnt_rows_options options = { sizeof(options), PMUCNT_LEVEL_SOCKET, NULL };
	struct pmucnt_snapshot *pair[2] = {};
	struct pmucnt_rows *rows = NULL;
	long result = pmucnt_rows_new(source, &options, &rows);

	for (int i = 0; !result; i++) {
		result = i < 2 ? pmucnt_snapshot_new(&pair[i]) : 0;
		result = result ?: pmucnt_source_read(source, pair[i % 2]);
		if (!result && i)
			result = pmucnt_rows_add(rows, pair[!(i % 2)], pair[i % 2]);
	}
	if (result == -ENODATA)
		result = (long)(pmucnt_row_enabled_ns(pmucnt_rows_total(rows), 0) / TEST_MSEC +
				pmucnt_rows_count(rows));
	pmucnt_rows_free(rows);
	pmucnt_snapshot_free(pair[0]);
	pmucnt_snapshot_free(pair[1]);
	return result;
}

static long read_recording(int fd)
{
	char path[32];
	const char *const paths[] = { path };
	const struct pmucnt_recording_options options = { sizeof(options), paths, 1, NULL, NULL };
	struct pmucnt_recording *recording = NULL;
	struct pmucnt_source *source = NULL;
	long result;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	result = pmucnt_recording_open(&options, &recording);
	result = result ?: pmucnt_recording_source(recording, NULL, "cpu-cycles", &source);
	result = result ?: sum_recording(source);
	pmucnt_source_close(source);
	pmucnt_recording_close(recording);
	return result;
}

TEST(reading_a_recording)
{
	const int fd = memfd_create("recording", 0);

	made_up_open(&machine);
	made_up_record(&machine, fd, 30, 15);
	made_up_close(&machine);
	EXPECT_TRUE(survives_each_failed_allocation(read_recording, fd));
}

static long write_recording(int unused)
{
	const struct pmucnt_recorder_options options = { sizeof(options), machine.interval_ns,
							 NULL };
	const int fd = memfd_create("recording", 0);
	struct pmucnt_recorder *recorder = NULL;
	long result = pmucnt_recorder_open(fd, machine.source, &options, &recorder);

	result = result ?: pmucnt_recorder_add(recorder, machine.snapshot);
	result = result ?: pmucnt_recorder_flush(recorder);
	result = result ?: lseek(fd, 0, SEEK_CUR);
	pmucnt_recorder_close(recorder);
	close(fd);
	return result;
}

TEST(writing_a_recording)
{
	made_up_open(&machine);
	made_up_next(&machine);
	EXPECT_TRUE(survives_each_failed_allocation(write_recording, 0));
	made_up_close(&machine);
}

TEST_HARNESS_MAIN
