/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The container that holds recordings and profiles: a header, then tagged, checksummed and
 * compressed blocks. Documentation/file-format.md gives the bytes.
 *
 * Use each reader or writer from one thread at a time. Failures are negative errno values.
 */
#ifndef PMUCNT_BLOCK_H
#define PMUCNT_BLOCK_H

#include <stddef.h>
#include <stdint.h>

#include <pmucnt/api.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pmucnt_block_reader;
struct pmucnt_block_writer;

/* The version that is written. Files of the same major version are read, whatever their minor. */
#define PMUCNT_FILE_MAJOR 1
#define PMUCNT_FILE_MINOR 2

/* The most bytes in a block, compressed or not. */
#define PMUCNT_BLOCK_MAX (16U << 20)

/**
 * enum pmucnt_file_kind - what a file holds
 * @PMUCNT_FILE_COUNTS: snapshots, from pmucnt record
 * @PMUCNT_FILE_PROFILE: samples of code, from pmucnt profile
 */
enum pmucnt_file_kind {
	PMUCNT_FILE_COUNTS = 1,
	PMUCNT_FILE_PROFILE,
};

/* Each kind owns 256 tags. Those from PMUCNT_TAG_PRIVATE up are left to other programs. */
#define PMUCNT_TAG(kind, n) ((kind) << 8 | (n))
#define PMUCNT_TAG_PRIVATE 0x8000

/**
 * pmucnt_block_writer_open() - start a file by writing its header
 * @fd: a blocking descriptor, which stays the caller's; it may be a pipe
 * @kind: what the file will hold
 * @writer: receives the writer, which the caller frees with pmucnt_block_writer_close()
 *
 * Return: 0, -EINVAL, -ENOMEM or an error of write().
 */
PMUCNT_API int pmucnt_block_writer_open(int fd, enum pmucnt_file_kind kind,
					struct pmucnt_block_writer **writer);

/**
 * pmucnt_block_writer_put() - compress a block and write it at once
 * @writer: the writer
 * @tag: what the block is, below 65,536
 * @data: its contents, which should be of fixed byte order and make sense without other blocks
 * @size: at most PMUCNT_BLOCK_MAX
 *
 * Return: 0, -EINVAL, -E2BIG, -ENOMEM or an error of write(). After the last, part of the block
 * may be in the file; readers step over it.
 */
PMUCNT_API int pmucnt_block_writer_put(struct pmucnt_block_writer *writer, unsigned int tag,
				       const void *data, size_t size);

/**
 * pmucnt_block_writer_size() - count what has been written
 * @writer: the writer
 *
 * Return: the file's length in bytes.
 */
PMUCNT_API uint64_t pmucnt_block_writer_size(const struct pmucnt_block_writer *writer);

/**
 * pmucnt_block_writer_close() - free a writer; a file needs no ending
 * @writer: the writer, or NULL
 */
PMUCNT_API void pmucnt_block_writer_close(struct pmucnt_block_writer *writer);

/**
 * struct pmucnt_file_version - what a file's header says
 * @major: a reader must know this version
 * @minor: grows with additions that a reader may ignore
 * @kind: an &enum pmucnt_file_kind, or a later one; 0 if @major is unknown
 */
struct pmucnt_file_version {
	unsigned int major;
	unsigned int minor;
	unsigned int kind;
};

/**
 * struct pmucnt_block - a block, or a stretch of damage; the library may lengthen this structure
 * @offset: where it starts in the file
 * @length: how many bytes of the file it takes
 * @damage: NULL for an intact block; otherwise a phrase such as "a block is cut short", and the
 *	members below are zero
 * @data: the contents, decompressed; not aligned
 * @size: bytes at @data
 * @tag: what the block is; skip those that you do not know
 */
struct pmucnt_block {
	uint64_t offset;
	uint64_t length;
	const char *damage;
	const void *data;
	size_t size;
	unsigned int tag;
};

/**
 * pmucnt_block_reader_open() - start reading a file
 * @fd: a blocking descriptor at the start of the file, which stays the caller's; it may be a pipe
 * @version: receives the header, on success and with -EPROTONOSUPPORT. If the header is damaged,
 *	this is inferred from the first block, and the damage is the first thing to be read.
 * @reader: receives the reader, which the caller frees with pmucnt_block_reader_close()
 *
 * Return: 0; -EPROTONOSUPPORT for another major version; -ENODATA if the file ends within its
 * header; -EMEDIUMTYPE if it is no file of ours; -ENOMEM; or an error of read().
 */
PMUCNT_API int pmucnt_block_reader_open(int fd, struct pmucnt_file_version *version,
					struct pmucnt_block_reader **reader);

/**
 * pmucnt_block_reader_next() - read the next block, or step over damage
 * @reader: the reader
 * @block: receives the block or the damage, which lasts until the next call
 *
 * Memory use depends on the largest block, not on the length of the file.
 *
 * Return: 1; 0 at the end of the file; -ENOMEM; or an error of read().
 */
PMUCNT_API int pmucnt_block_reader_next(struct pmucnt_block_reader *reader,
					const struct pmucnt_block **block);

/**
 * pmucnt_block_reader_close() - free a reader
 * @reader: the reader, or NULL
 */
PMUCNT_API void pmucnt_block_reader_close(struct pmucnt_block_reader *reader);

#ifdef __cplusplus
}
#endif

#endif /* PMUCNT_BLOCK_H */
