// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * CRC-32 as in gzip and PNG, which every language has at hand for checking a file.
 */
#include <pthread.h>

#include "rec_frame.h"

#define CRC_POLYNOMIAL 0xedb88320U

static uint32_t crc_table[256];

static void crc_fill_table(void)
{
	for (uint32_t byte = 0; byte < 256; byte++) {
		uint32_t crc = byte;

		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? CRC_POLYNOMIAL : 0);
		crc_table[byte] = crc;
	}
}

uint32_t pmucnt_rec_crc(const void *data, size_t size)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const uint8_t *bytes = data;
	uint32_t crc = UINT32_MAX;

	pthread_once(&once, crc_fill_table);
	for (size_t i = 0; i < size; i++)
		crc = crc >> 8 ^ crc_table[(crc ^ bytes[i]) & 0xff];
	return ~crc;
}
