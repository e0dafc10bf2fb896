/* SPDX-License-Identifier: GPL-2.0-only */
/* A row of an unwind table, as a short program that gives a caller's registers from its callee's. */
#ifndef PROFILE_RULES_H
#define PROFILE_RULES_H

#include <elfutils/libdw.h>
#include <stddef.h>

/* Enough for POWER's signal frame, which restores every register. */
#define RULES_OPS_MAX 256

/* Below these, a register's slot is its number in DWARF. */
enum {
	SLOT_PC = 32,
	SLOT_LINK, /* POWER's link register */
	SLOT_CFA,
	NR_SLOTS
};

enum rule_code {
	RULE_UNKNOWN, /* spoils the value that is being worked out */
	RULE_CONSTANT,
	RULE_REGISTER, /* that of @slot, plus @value */
	RULE_LOAD,
	RULE_ADD,
	RULE_SUBTRACT,
	RULE_MULTIPLY,
	RULE_AND,
	RULE_SHIFT_LEFT,
	RULE_AT_LEAST,
	RULE_SET, /* ends an expression, which gives the caller's @slot */
};

struct rule_op {
	uint32_t code;
	uint32_t slot;
	uint64_t value;
};

enum rules_flags {
	RULES_OUTERMOST = 1 << 0,
	RULES_SIGNAL = 1 << 1, /* the caller was interrupted, and made no call */
};

/* Only the first @count operations need be in memory. The first expression sets SLOT_CFA. */
struct rules {
	uint32_t flags;
	uint32_t count;
	struct rule_op ops[RULES_OPS_MAX];
};

static inline size_t rules_size(const struct rules *rules)
{
	return offsetof(struct rules, ops) + rules->count * sizeof(struct rule_op);
}

/* For code of this machine's architecture. Return false if the row cannot be used. */
bool rules_compile(Dwarf_Frame *frame, struct rules *rules);

#endif /* PROFILE_RULES_H */
