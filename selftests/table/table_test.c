// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table writer.
 * guests: any
 */
#include <errno.h>
#include <math.h>

#include <kselftest_harness.h>
#include <pmucnt.h>

#include "helpers.h"
#include "table/cell.h"

static char output[1 << 17];
static FILE *stream;

static struct pmucnt_table *open_table(enum pmucnt_format format)
{
	struct pmucnt_table *table = NULL;

	memset(output, 0, sizeof(output));
	stream = fmemopen(output, sizeof(output), "w");
	pmucnt_table_new(stream, format, &table);
	pmucnt_table_add_column(table, "name", "NAME", 0, PMUCNT_COLUMN_LEFT);
	pmucnt_table_add_column(table, "n", NULL, 3, PMUCNT_COLUMN_GROUPED);
	return table;
}

static const char *close_table(struct pmucnt_table *table)
{
	pmucnt_table_flush(table);
	pmucnt_table_free(table);
	fclose(stream);
	return output;
}

static void add_row(struct pmucnt_table *table, const char *name, int64_t n)
{
	pmucnt_table_text(table, name);
	pmucnt_table_s64(table, n);
	pmucnt_table_end_row(table);
}

static const char *sample(enum pmucnt_format format)
{
	struct pmucnt_table *table = open_table(format);

	add_row(table, "日本é", -1234567);
	pmucnt_table_missing(table);
	pmucnt_table_double(table, NAN, 2);
	pmucnt_table_end_row(table);
	pmucnt_table_text(table, "short");
	pmucnt_table_end_row(table);
	return close_table(table);
}

TEST(each_format)
{
	EXPECT_STREQ("NAME            n\n日本é  -1,234,567\n-               -\nshort           -\n",
		     sample(PMUCNT_FORMAT_TABLE));
	EXPECT_STREQ("name,n\n日本é,-1234567\n,\nshort,\n", sample(PMUCNT_FORMAT_CSV));
	EXPECT_STREQ(
		"{\"name\":\"日本é\",\"n\":-1234567}\n{\"name\":null,\"n\":null}\n{\"name\":\"short\",\"n\":null}\n",
		sample(PMUCNT_FORMAT_JSON));
	EXPECT_EQ(PMUCNT_FORMAT_JSON, pmucnt_format_parse("Json"));
	EXPECT_EQ(-EINVAL, pmucnt_format_parse("jsonl"));
}

static const char *intervals(enum pmucnt_format format)
{
	struct pmucnt_table *table = open_table(format);

	for (int n = 10; n <= 1000; n *= 10) {
		add_row(table, "a", n);
		pmucnt_table_flush(table);
	}
	return close_table(table);
}

TEST(headings_come_once_unless_a_column_grows)
{
	EXPECT_STREQ("NAME    n\na      10\na     100\nNAME      n\na     1,000\n",
		     intervals(PMUCNT_FORMAT_TABLE));
	EXPECT_STREQ("name,n\na,10\na,100\na,1000\n", intervals(PMUCNT_FORMAT_CSV));
	EXPECT_STREQ("name,n\n", close_table(open_table(PMUCNT_FORMAT_CSV)));
}

TEST(text_stays_text)
{
	static const char *const cases[][4] = {
		{ "a,\"b\"", "a,\"b\"", "\"a,\"\"b\"\"\"", "\"a,\\\"b\\\"\"" },
		{ "=1+1", "=1+1", "'=1+1", "\"=1+1\"" },
		{ " @x", " @x", "' @x", "\" @x\"" },
		{ "\033[2J\n", "\\x1b[2J\\x0a", "\"\\x1b[2J\n\"", "\"\\u001b[2J\\u000a\"" },
		{ "\xc2\x9b", "\\u009b", "\\u009b", "\"\\u009b\"" },
		{ "\xe2\x80\xa8", "\\u2028", "\\u2028", "\"\\u2028\"" },
		{ "\xc0\x80", "\\xc0\\x80", "\\xc0\\x80", "\"\\ufffd\\ufffd\"" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80", "\\xed\\xa0\\x80",
		  "\"\\ufffd\\ufffd\\ufffd\"" },
		{ "\xe6\x97", "\\xe6\\x97", "\\xe6\\x97", "\"\\ufffd\\ufffd\"" },
		{ "\\😀", "\\😀", "\\😀", "\"\\\\😀\"" },
	};
	char buf[64];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		for (int format = 0; format <= PMUCNT_FORMAT_JSON; format++) {
			EXPECT_EQ(strlen(cases[i][1 + format]),
				  pmucnt_text_escape(buf, sizeof(buf), format, cases[i][0]));
			EXPECT_STREQ(cases[i][1 + format], buf);
		}
	}
	EXPECT_EQ(6U, pmucnt_text_escape(buf, 5, PMUCNT_FORMAT_TABLE, "ab日c"));
	EXPECT_STREQ("ab", buf);
}

TEST(numbers_match_printf)
{
	char ours[CELL_NUMBER_MAX], theirs[CELL_NUMBER_MAX];
	uint64_t seed = test_seed();

	for (int i = 0; i < 5000; i++) {
		const uint64_t bits = test_random(&seed) >> test_random(&seed) % 64;
		const double value = (double)bits / (i % 2 ? 1000 : 64);
		const int decimals = i % 7;

		ours[pmucnt__format_u64(ours, bits)] = '\0';
		snprintf(theirs, sizeof(theirs), "%llu", (unsigned long long)bits);
		ASSERT_STREQ(theirs, ours);
		ours[pmucnt__format_double(ours, value, decimals)] = '\0';
		snprintf(theirs, sizeof(theirs), "%.*f", decimals, value);
		ASSERT_STREQ(theirs, ours);
		ours[pmucnt__format_double(ours, -value, PMUCNT_DECIMALS_EXACT)] = '\0';
		ASSERT_TRUE(strtod(ours, NULL) == -value);
	}
	ours[pmucnt__format_double(ours, -0.001, 2)] = '\0';
	EXPECT_STREQ("0.00", ours);
	ours[pmucnt__group_digits(ours, pmucnt__format_s64(ours, INT64_MIN))] = '\0';
	EXPECT_STREQ("-9,223,372,036,854,775,808", ours);
	EXPECT_EQ(430U, pmucnt__group_digits(ours, pmucnt__format_double(ours, -1.7e308, 99)));
}

TEST(misuse_is_remembered)
{
	struct pmucnt_table *table = open_table(PMUCNT_FORMAT_CSV);

	pmucnt_table_u64(table, 1);
	EXPECT_EQ(-EBUSY, pmucnt_table_flush(table));
	pmucnt_table_u64(table, 2);
	pmucnt_table_u64(table, 3);
	EXPECT_EQ(-ERANGE, pmucnt_table_end_row(table));
	EXPECT_EQ(-ERANGE, pmucnt_table_flush(table));
	EXPECT_EQ(-EBUSY, pmucnt_table_add_column(table, "late", NULL, 0, 0));
	EXPECT_STREQ("", close_table(table));
}

TEST(long_output_is_whole_and_write_errors_return)
{
	struct pmucnt_table *table = open_table(PMUCNT_FORMAT_CSV);
	FILE *full = fopen("/dev/full", "w");

	for (int i = 0; i < 10000; i++)
		add_row(table, "abcd", 1234);
	EXPECT_EQ(7U + 10000 * 10, strlen(close_table(table)));

	ASSERT_EQ(0, pmucnt_table_new(full, PMUCNT_FORMAT_JSON, &table));
	pmucnt_table_add_column(table, "n", NULL, 0, 0);
	pmucnt_table_end_row(table);
	EXPECT_EQ(-ENOSPC, pmucnt_table_flush(table));
	pmucnt_table_free(table);
	fclose(full);
}

TEST_HARNESS_MAIN
