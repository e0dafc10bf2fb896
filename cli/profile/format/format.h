/* SPDX-License-Identifier: GPL-2.0-only */
/* What the writer and the reader of profiles share. See Documentation/profile-format.md. */
#ifndef PROFILE_FORMAT_H
#define PROFILE_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <pmucnt/block.h>

#define PROFILE_DEFAULT_FILE "pmucnt.prof"

#define PROFILE_TAG_SAMPLES PMUCNT_TAG(PMUCNT_FILE_PROFILE, 0)
#define PROFILE_TAG_SYMBOLS PMUCNT_TAG(PMUCNT_FILE_PROFILE, 1)
#define PROFILE_TAG_NAMES PMUCNT_TAG(PMUCNT_FILE_PROFILE, 2)

#define PROFILE_RECORDS_MAX (1 << 18)
#define PROFILE_STRING_MAX 4096
#define PROFILE_BUILD_ID_MAX 64
#define PROFILE_DEPTH_MAX 1024
#define PROFILE_INLINES_MAX 64
/* The most of a stack that the kernel copies for a sample. */
#define PROFILE_COPY_MAX 65528

/* Each stack carries this many hints: values that may be the innermost function's return address. */
#define PROFILE_HINTS 2

enum profile_record {
	PROFILE_RECORD_EVENT = 1,
	PROFILE_RECORD_OBJECT = 2,
	PROFILE_RECORD_FRAME = 3,
	PROFILE_RECORD_STACK = 4,
	PROFILE_RECORD_TASK = 5,
	PROFILE_RECORD_SAMPLE = 6,
	PROFILE_RECORD_LOSS = 7,
	PROFILE_RECORD_SYMBOL = 8,
	PROFILE_RECORD_NAME = 9,
};

enum profile_event_flags {
	PROFILE_EVENT_CLOCK = 1 << 0,
};

enum profile_object_kind {
	PROFILE_OBJECT_OTHER = 0,
	PROFILE_OBJECT_FILE = 1,
	PROFILE_OBJECT_KERNEL = 2,
	PROFILE_OBJECT_JIT = 3,
	PROFILE_OBJECT_UNMAPPED = 4,
};

/* How the callers in user mode were found. */
enum profile_walk {
	PROFILE_WALK_POINTERS = 0,
	PROFILE_WALK_TABLES = 1,
	PROFILE_WALK_NONE = 2,
};

/* Why a stack goes no further. */
enum profile_end {
	PROFILE_END_UNKNOWN = 0,
	PROFILE_END_WHOLE = 1,
	PROFILE_END_DEPTH = 2,
	PROFILE_END_COPY = 3, /* the rest lay beyond what the kernel had copied */
	PROFILE_END_LOST = 4, /* nothing told where the next caller was */
	PROFILE_ENDS
};

enum profile_frame_flags {
	PROFILE_FRAME_ROOT = 1 << 0, /* the C library's call of main() or of a thread's function */
};

enum profile_name_flags {
	PROFILE_NAME_RETURN_IN_REGISTER = 1 << 0,
	PROFILE_NAME_OUTERMOST = 1 << 1,
};

/* Enough to recognise a file again. All zero if it could not be read. */
struct profile_identity {
	uint64_t size;
	uint64_t mtime_ns;
	uint64_t build_id_size;
	unsigned char build_id[PROFILE_BUILD_ID_MAX];
};

struct profile_object {
	uint64_t kind;
	const char *name;
	uint64_t jit_id;
	struct profile_identity identity;
};

/* How far a function had set up its frame, at some address. */
struct frame_state {
	unsigned int machine; /* EM_ value, or 0 if the rest is not known */
	unsigned int cfa_register; /* DWARF's number */
	int64_t cfa_offset;
	bool return_in_register;
	bool outermost; /* it has no caller */
};

/* An inlined function, and the place from which it was called. */
struct profile_inline {
	const char *function;
	const char *file;
	unsigned int line;
};

/* What a file said of the code at an offset in it. An unknown text is empty. */
struct profile_name {
	uint64_t offset;
	const char *function; /* as in the symbol table */
	const char *unit; /* the source file of a static function */
	const char *file;
	unsigned int line;
	struct frame_state frame;
	const struct profile_inline *inlines; /* innermost first */
	size_t nr_inlines;
};

struct profile_task {
	uint32_t pid;
	uint32_t tid;
	const char *command;
	const char *cgroup;
	const char *thread; /* its name, or "" for the process's */
};

struct profile_sample {
	uint64_t time_ns;
	uint64_t period;
	uint32_t cpu;
	uint32_t task; /* the number of a task in the same block */
	uint32_t stack; /* and of a stack */
};

struct profile_loss {
	uint64_t samples;
	uint64_t mappings;
	uint64_t throttles;
};

#endif /* PROFILE_FORMAT_H */
