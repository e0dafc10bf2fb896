// SPDX-License-Identifier: GPL-2.0-only
/*
 * The container gives every intact block, whatever has happened to the others.
 *
 * guests: any
 */
#include <endian.h>
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/mman.h>

#include <pmucnt-extra.h>

#include "extra/block/frame.h"
#include "helpers.h"

#define NR_BLOCKS 4
#define ALL ((1U << NR_BLOCKS) - 1)
#define FIRST_TAG PMUCNT_TAG(PMUCNT_FILE_PROFILE, 0)
#define HEADER 20

/* Noise, which is stored plain; zeros, which are compressed; nothing; and noise again. */
static const size_t sizes[NR_BLOCKS] = { 90, 5000, 0, 30 };
static uint8_t contents[NR_BLOCKS][5000];

struct outcome {
	int err;
	struct pmucnt_file_version version;
	/* A bit for each block that was read, and the number that were not as written. */
	unsigned int intact;
	unsigned int wrong;
	unsigned int nr_damaged;
	struct pmucnt_block damage;
};

static void note_block(struct outcome *outcome, const struct pmucnt_block *block)
{
	const unsigned int i = block->tag - FIRST_TAG;

	if (block->damage) {
		if (!outcome->nr_damaged++)
			outcome->damage = *block;
	} else if (i < NR_BLOCKS && block->size == sizes[i] &&
		   !memcmp(block->data, contents[i], sizes[i])) {
		outcome->intact |= 1U << i;
	} else {
		outcome->wrong++;
	}
}

static struct outcome read_bytes(const void *bytes, size_t size)
{
	const int fd = memfd_create("blocks", 0);
	struct pmucnt_block_reader *reader = NULL;
	const struct pmucnt_block *block;
	struct outcome outcome = {};

	if (pwrite(fd, bytes, size, 0) != (ssize_t)size)
		abort();
	outcome.err = pmucnt_block_reader_open(fd, &outcome.version, &reader);
	while (reader && (outcome.err = pmucnt_block_reader_next(reader, &block)) > 0)
		note_block(&outcome, block);
	pmucnt_block_reader_close(reader);
	close(fd);
	return outcome;
}

static void forge_header(uint8_t *at, enum rec_encoding encoding, uint32_t size, uint32_t crc)
{
	struct rec_block_header header = {
		.major = PMUCNT_FILE_MAJOR,
		.encoding = encoding,
		.size = htole32(size),
		.payload_crc = htole32(crc),
	};

	memcpy(header.magic, REC_BLOCK_MAGIC, sizeof(header.magic));
	header.crc = htole32(rec_header_crc(&header));
	memcpy(at, &header, sizeof(header));
}

FIXTURE(file)
{
	uint8_t bytes[1024];
	size_t size;
	/* Where each block starts, then where the file ends. */
	size_t starts[NR_BLOCKS + 1];
};

FIXTURE_SETUP(file)
{
	const int fd = memfd_create("blocks", 0);
	struct pmucnt_block_writer *writer;
	uint64_t seed = 1;

	for (size_t i = 0; i < sizes[0]; i++)
		contents[0][i] = contents[3][i] = test_random(&seed);
	ASSERT_EQ(0, pmucnt_block_writer_open(fd, PMUCNT_FILE_PROFILE, &writer));
	for (unsigned int i = 0; i < NR_BLOCKS; i++) {
		self->starts[i] = pmucnt_block_writer_size(writer);
		ASSERT_EQ(0, pmucnt_block_writer_put(writer, FIRST_TAG + i, contents[i], sizes[i]));
	}
	EXPECT_EQ(-E2BIG, pmucnt_block_writer_put(writer, FIRST_TAG, "", PMUCNT_BLOCK_MAX + 1));
	EXPECT_EQ(-EINVAL, pmucnt_block_writer_put(writer, 0x10000, "", 0));
	self->size = pmucnt_block_writer_size(writer);
	self->starts[NR_BLOCKS] = self->size;
	ASSERT_EQ((ssize_t)self->size, pread(fd, self->bytes, sizeof(self->bytes), 0));
	pmucnt_block_writer_close(writer);
	close(fd);
}

FIXTURE_TEARDOWN(file)
{
}

/* The block that holds a byte, or -1 for the file's header. */
static int block_at(const size_t *starts, size_t offset)
{
	int i = -1;

	while (offset >= starts[i + 1])
		i++;
	return i;
}

TEST(the_checksum_is_that_of_gzip)
{
	const char header[9 + sizeof(uint32_t)] = "123456789";

	EXPECT_EQ(0xcbf43926, rec_header_crc(&header));
}

TEST_F(file, reads_back)
{
	const struct outcome outcome = read_bytes(self->bytes, self->size);

	EXPECT_EQ(0, memcmp(self->bytes, "\x89PMU\r\n\x1a\n\1\0\2\0\2\0\0\0", 16));
	EXPECT_EQ(0, outcome.err);
	EXPECT_EQ(PMUCNT_FILE_PROFILE, outcome.version.kind);
	EXPECT_EQ(ALL, outcome.intact);
	EXPECT_EQ(0, outcome.wrong + outcome.nr_damaged);
	EXPECT_LT(self->starts[2] - self->starts[1], 100);
}

TEST_F(file, cut_at_every_byte)
{
	for (size_t size = 0; size < self->size; size++) {
		const struct outcome outcome = read_bytes(self->bytes, size);
		const int cut = block_at(self->starts, size);

		ASSERT_EQ(cut < 0 ? -ENODATA : 0, outcome.err);
		if (cut < 0)
			continue;
		ASSERT_EQ((1U << cut) - 1, outcome.intact);
		ASSERT_EQ(size != self->starts[cut], outcome.nr_damaged);
		if (!outcome.nr_damaged)
			continue;
		ASSERT_EQ(self->starts[cut], outcome.damage.offset);
		ASSERT_STREQ("a block is cut short", outcome.damage.damage);
	}
}

TEST_F(file, every_byte_changed)
{
	for (size_t at = 0; at < self->size; at++) {
		const int hit = block_at(self->starts, at);
		struct outcome outcome;

		self->bytes[at] ^= 0x10;
		outcome = read_bytes(self->bytes, self->size);
		self->bytes[at] ^= 0x10;
		if (at / 2 == offsetof(struct rec_file_header, major) / 2) {
			ASSERT_EQ(-EPROTONOSUPPORT, outcome.err);
			continue;
		}
		ASSERT_EQ(0, outcome.err);
		ASSERT_EQ(PMUCNT_FILE_PROFILE, outcome.version.kind);
		ASSERT_EQ(hit < 0 ? ALL : ALL & ~(1U << hit), outcome.intact);
		ASSERT_EQ(0, outcome.wrong);
		ASSERT_EQ(1, outcome.nr_damaged);
		ASSERT_EQ(hit < 0 ? 0 : self->starts[hit], outcome.damage.offset);
		ASSERT_EQ(self->starts[hit + 1], outcome.damage.offset + outcome.damage.length);
	}
}

TEST_F(file, every_byte_removed)
{
	for (size_t at = HEADER; at < self->size; at++) {
		uint8_t bytes[sizeof(self->bytes)];
		struct outcome outcome;

		memcpy(bytes, self->bytes, at);
		memcpy(bytes + at, self->bytes + at + 1, self->size - at - 1);
		outcome = read_bytes(bytes, self->size - 1);
		ASSERT_EQ(ALL & ~(1U << block_at(self->starts, at)), outcome.intact);
		ASSERT_EQ(1, outcome.nr_damaged);
	}
}

TEST_F(file, joined_to_another)
{
	struct outcome outcome;

	memcpy(self->bytes + self->starts[1], self->bytes, HEADER);
	memmove(self->bytes + self->starts[1] + HEADER, self->bytes + self->starts[2],
		self->size - self->starts[2]);
	outcome = read_bytes(self->bytes, self->starts[1] + HEADER + self->size - self->starts[2]);
	EXPECT_EQ(ALL & ~2U, outcome.intact);
	EXPECT_EQ(0, outcome.nr_damaged);
}

TEST_F(file, a_newer_minor_version_is_read_and_a_newer_major_is_not)
{
	struct rec_file_header header;
	struct outcome outcome;

	memcpy(&header, self->bytes, sizeof(header));
	header.minor = htole16(7);
	header.crc = htole32(rec_header_crc(&header));
	memcpy(self->bytes, &header, sizeof(header));
	outcome = read_bytes(self->bytes, self->size);
	EXPECT_EQ(ALL, outcome.intact);
	EXPECT_EQ(0, outcome.nr_damaged);

	self->bytes[offsetof(struct rec_file_header, major)] = 2;
	outcome = read_bytes(self->bytes, self->size);
	EXPECT_EQ(-EPROTONOSUPPORT, outcome.err);
	EXPECT_EQ(2, outcome.version.major);
	EXPECT_EQ(7, outcome.version.minor);
}

TEST_F(file, a_huge_block_is_refused)
{
	/* A zstd frame that says that it holds a terabyte. */
	static const uint8_t frame[] = { 0x28, 0xb5, 0x2f, 0xfd, 0xe0, 0, 0, 0, 0, 0, 1, 0, 0 };
	struct outcome outcome;

	forge_header(self->bytes + HEADER, REC_ENCODING_PLAIN, UINT32_MAX, 0);
	outcome = read_bytes(self->bytes, self->size);
	EXPECT_EQ(ALL & ~1U, outcome.intact);
	EXPECT_STREQ("a block claims more than 16 MiB", outcome.damage.damage);

	memcpy(self->bytes + HEADER + HEADER, frame, sizeof(frame));
	forge_header(self->bytes + HEADER, REC_ENCODING_ZSTD, sizeof(frame),
		     crc32(0, frame, sizeof(frame)));
	outcome = read_bytes(self->bytes, self->size);
	EXPECT_EQ(ALL & ~1U, outcome.intact);
	EXPECT_STREQ("a block claims more than 16 MiB", outcome.damage.damage);
}

/* Checking each of these 50,000 blocks in full would mean reading 12 GB. */
TEST_F(file, nested_headers_take_linear_work)
{
	const size_t size = (size_t)HEADER * 50000;
	uint8_t *bytes = malloc(size);

	ASSERT_NE(NULL, bytes);
	memcpy(bytes, self->bytes, HEADER);
	for (size_t at = HEADER; at < size; at += HEADER)
		forge_header(bytes + at, REC_ENCODING_PLAIN, (size - at - HEADER) / 2, 1);
	EXPECT_LT(read_bytes(bytes, size).nr_damaged, 200);
	free(bytes);
}

TEST(a_foreign_file_is_refused_without_reading_it_all)
{
	const int fd = open("/dev/zero", O_RDONLY);
	struct pmucnt_block_reader *reader;
	struct pmucnt_file_version version;

	EXPECT_EQ(-EMEDIUMTYPE, pmucnt_block_reader_open(fd, &version, &reader));
	EXPECT_EQ(-EMEDIUMTYPE, read_bytes("text\n", 5).err);
	close(fd);
}

TEST_HARNESS_MAIN
