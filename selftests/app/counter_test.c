// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counters, values and groups.
 * guests: any
 */
#include <math.h>

#include <kselftest_harness.h>

#include "rows.h"

#define HAS_NUMBER (PMUCNT_APP_HAS_VALUE | PMUCNT_APP_HAS_REAL)

TEST(adds)
{
	struct pmucnt_counter *both[] = {
		new_counter("integer", NULL),
		new_counter("double", COUNTER(.type = PMUCNT_COUNTER_DOUBLE)),
	};

	pmucnt_counter_add(both[0], 1LL << 60);
	pmucnt_counter_add_call(both[0], 2);
	pmucnt_counter_add_many(both, NULL, 2);
	pmucnt_counter_add_many(both, (const int64_t[]){ 10, 20 }, 2);
	EXPECT_EQ(0, pmucnt_counter_add_double(both[1], 0.5));
	EXPECT_EQ(-EINVAL, pmucnt_counter_add_double(both[1], NAN));
	EXPECT_EQ(-EINVAL, pmucnt_counter_add_double(both[0], 0.5));
	EXPECT_EQ(-EINVAL, pmucnt_counter_set(both[0], 0));
	EXPECT_EQ((1LL << 60) + 13, row_now("integer", NULL).value);
	EXPECT_TRUE(row_now("double", NULL).real == 21.5);
}

TEST(gauges_and_constants)
{
	struct pmucnt_counter *gauge = new_counter("gauge", COUNTER(.kind = PMUCNT_COUNTER_GAUGE));
	struct pmucnt_counter *constant = new_counter("constant",
						      COUNTER(.kind = PMUCNT_COUNTER_CONSTANT,
							      .type = PMUCNT_COUNTER_DOUBLE));

	pmucnt_counter_add(gauge, 7);
	EXPECT_EQ(0, pmucnt_counter_set(gauge, 100));
	pmucnt_counter_add(gauge, -101);
	EXPECT_EQ(-1, row_now("gauge", NULL).value);

	EXPECT_EQ(PMUCNT_APP_PENDING, row_now("constant", NULL).state);
	EXPECT_FALSE(row_now("constant", NULL).flags & HAS_NUMBER);
	EXPECT_EQ(0, pmucnt_counter_set_double(constant, 0.25));
	EXPECT_EQ(-EEXIST, pmucnt_counter_set(constant, 1));
	pmucnt_counter_add(constant, 1);
	EXPECT_TRUE(row_now("constant", NULL).real == 0.25);
}

static int read_twice(void *value, void *data)
{
	const int64_t *source = data;

	/* Callbacks may count and register, but not read. */
	PMUCNT_COUNT("g", "callbacks", pmucnt_app_publish() == -EDEADLK);
	*(double *)value = 2.0 * (double)*source;
	return *source < 0;
}

TEST(variables_and_callbacks)
{
	int64_t source = 21;
	struct pmucnt_counter *variable = new_counter("variable", COUNTER(.variable = &source));
	struct pmucnt_counter *callback =
		new_counter("callback", COUNTER(.type = PMUCNT_COUNTER_DOUBLE,
						.callback = read_twice, .data = &source));

	pmucnt_counter_add(variable, 1);
	EXPECT_EQ(21, row_now("variable", NULL).value);
	EXPECT_TRUE(row_now("callback", NULL).real == 42);
	EXPECT_NE(0, row_now("callback", NULL).published_ns);
	source = -1;
	EXPECT_EQ(PMUCNT_APP_FAILED, row_now("callback", NULL).state);
	EXPECT_FALSE(row_now("callback", NULL).flags & HAS_NUMBER);
	EXPECT_EQ(0, pmucnt_counter_unregister(callback));
	EXPECT_EQ(5, row_now("callbacks", NULL).value);
}

TEST(variables_of_32_bits_and_in_other_units)
{
	static struct {
		_Alignas(8) uint32_t wraps;
		int32_t level;
		float seconds;
		uint64_t microseconds;
	} v = { UINT32_MAX - 1, -7, 0.25F, 3 };
	struct pmucnt_counter *refused;

	new_counter("wraps", COUNTER(.type = PMUCNT_COUNTER_UINT32, .variable = &v.wraps));
	new_counter("level", COUNTER(.type = PMUCNT_COUNTER_INT32, .kind = PMUCNT_COUNTER_GAUGE,
				     .variable = &v.level));
	new_counter("s", COUNTER(.type = PMUCNT_COUNTER_FLOAT, .unit = PMUCNT_UNIT_TIME,
				 .scale = 1e9, .variable = &v.seconds));
	new_counter("us",
		    COUNTER(.unit = PMUCNT_UNIT_TIME, .scale = 1000, .variable = &v.microseconds));
	EXPECT_EQ((int64_t)UINT32_MAX - 1, row_now("wraps", NULL).value);
	v.wraps += 5;
	EXPECT_EQ((int64_t)UINT32_MAX + 4, row_now("wraps", NULL).value);
	EXPECT_EQ(-7, row_now("level", NULL).value);
	EXPECT_TRUE(row_now("s", NULL).real == 250e6);
	EXPECT_EQ(3000, row_now("us", NULL).value);
	v.microseconds = INT64_MAX / 10;
	EXPECT_EQ(PMUCNT_APP_FAILED, row_now("us", NULL).state);

	EXPECT_EQ(-EEXIST, pmucnt_counter_register("g", "us",
						   COUNTER(.unit = PMUCNT_UNIT_TIME,
							   .variable = &v.microseconds),
						   &refused));
	EXPECT_EQ(-EINVAL, pmucnt_counter_register("g", "x", COUNTER(.scale = 1000), &refused));
	EXPECT_EQ(-EINVAL, pmucnt_counter_register("g", "x", COUNTER(.type = PMUCNT_COUNTER_INT32),
						   &refused));
	EXPECT_EQ(-EINVAL,
		  pmucnt_counter_register("g", "x", COUNTER(.variable = &v.level), &refused));
	EXPECT_EQ(-EINVAL,
		  pmucnt_counter_register("g", "x",
					  COUNTER(.scale = -1, .variable = &v.microseconds),
					  &refused));
}

TEST(generated_code_adds_at_an_offset)
{
	struct pmucnt_counter *integer = new_counter("integer", NULL);
	struct pmucnt_counter *real = new_counter("real", COUNTER(.type = PMUCNT_COUNTER_DOUBLE));
	const int offset = pmucnt_counter_offset(integer);
	char *base = pmucnt_counter_base();

	ASSERT_GT(offset, 0);
	for (int i = 0; i < 1000; i++) {
		char name[16];

		snprintf(name, sizeof(name), "%d", i);
		new_counter(name, NULL);
		++*(int64_t *)(base + offset);
	}
	*(double *)(base + pmucnt_counter_offset(real)) += 1.5;
	EXPECT_EQ(offset, pmucnt_counter_offset(integer));
	EXPECT_TRUE(base == pmucnt_counter_base());
	EXPECT_EQ(1000, row_now("integer", NULL).value);
	EXPECT_TRUE(row_now("real", NULL).real == 1.5);
	EXPECT_EQ(-EINVAL,
		  pmucnt_counter_offset(new_counter("c",
						    COUNTER(.kind = PMUCNT_COUNTER_CONSTANT))));
}

TEST(a_clash_changes_nothing)
{
	struct pmucnt_counter *first = new_counter("n", COUNTER(.unit = PMUCNT_UNIT_BYTES));
	struct pmucnt_counter *second;
	struct pmucnt_region *region;
	struct pmucnt_value *value;

	pmucnt_counter_add(first, 5);
	EXPECT_EQ(-EEXIST,
		  pmucnt_counter_register("g", "n", COUNTER(.unit = PMUCNT_UNIT_TIME), &second));
	EXPECT_EQ(-EEXIST, pmucnt_value_register("g", "n", NULL, &value));
	EXPECT_EQ(-EEXIST, pmucnt_region_register("g", "n", &region));
	pmucnt_counter_add(second, 100);
	EXPECT_EQ(0, pmucnt_value_record(value, 100));
	EXPECT_EQ(0, pmucnt_region_begin(region));
	EXPECT_EQ(0, pmucnt_region_end(region));
	EXPECT_EQ(-EINVAL, pmucnt_counter_unregister(second));
	EXPECT_EQ(5, row_now("n", NULL).value);
	EXPECT_EQ(PMUCNT_UNIT_BYTES, row_now("n", NULL).unit);

	new_counter("total", COUNTER(.flags = PMUCNT_COUNTER_TOTAL));
	EXPECT_EQ(-EEXIST,
		  pmucnt_counter_register("g", "other total",
					  COUNTER(.flags = PMUCNT_COUNTER_TOTAL), &second));
}

TEST(bad_names_and_options)
{
	struct {
		struct pmucnt_counter_options known;
		uint64_t future;
	} longer = { .known.size = sizeof(longer) };
	struct pmucnt_counter *counter;
	char name[PMUCNT_NAME_MAX + 2] = "";

	memset(name, 'n', PMUCNT_NAME_MAX + 1);
	EXPECT_EQ(-ENAMETOOLONG, pmucnt_counter_register("g", name, NULL, &counter));
	pmucnt_counter_add(counter, 1);
	pmucnt_counter_add(new_counter(name + 1, NULL), 2);
	EXPECT_EQ(2, row_now(name + 1, NULL).value);
	name[PMUCNT_GROUP_MAX + 1] = '\0';
	EXPECT_EQ(-ENAMETOOLONG, pmucnt_counter_register(name, "n", NULL, &counter));
	EXPECT_EQ(0, pmucnt_counter_register(name + 1, "n", NULL, &counter));
	EXPECT_EQ(-EINVAL, pmucnt_counter_register("g", "", NULL, &counter));
	EXPECT_EQ(-EINVAL, pmucnt_counter_register(NULL, "n", NULL, &counter));
	EXPECT_EQ(-EINVAL, pmucnt_counter_register("g", "n", COUNTER(.kind = 9), &counter));
	EXPECT_EQ(0, pmucnt_counter_register("g", "n", &longer.known, &counter));
	longer.future = 1;
	EXPECT_EQ(-E2BIG, pmucnt_counter_register("g", "n", &longer.known, &counter));
}

TEST(unregistering_frees_the_name_and_the_slot)
{
	struct pmucnt_counter *counter = new_counter("n", NULL), *last;
	int count = 0;
	char name[16];

	pmucnt_counter_add(counter, 5);
	EXPECT_TRUE(counter == new_counter("n", NULL));
	EXPECT_EQ(0, pmucnt_counter_unregister(counter));
	EXPECT_EQ(5, row_now("n", NULL).value);

	do
		snprintf(name, sizeof(name), "%d", ++count);
	while (!pmucnt_counter_register("g", name, NULL, &last));
	EXPECT_EQ(8192, count);
	EXPECT_EQ(-ENOSPC, pmucnt_counter_register("g", name, NULL, &last));

	EXPECT_EQ(0, pmucnt_counter_unregister(counter));
	EXPECT_EQ(-EINVAL, pmucnt_counter_unregister(counter));
	EXPECT_EQ(0U, row_now("n", NULL).flags);
	pmucnt_counter_add(new_counter(name, NULL), 1);
	EXPECT_EQ(1, row_now(name, NULL).value);
}

TEST(groups)
{
	struct pmucnt_counter *counter;

	EXPECT_EQ(0, pmucnt_group_enable("g", false));
	counter = new_counter("n", NULL);
	pmucnt_counter_add(counter, 1);
	pmucnt_counter_add(counter, 1);
	PMUCNT_RECORD("g", "value", 1);
	EXPECT_FALSE(pmucnt_group_enabled("g"));
	EXPECT_TRUE(pmucnt_group_enabled("other"));
	EXPECT_EQ(PMUCNT_APP_DISABLED, row_now("n", NULL).state);
	EXPECT_EQ(0U, row_now("n", NULL).flags);
	EXPECT_EQ(0U, row_now("value", NULL).flags);

	EXPECT_EQ(0, pmucnt_group_enable("g", true));
	pmucnt_counter_add(counter, 10);
	EXPECT_EQ(0, pmucnt_group_enable(NULL, false));
	pmucnt_counter_add(counter, 100);
	EXPECT_FALSE(pmucnt_group_enabled("other"));
	EXPECT_EQ(10, row_now("n", NULL).value);
	EXPECT_TRUE(row_now("n", NULL).flags & PMUCNT_APP_HAS_VALUE);
}

static int histogram(const double *bounds, unsigned int count, struct pmucnt_value **value)
{
	return pmucnt_value_register("g", "v",
				     OPTIONS(pmucnt_value_options, .bounds = bounds,
					     .nr_bounds = count),
				     value);
}

TEST(values)
{
	static const double samples[] = { 10, -3, 10.5, 1000, 0 };
	static const uint64_t buckets[] = { 2, 1, 2 };
	struct pmucnt_app_snapshot *snapshot;
	struct pmucnt_value *value;
	struct pmucnt_app_row row;

	EXPECT_EQ(-EINVAL, histogram((const double[]){ 1, 1 }, 2, &value));
	EXPECT_EQ(-EINVAL, histogram((const double[]){ NAN }, 1, &value));
	EXPECT_EQ(-E2BIG, histogram(samples, PMUCNT_BOUNDS_MAX + 1, &value));
	ASSERT_EQ(0, histogram((const double[]){ 0, 10 }, 2, &value));
	EXPECT_FALSE(row_now("v", NULL).flags & PMUCNT_APP_HAS_RANGE);
	for (size_t i = 0; i < ARRAY_SIZE(samples); i++)
		EXPECT_EQ(0, pmucnt_value_record(value, samples[i]));
	EXPECT_EQ(-EINVAL, pmucnt_value_record(value, INFINITY));
	EXPECT_EQ(-EEXIST, histogram((const double[]){ 0, 11 }, 2, &value));

	snapshot = take_snapshot(NULL);
	row = row_in(snapshot, "v", NULL);
	EXPECT_EQ(5U, row.count);
	EXPECT_TRUE(row.real == 1017.5 && row.min == -3 && row.max == 1000);
	for (size_t i = 0; i < ARRAY_SIZE(buckets); i++)
		EXPECT_EQ(buckets[i], pmucnt_app_snapshot_row(snapshot, 1 + i)->count);
	EXPECT_TRUE(isinf(pmucnt_app_snapshot_row(snapshot, 3)->bound));
	EXPECT_TRUE(!pmucnt_app_snapshot_row(snapshot, 4));
	pmucnt_app_snapshot_free(snapshot);
}

TEST_HARNESS_MAIN
