/* SPDX-License-Identifier: GPL-2.0-only */
/* Stepping from frame to frame through a sample's registers and its copy of the stack. */
#ifndef PROFILE_CURSOR_H
#define PROFILE_CURSOR_H

#include "profile/format/format.h"
#include "rules.h"

/* For sample_regs_user: the general registers, the program counter and the link register. */
#if defined(__x86_64__)
#define CURSOR_REGISTERS 0xff01ffULL
#elif defined(__aarch64__)
#define CURSOR_REGISTERS 0x1ffffffffULL
#elif defined(__powerpc64__) && _CALL_ELF == 2
#define CURSOR_REGISTERS 0x11ffffffffULL
#else
#define CURSOR_REGISTERS 0ULL
#endif

struct registers {
	uint64_t value[NR_SLOTS];
	uint64_t known; /* a bit for each slot */
};

struct cursor {
	struct registers now;
	bool interrupted; /* the program counter is not a return address */
	bool has_record; /* the frame pointer is from a frame record, so it is no other value */
	uint64_t floor; /* no caller's frame lies below this */
	uint64_t copy_start;
	const unsigned char *copy;
	size_t copy_size;
};

/* @registers are those of CURSOR_REGISTERS, and @copy starts at their stack pointer. */
void cursor_start(struct cursor *cursor, const uint64_t *registers, const void *copy, size_t size);

/* An address within the instruction that the frame is executing. */
static inline uint64_t cursor_address(const struct cursor *cursor)
{
	return cursor->now.value[SLOT_PC] - !cursor->interrupted;
}

/*
 * Move to the caller, by @rules or, if they are NULL or fail, by the frame pointer. Return
 * PROFILE_END_UNKNOWN if there is one, or else why not.
 */
enum profile_end cursor_step(struct cursor *cursor, const struct rules *rules);

/* Move as if the function, which has no rules, had no frame either. False if that is unlikely. */
bool cursor_step_from_leaf(struct cursor *cursor);

#endif /* PROFILE_CURSOR_H */
