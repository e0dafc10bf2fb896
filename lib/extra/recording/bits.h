/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A stream of bits, least significant first, and the code in which it holds signed differences.
 *
 * Jitter makes the low bits of a difference noise that no compressor can shrink, while its length
 * varies little. So a difference is stored as the change in its length, then its bits as they are.
 */
#ifndef PMUCNT_LIB_EXTRA_RECORDING_BITS_H
#define PMUCNT_LIB_EXTRA_RECORDING_BITS_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "util/macros.h"

/* The most bytes that a difference takes, and those that a writer may touch past its end. */
#define REC_DIFFERENCE_MAX 10
#define REC_BITS_SLACK 8

/* The most zeros that start the code for a change of length. */
#define REC_MAX_ZEROS 7

/**
 * struct rec_bits - a stream being written or read
 * @out: writing: the buffer, in which the caller keeps room; NULL when reading
 * @in: reading: the bytes
 * @size: reading: how many
 * @position: bits so far. Reading past the end gives zeros.
 * @invalid: reading: a code made no sense
 */
struct rec_bits {
	uint8_t *out;
	const uint8_t *in;
	size_t size;
	size_t position;
	bool invalid;
};

static inline uint64_t rec_low_bits(uint64_t value, unsigned int count)
{
	return value & ((UINT64_C(1) << count) - 1);
}

static inline uint64_t rec_zigzag(uint64_t value)
{
	return value << 1 ^ -(value >> 63);
}

static inline uint64_t rec_unzigzag(uint64_t value)
{
	return value >> 1 ^ -(value & 1);
}

/* Append the low @count bits of @value, at most 56. */
static inline void rec_put_bits(struct rec_bits *bits, uint64_t value, unsigned int count)
{
	uint8_t *byte = bits->out + bits->position / 8;
	const unsigned int used = bits->position % 8;
	const uint64_t old = used ? *byte : 0;
	const uint64_t word = htole64(old | rec_low_bits(value, count) << used);

	memcpy(byte, &word, sizeof(word));
	bits->position += count;
}

/* At least the next 56 bits. */
static inline uint64_t rec_peek_bits(const struct rec_bits *bits)
{
	const size_t byte = bits->position / 8;
	uint64_t word = 0;

	if (byte + sizeof(word) <= bits->size)
		memcpy(&word, bits->in + byte, sizeof(word));
	else if (byte < bits->size)
		memcpy(&word, bits->in + byte, bits->size - byte);
	return le64toh(word) >> bits->position % 8;
}

static inline uint64_t rec_get_bits(struct rec_bits *bits, unsigned int count)
{
	const uint64_t value = rec_low_bits(rec_peek_bits(bits), count);

	bits->position += count;
	return value;
}

static inline bool rec_bits_failed(const struct rec_bits *bits)
{
	return bits->invalid || bits->position > 8 * bits->size;
}

/* @width is the length of the last difference of the same kind, and becomes this one's. */
static inline void rec_put_difference(struct rec_bits *bits, uint8_t *width, uint64_t difference)
{
	const uint64_t value = rec_zigzag(difference);
	const unsigned int length = value ? 64 - __builtin_clzll(value) : 0;
	const uint64_t change = rec_zigzag((uint64_t)length - *width) + 1;
	const unsigned int zeros = 63 - __builtin_clzll(change), code_bits = 2 * zeros + 1;
	const uint64_t code = rec_low_bits((change << 1 | 1) << zeros, code_bits);
	const unsigned int rest = length ? length - 1 : 0;

	*width = length;
	rec_put_bits(bits, code | value << code_bits, code_bits + MIN(rest, 32U));
	if (rest > 32)
		rec_put_bits(bits, value >> 32, rest - 32);
}

static inline uint64_t rec_get_difference(struct rec_bits *bits, uint8_t *width)
{
	const unsigned int zeros = __builtin_ctzll(rec_peek_bits(bits) | 2U << REC_MAX_ZEROS);
	const uint64_t change = 1U << zeros | rec_get_bits(bits, 2 * zeros + 1) >> (zeros + 1);
	const uint64_t length = *width + rec_unzigzag(change - 1);
	uint64_t value;

	if (length > 64) {
		bits->invalid = true;
		return 0;
	}
	*width = length;
	if (!length)
		return 0;
	value = rec_get_bits(bits, length > 33 ? 32 : length - 1);
	if (length > 33)
		value |= rec_get_bits(bits, length - 33) << 32;
	return rec_unzigzag(value | UINT64_C(1) << (length - 1));
}

/* Write *@number as its difference from @predicted, or read it so, as the stream is set up. */
static ALWAYS_INLINE void rec_code(struct rec_bits *bits, uint8_t *width, uint64_t *number,
				   uint64_t predicted)
{
	if (!bits->out)
		*number = predicted + rec_get_difference(bits, width);
	else if (*number != predicted || *width)
		rec_put_difference(bits, width, *number - predicted);
	else
		rec_put_bits(bits, 1, 1); /* the same, for half of all numbers */
}

#endif /* PMUCNT_LIB_EXTRA_RECORDING_BITS_H */
