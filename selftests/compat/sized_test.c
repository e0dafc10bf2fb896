// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every structure that starts with its size, as programs of other releases pass it.
 *
 * guests: any compat
 */
#include <fcntl.h>

#include <kselftest_harness.h>
#include <pmucnt-extra.h>

#include "helpers.h"

static const char *const event_names[] = { "cycles" };
static const char *const paths[] = { "../recording/data/v1-ppc64le.rec" };

static int no_sample(void *data, struct pmucnt_snapshot *snapshot)
{
	return -EAGAIN;
}

static int no_timer(void *data, const struct pmucnt_subscription_options *options, void **cursor,
		    int *fd)
{
	return 0;
}

static int new_source(const void *desc, struct pmucnt_source **source)
{
	static const struct pmucnt_source_ops ops = { .size = sizeof(ops),
						      .subscribe = no_timer,
						      .next = no_sample };
	const struct pmucnt_source_desc usual = {
		.size = sizeof(usual),
		.name = "test",
		.ops = &ops,
		.event_names = event_names,
		.nr_events = 1,
	};

	return pmucnt_source_new(desc ?: &usual, source);
}

/* Each of these passes one kind of structure to the library, and frees what comes of it. */

static int pass_source_desc(const void *desc)
{
	struct pmucnt_source *source = NULL;
	const int err = new_source(desc, &source);

	pmucnt_source_close(source);
	return err;
}

static int pass_source_ops(const void *ops)
{
	return pass_source_desc(&(struct pmucnt_source_desc){
		.size = sizeof(struct pmucnt_source_desc),
		.name = "test",
		.ops = ops,
		.event_names = event_names,
		.nr_events = 1,
	});
}

/* Whether the module is loaded, and may be read, is beside the point. */
static int pass_source_options(const void *options)
{
	struct pmucnt_source *source = NULL;
	const int err = pmucnt_source_open(options, &source);

	pmucnt_source_close(source);
	return err == -ENOENT || err == -EACCES ? 0 : err;
}

static int pass_subscription_options(const void *options)
{
	struct pmucnt_subscription *subscription = NULL;
	struct pmucnt_source *source = NULL;
	const int err = new_source(NULL, &source) ?:
				pmucnt_subscription_open(source, options, &subscription);

	pmucnt_subscription_close(subscription);
	pmucnt_source_close(source);
	return err;
}

static int pass_rows_options(const void *options)
{
	struct pmucnt_source *source = NULL;
	struct pmucnt_rows *rows = NULL;
	const int err = new_source(NULL, &source) ?: pmucnt_rows_new(source, options, &rows);

	pmucnt_rows_free(rows);
	pmucnt_source_close(source);
	return err;
}

static int pass_recorder_options(const void *options)
{
	const int fd = open("/dev/null", O_WRONLY);
	struct pmucnt_recorder *recorder = NULL;
	struct pmucnt_source *source = NULL;
	const int err = new_source(NULL, &source) ?:
				pmucnt_recorder_open(fd, source, options, &recorder);

	pmucnt_recorder_close(recorder);
	pmucnt_source_close(source);
	close(fd);
	return err;
}

static int pass_recording_options(const void *options)
{
	struct pmucnt_recording *recording = NULL;
	const int err = pmucnt_recording_open(options, &recording);

	pmucnt_recording_close(recording);
	return err;
}

static int pass_snapshot_desc(const void *desc)
{
	struct pmucnt_snapshot *snapshot = NULL;
	const int err = pmucnt_snapshot_new(&snapshot) ?: pmucnt_snapshot_begin(snapshot, desc);

	pmucnt_snapshot_free(snapshot);
	return err;
}

static int pass_cpu_place(const void *place)
{
	struct pmucnt_topology *topology = NULL;
	const int err = pmucnt_topology_new(&topology) ?: pmucnt_topology_add(topology, place);

	pmucnt_topology_free(topology);
	return err;
}

static int pass_counter_options(const void *options)
{
	struct pmucnt_counter *counter;

	return pmucnt_counter_register("g", "counter", options, &counter);
}

static int pass_value_options(const void *options)
{
	struct pmucnt_value *value;

	return pmucnt_value_register("g", "value", options, &value);
}

static int pass_instrument_options(const void *options)
{
	struct pmucnt_instrument *instrument;

	return pmucnt_instrument_register("mine", options, &instrument);
}

static int pass_app_report_options(const void *options)
{
	struct pmucnt_app_report *report = NULL;
	FILE *null = fopen("/dev/null", "w");
	const int err = pmucnt_app_report_new(null, options, &report);

	pmucnt_app_report_free(report);
	fclose(null);
	return err;
}

/* clang-format off */
FIXTURE(sized) {};

FIXTURE_VARIANT(sized)
{
	int (*pass)(const void *structure);
	const void *valid;
	size_t size;
	size_t release_size;
	size_t least_size; /* that still holds every field that @valid sets */
};

#define END_OF(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))
#define PADDED(type, field) ((END_OF(type, field) + __alignof__(type) - 1) & -__alignof__(type))

/* @last is the structure's last field in release 0.1.0. Never change it. */
#define SIZED(name, last, last_set, ...)						\
	static const struct pmucnt_##name valid_##name = { __VA_ARGS__ };		\
	FIXTURE_VARIANT_ADD(sized, name) {						\
		pass_##name, &valid_##name, sizeof(valid_##name),			\
		PADDED(struct pmucnt_##name, last), END_OF(struct pmucnt_##name, last_set)	\
	}

SIZED(app_report_options, group, size, 0);
SIZED(counter_options, data, size, 0);
SIZED(cpu_place, isolated, cpu, .cpu = 1);
SIZED(instrument_options, flags, size, 0);
SIZED(recorder_options, sets, interval_ns, .interval_ns = TEST_SEC);
SIZED(recording_options, warn_data, nr_paths, .paths = paths, .nr_paths = 1);
SIZED(rows_options, sets, size, 0);
SIZED(snapshot_desc, realtime_ns, nr_events, .nr_events = 1);
SIZED(source_desc, nr_events, nr_events, .name = "test", .event_names = event_names, .nr_events = 1);
SIZED(source_ops, close, read, .read = no_sample);
SIZED(source_options, events, kind, .kind = PMUCNT_SOURCE_DEVICE);
SIZED(subscription_options, backlog, interval_ns, .interval_ns = TEST_SEC);
SIZED(value_options, bounds, size, 0);
/* clang-format on */

FIXTURE_SETUP(sized)
{
}

FIXTURE_TEARDOWN(sized)
{
}

/* The copy is of exactly @size bytes, so that a sanitizer sees any read past it. */
static int pass_as(const FIXTURE_VARIANT(sized) * variant, size_t size, char last_byte)
{
	char *const copy = calloc(1, size);
	int err;

	memcpy(copy, variant->valid, size < variant->size ? size : variant->size);
	memcpy(copy, &size, sizeof(size));
	if (last_byte)
		copy[size - 1] = last_byte;
	err = variant->pass(copy);
	free(copy);
	return err;
}

TEST_F(sized, as_at_the_release)
{
	EXPECT_EQ(0, pass_as(variant, variant->release_size, 0));
}

/* This is what today's structure will look like to the library once that has added a field. */
TEST_F(sized, shorter)
{
	EXPECT_EQ(0, pass_as(variant, variant->least_size, 0));
}

TEST_F(sized, longer_with_nothing_new_set)
{
	EXPECT_EQ(0, pass_as(variant, variant->size + 16, 0));
}

TEST_F(sized, longer_with_an_unknown_option)
{
	EXPECT_EQ(-E2BIG, pass_as(variant, variant->size + 16, 1));
}

TEST_F(sized, without_its_size)
{
	EXPECT_EQ(-EINVAL, variant->pass(variant->valid));
}

TEST_HARNESS_MAIN
