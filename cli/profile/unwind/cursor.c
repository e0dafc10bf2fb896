// SPDX-License-Identifier: GPL-2.0-only
/* Neither the rules nor the stack are trusted: both are the sampled program's to make up. */
#include <string.h>

#include "cursor.h"
#include "util/macros.h"

#if defined(__x86_64__)
#define SLOT_FP 6
#define SLOT_SP 7
#define SLOT_RETURN SLOT_LINK
#elif defined(__aarch64__)
#define SLOT_FP 29
#define SLOT_RETURN 30
#define SLOT_SP 31
#else
#define SLOT_SP 1
#define SLOT_RETURN SLOT_LINK
#endif

#define BIT(slot) (UINT64_C(1) << (slot))
#define OPERANDS_MAX 8

enum outcome {
	FOUND,
	BELOW_COPY,
	ABOVE_COPY,
	UNKNOWN
};

struct expression {
	uint64_t operands[OPERANDS_MAX];
	size_t count;
	enum outcome outcome;
};

static void set(struct registers *registers, unsigned int slot, uint64_t value)
{
	registers->value[slot] = value;
	registers->known |= BIT(slot);
}

static bool knows(const struct registers *registers, unsigned int slot)
{
	return slot < NR_SLOTS && registers->known & BIT(slot);
}

void cursor_start(struct cursor *cursor, const uint64_t *registers, const void *copy, size_t size)
{
	*cursor = (struct cursor){ .interrupted = true, .copy = copy, .copy_size = size };
	for (int i = 0; i < __builtin_popcountll(CURSOR_REGISTERS); i++) {
#ifdef __x86_64__
		static const uint8_t slots[] = { 0, 3, 2,  1,  4,  5,  6,  7, SLOT_PC,
						 8, 9, 10, 11, 12, 13, 14, 15 };

		set(&cursor->now, slots[i], registers[i]);
#else
		set(&cursor->now, i, registers[i]);
#endif
	}
	cursor->copy_start = cursor->now.value[SLOT_SP];
	cursor->floor = cursor->copy_start;
}

static enum outcome load(const struct cursor *cursor, uint64_t address, uint64_t *value)
{
	if (address < cursor->copy_start)
		return BELOW_COPY;
	if (add_saturating(address - cursor->copy_start, sizeof(*value)) > cursor->copy_size)
		return ABOVE_COPY;
	memcpy(value, cursor->copy + (address - cursor->copy_start), sizeof(*value));
	return FOUND;
}

static enum outcome push(struct expression *e, uint64_t value)
{
	if (e->count == OPERANDS_MAX)
		return UNKNOWN;
	e->operands[e->count++] = value;
	return FOUND;
}

static enum outcome combine(struct expression *e, enum rule_code code)
{
	uint64_t a, b;

	if (e->count < 2)
		return UNKNOWN;
	b = e->operands[--e->count];
	a = e->operands[--e->count];
	switch (code) {
	case RULE_ADD:
		return push(e, a + b);
	case RULE_SUBTRACT:
		return push(e, a - b);
	case RULE_MULTIPLY:
		return push(e, a * b);
	case RULE_AND:
		return push(e, a & b);
	case RULE_SHIFT_LEFT:
		return push(e, b < 64 ? a << b : 0);
	case RULE_AT_LEAST:
		return push(e, (int64_t)a >= (int64_t)b);
	default:
		return UNKNOWN;
	}
}

static enum outcome operate(const struct cursor *cursor, struct expression *e,
			    const struct rule_op *op)
{
	switch (op->code) {
	case RULE_CONSTANT:
		return push(e, op->value);
	case RULE_REGISTER:
		if (!knows(&cursor->now, op->slot))
			return UNKNOWN;
		return push(e, cursor->now.value[op->slot] + op->value);
	case RULE_LOAD:
		if (!e->count)
			return UNKNOWN;
		return load(cursor, e->operands[e->count - 1], &e->operands[e->count - 1]);
	default:
		return combine(e, op->code);
	}
}

static enum outcome follow_rules(struct cursor *cursor, const struct rules *rules,
				 struct registers *caller)
{
	struct expression e = {};

	cursor->now.known &= ~BIT(SLOT_CFA);
	*caller = cursor->now;
	caller->known &= ~(BIT(SLOT_PC) | BIT(SLOT_RETURN));
	for (const struct rule_op *op = rules->ops; op < rules->ops + rules->count; op++) {
		if (op->code != RULE_SET) {
			e.outcome = e.outcome ?: operate(cursor, &e, op);
			continue;
		}
		if (op->slot >= NR_SLOTS || (!e.outcome && !e.count))
			return UNKNOWN;
		if (e.outcome && (op->slot == SLOT_CFA || op->slot == SLOT_PC))
			return e.outcome;
		if (op->slot == SLOT_CFA) {
			set(&cursor->now, SLOT_CFA, e.operands[e.count - 1]);
			set(caller, SLOT_SP, e.operands[e.count - 1]);
		} else if (!e.outcome) {
			set(caller, op->slot, e.operands[e.count - 1]);
		} else if (e.outcome != BELOW_COPY) {
			/* One that is saved below the stack pointer has been popped already. */
			caller->known &= ~BIT(op->slot);
		}
		e.count = 0;
		e.outcome = FOUND;
	}
	if (!knows(caller, SLOT_PC))
		return UNKNOWN;
	cursor->floor = caller->value[SLOT_SP];
	return FOUND;
}

#ifdef SLOT_FP

/* The pointer leads to the caller's, and the return address. Zero in it marks a thread's start. */
static enum outcome follow_pointer(struct cursor *cursor, struct registers *caller)
{
	const uint64_t record = cursor->now.value[SLOT_FP];
	uint64_t pointer = 0, pc = 0;

	if (!knows(&cursor->now, SLOT_FP) || (!record && !cursor->has_record))
		return UNKNOWN;
	if (record && (record < cursor->floor || load(cursor, record, &pointer) ||
		       load(cursor, record + sizeof(pc), &pc) || !pc))
		return UNKNOWN;
	caller->known = 0;
	set(caller, SLOT_FP, pointer);
	set(caller, SLOT_PC, pc);
	cursor->floor = record + 2 * sizeof(pc);
	/* ARM64 may put the record anywhere in a frame, so there the stack pointer is lost. */
#ifdef __x86_64__
	set(caller, SLOT_SP, cursor->floor);
#endif
	return FOUND;
}

#else

/* Every frame of POWER starts with the address of its caller's, whose third word is ours to fill. */
static enum outcome follow_pointer(struct cursor *cursor, struct registers *caller)
{
	uint64_t chain = 0, pc = 0;
	enum outcome outcome = load(cursor, cursor->floor, &chain);

	if (!outcome && chain)
		outcome = chain > cursor->floor ? load(cursor, chain + 2 * sizeof(pc), &pc) :
						  UNKNOWN;
	caller->known = 0;
	set(caller, SLOT_SP, chain);
	set(caller, SLOT_PC, pc);
	cursor->floor = chain;
	return outcome;
}

#endif

#ifdef __aarch64__

/* Where struct rt_sigframe has x0 to x30, the stack pointer and the program counter. */
#define SIGNAL_REGISTERS 312

/* A return address may be signed in its upper bits. XPACLRI does nothing where it cannot be. */
static uint64_t unsigned_address(uint64_t address)
{
	__asm__("mov x30, %0; hint #7; mov %0, x30" : "+r"(address) : : "x30");
	return address;
}

/* The return from a signal has no rules. It is known by a frame record that repeats its x29 and x30. */
static bool follow_signal(struct cursor *cursor, struct registers *caller)
{
	struct registers saved = {};

	for (unsigned int slot = 0; slot <= SLOT_PC; slot++) {
		if (!knows(&cursor->now, SLOT_SP) ||
		    load(cursor, cursor->now.value[SLOT_SP] + SIGNAL_REGISTERS + 8 * slot,
			 &saved.value[slot]))
			return false;
		saved.known |= BIT(slot);
	}
	if (saved.value[SLOT_FP] != caller->value[SLOT_FP] ||
	    saved.value[SLOT_RETURN] != caller->value[SLOT_PC] ||
	    saved.value[SLOT_SP] < cursor->floor)
		return false;
	*caller = saved;
	return true;
}

/* The frame pointer is where the function saved its caller's, so the rules lead back from there. */
static void recover_stack_pointer(struct cursor *cursor, const struct rules *rules)
{
	const struct rule_op *const ops = rules->ops;

	if (knows(&cursor->now, SLOT_SP) || !knows(&cursor->now, SLOT_FP))
		return;
	/* The rule is the CFA, a constant, an addition, a load and the end. */
	for (size_t i = 4; i < rules->count; i++)
		if (ops[i].code == RULE_SET && ops[i].slot == SLOT_FP &&
		    ops[i - 3].code == RULE_CONSTANT && ops[0].slot == SLOT_SP)
			set(&cursor->now, SLOT_SP,
			    cursor->now.value[SLOT_FP] - ops[i - 3].value - ops[0].value);
}

/* Stubs of the PLT have no rules, and nor has the vDSO of many kernels. */
bool cursor_step_from_leaf(struct cursor *cursor)
{
	const uint64_t link = unsigned_address(cursor->now.value[SLOT_RETURN]);
	uint64_t saved;

	if (!cursor->interrupted || (!load(cursor, cursor->now.value[SLOT_FP] + 8, &saved) &&
				     unsigned_address(saved) == link))
		return false;
	cursor->now.value[SLOT_PC] = link;
	cursor->now.known &= ~BIT(SLOT_RETURN);
	cursor->interrupted = false;
	return true;
}

#else

static uint64_t unsigned_address(uint64_t address)
{
	return address;
}

static bool follow_signal(struct cursor *cursor, struct registers *caller)
{
	return false;
}

static void recover_stack_pointer(struct cursor *cursor, const struct rules *rules)
{
}

bool cursor_step_from_leaf(struct cursor *cursor)
{
	return false;
}

#endif

enum profile_end cursor_step(struct cursor *cursor, const struct rules *rules)
{
	struct registers caller = {};
	enum outcome outcome = UNKNOWN;

	if (rules) {
		if (rules->flags & RULES_OUTERMOST)
			return PROFILE_END_WHOLE;
		recover_stack_pointer(cursor, rules);
		outcome = follow_rules(cursor, rules, &caller);
		cursor->interrupted = rules->flags & RULES_SIGNAL;
		cursor->has_record &= outcome == UNKNOWN;
	}
	if (outcome == UNKNOWN) {
		outcome = follow_pointer(cursor, &caller);
		cursor->interrupted = !outcome && follow_signal(cursor, &caller);
		cursor->has_record = !cursor->interrupted;
	}
	if (outcome)
		return outcome == ABOVE_COPY ? PROFILE_END_COPY : PROFILE_END_LOST;

	cursor->now = caller;
	cursor->now.value[SLOT_PC] = unsigned_address(caller.value[SLOT_PC]);
	return caller.value[SLOT_PC] ? PROFILE_END_UNKNOWN : PROFILE_END_WHOLE;
}
