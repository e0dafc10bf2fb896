// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>

#include "rules.h"

#define X86_64_RIP 16
#define PPC64_LR 65

/* The slot of a column of the table, or NR_SLOTS. */
static uint32_t slot_of(uint64_t column)
{
#if defined(__x86_64__)
	if (column >= X86_64_RIP)
		return column == X86_64_RIP ? SLOT_PC : NR_SLOTS;
#elif defined(__powerpc64__)
	if (column == PPC64_LR)
		return SLOT_LINK;
#endif
	return column < SLOT_PC ? column : NR_SLOTS;
}

/* Past the limit, operations are only counted. */
static void emit(struct rules *rules, enum rule_code code, uint32_t slot, uint64_t value)
{
	if (rules->count < RULES_OPS_MAX)
		rules->ops[rules->count] = (struct rule_op){ code, slot, value };
	rules->count++;
}

/* What compilers, linkers and the assembly of libc, the vDSO and OpenSSL put in unwind tables. */
static enum rule_code code_of(unsigned int atom)
{
	switch (atom) {
	case DW_OP_const1u ... DW_OP_consts:
		return RULE_CONSTANT;
	case DW_OP_deref:
		return RULE_LOAD;
	case DW_OP_plus:
		return RULE_ADD;
	case DW_OP_minus:
		return RULE_SUBTRACT;
	case DW_OP_mul:
		return RULE_MULTIPLY;
	case DW_OP_and:
		return RULE_AND;
	case DW_OP_shl:
		return RULE_SHIFT_LEFT;
	case DW_OP_ge:
		return RULE_AT_LEAST;
	default:
		return RULE_UNKNOWN;
	}
}

static void emit_op(struct rules *rules, const Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		emit(rules, RULE_CONSTANT, 0, op->atom - DW_OP_lit0);
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		emit(rules, RULE_REGISTER, slot_of(op->atom - DW_OP_breg0), op->number);
		break;
	case DW_OP_bregx:
		emit(rules, RULE_REGISTER, slot_of(op->number), op->number2);
		break;
	case DW_OP_regx:
		emit(rules, RULE_REGISTER, slot_of(op->number), 0);
		break;
	case DW_OP_call_frame_cfa:
		emit(rules, RULE_REGISTER, SLOT_CFA, 0);
		break;
	case DW_OP_plus_uconst:
		emit(rules, RULE_CONSTANT, 0, op->number);
		emit(rules, RULE_ADD, 0, 0);
		break;
	case DW_OP_stack_value:
		break;
	default:
		emit(rules, code_of(op->atom), 0, op->number);
	}
}

static void emit_value(struct rules *rules, uint32_t slot, const Dwarf_Op *ops, size_t count)
{
	for (size_t i = 0; i < count; i++)
		emit_op(rules, &ops[i]);
	/* A register's expression gives the address at which it is saved, unless it says otherwise. */
	if (slot != SLOT_CFA && ops[count - 1].atom != DW_OP_stack_value &&
	    ops[count - 1].atom != DW_OP_regx)
		emit(rules, RULE_LOAD, 0, 0);
	emit(rules, RULE_SET, slot, 0);
}

bool rules_compile(Dwarf_Frame *frame, struct rules *rules)
{
	bool is_signal;
	const int return_column = dwarf_frame_info(frame, NULL, NULL, &is_signal);
	Dwarf_Op room[3], *ops;
	size_t count;

	rules->flags = is_signal ? RULES_SIGNAL : 0;
	rules->count = 0;
	if (dwarf_frame_cfa(frame, &ops, &count) || !count)
		return false;
	emit_value(rules, SLOT_CFA, ops, count);

	/* For a register that keeps its value libdw gives NULL, and for a lost one an empty list. */
	if (dwarf_frame_register(frame, return_column, room, &ops, &count))
		return false;
	if (count)
		emit_value(rules, SLOT_PC, ops, count);
	else if (!ops)
		emit_value(rules, SLOT_PC, &(Dwarf_Op){ DW_OP_regx, .number = return_column }, 1);
	else
		rules->flags |= RULES_OUTERMOST;

	/* Others are never taken as lost, which some versions of libdw wrongly say of x86-64's rbx. */
	for (int column = 0; column <= PPC64_LR; column++) {
		const uint32_t slot = slot_of(column);

		if (column != return_column && slot != NR_SLOTS &&
		    !dwarf_frame_register(frame, column, room, &ops, &count) && count)
			emit_value(rules, slot, ops, count);
	}
	return rules->count <= RULES_OPS_MAX;
}
