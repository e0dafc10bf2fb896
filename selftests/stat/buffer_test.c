// SPDX-License-Identifier: GPL-2.0-only
/* guests: any */
/* stat and the exporter format numbers by hand, and must agree with the printf() that perf uses. */
#include <inttypes.h>
#include <kselftest_harness.h>

#include "buffer.h"
#include "helpers.h"

TEST(fixed_point_is_printfs)
{
	static const int decimals[] = { 0, 2, 3, 6 };
	struct cli_buffer buffer = { 0 };
	uint64_t state = test_seed();

	for (int i = 0; i < 20000; i++) {
		const uint64_t bits = test_random(&state) >> test_random(&state) % 64;
		/* Thousandths and sixteenths give ties, inexact and exact. */
		const double divisors[] = { 1000, 16, 1e6,
					    (double)(test_random(&state) % 99999 + 1) };
		const double value = (double)bits / divisors[i / 4 % 4];
		char expected[64];

		buffer.len = 0;
		cli_put_fixed(&buffer, value, decimals[i % 4]);
		snprintf(expected, sizeof(expected), "%.*f", decimals[i % 4], value);
		ASSERT_STREQ(expected, cli_buffer_text(&buffer));
	}
	free(buffer.data);
}

static const char *by_hand(struct cli_buffer *buffer, uint64_t value)
{
	buffer->len = 0;
	cli_put_number(buffer, value);
	cli_put_seconds(buffer, value, 6);
	return cli_buffer_text(buffer);
}

TEST(integers_are_printfs_on_both_sides_of_every_length)
{
	struct cli_buffer buffer = { 0 };
	uint64_t ten = 1;

	for (int i = 0; i < 64; i++, ten *= 10) {
		const uint64_t two = UINT64_C(1) << i;
		const uint64_t values[] = { ten - 1, ten, ten + 1, two - 1, two, 2 * two - 1 };

		for (size_t j = 0; j < ARRAY_SIZE(values); j++) {
			char expected[64];

			snprintf(expected, sizeof(expected), "%" PRIu64 "%6" PRIu64 ".%09" PRIu64,
				 values[j], values[j] / NS_PER_S, values[j] % NS_PER_S);
			EXPECT_STREQ(expected, by_hand(&buffer, values[j]));
		}
	}
	free(buffer.data);
}

TEST(long_text)
{
	struct cli_buffer buffer = { 0 };

	EXPECT_STREQ("", cli_buffer_text(&buffer));
	cli_put(&buffer, "a");
	cli_put_format(&buffer, "%5000s", "end");
	ASSERT_EQ(5001U, buffer.len);
	EXPECT_STREQ("end", cli_buffer_text(&buffer) + 4998);
	free(buffer.data);
}

TEST_HARNESS_MAIN
