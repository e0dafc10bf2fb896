// SPDX-License-Identifier: GPL-2.0-only
/* dwarf_getscopes() walks the whole unit for each address. Here it is walked once. */
#include <dwarf.h>
#include <string.h>

#include "array.h"
#include "scopes.h"

#define NO_SCOPE UINT32_MAX
#define NESTING_MAX 512

struct scope {
	Dwarf_Die die;
	uint32_t outer; /* what it was inlined into, or NO_SCOPE for a function of its own */
	unsigned int last_line;
};

struct scope_range {
	uint64_t start;
	uint32_t scope;
};

static uint32_t add_scope(struct scopes *scopes, Dwarf_Die *die, uint32_t outer)
{
	const size_t before = scopes->nr_ranges;
	Dwarf_Addr base, start, end;
	ptrdiff_t at = 0;

	while ((at = dwarf_ranges(die, at, &base, &start, &end)) > 0)
		if (start && start < end)
			*array_push(scopes->ranges, scopes->nr_ranges) =
				(struct scope_range){ start, scopes->count };
	if (scopes->nr_ranges == before)
		return outer;
	*array_push(scopes->list, scopes->count) = (struct scope){ .die = *die, .outer = outer };
	return scopes->count - 1;
}

static void add_children(struct scopes *scopes, Dwarf_Die *parent, uint32_t outer,
			 unsigned int nesting)
{
	Dwarf_Die die;

	if (nesting == NESTING_MAX || dwarf_child(parent, &die))
		return;
	do {
		const int tag = dwarf_tag(&die);
		uint32_t own = outer;

		if (tag == DW_TAG_subprogram)
			own = add_scope(scopes, &die, NO_SCOPE);
		else if (tag == DW_TAG_inlined_subroutine && outer != NO_SCOPE)
			own = add_scope(scopes, &die, outer);
		add_children(scopes, &die, own, nesting + 1);
	} while (!dwarf_siblingof(&die, &die));
}

/* Of ranges that start together, the innermost comes last. */
static int compare_ranges(const void *left, const void *right)
{
	const struct scope_range *a = left, *b = right;

	return compare_addresses(a, b) ?: COMPARE(a->scope, b->scope);
}

void scopes_read(struct scopes *scopes, const Dwarf_Die *unit)
{
	*scopes = (struct scopes){ .unit = *unit, .is_read = true };
	add_children(scopes, &scopes->unit, NO_SCOPE, 0);
	if (scopes->ranges)
		qsort(scopes->ranges, scopes->nr_ranges, sizeof(*scopes->ranges), compare_ranges);
}

static struct scope *outer_of(const struct scopes *scopes, const struct scope *scope)
{
	return scope->outer == NO_SCOPE ? NULL : &scopes->list[scope->outer];
}

/* Ranges nest, so the last to start before @address is in the scope that we want, or is its own. */
static struct scope *innermost(const struct scopes *scopes, uint64_t address)
{
	const struct scope_range *range = array_floor(scopes->ranges, scopes->nr_ranges,
						      sizeof(*range), address);
	struct scope *scope = range ? &scopes->list[range->scope] : NULL;

	while (scope && dwarf_haspc(&scope->die, address) <= 0)
		scope = outer_of(scopes, scope);
	return scope;
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool number_of(Dwarf_Die *die, unsigned int name, Dwarf_Word *number)
{
	Dwarf_Attribute attribute;

	return !dwarf_formudata(dwarf_attr(die, name, &attribute), number);
}

static struct profile_inline describe_call(struct scopes *scopes, Dwarf_Die *die)
{
	struct profile_inline call = {};
	Dwarf_Word file, line;
	Dwarf_Files *files;

	call.function = text_of(die, DW_AT_linkage_name) ?: text_of(die, DW_AT_MIPS_linkage_name);
	call.function = call.function ?: text_of(die, DW_AT_name) ?: "";
	if (number_of(die, DW_AT_call_file, &file) && number_of(die, DW_AT_call_line, &line) &&
	    !dwarf_getsrcfiles(&scopes->unit, &files, NULL)) {
		call.file = dwarf_filesrc(files, file, NULL, NULL);
		call.line = line;
	}
	call.file = call.file ?: "";
	return call;
}

size_t scopes_inlines(struct scopes *scopes, uint64_t address,
		      struct profile_inline inlines[PROFILE_INLINES_MAX])
{
	size_t count = 0;

	/* Past the limit each call takes the last place, so the outermost is always there. */
	for (struct scope *scope = innermost(scopes, address); scope && scope->outer != NO_SCOPE;
	     scope = outer_of(scopes, scope)) {
		count += count < PROFILE_INLINES_MAX;
		inlines[count - 1] = describe_call(scopes, &scope->die);
	}
	return count;
}

static void extend_to(struct scope *scope, const char *file, unsigned int line)
{
	const char *const own = line > scope->last_line ? dwarf_decl_file(&scope->die) : NULL;

	if (own && file && !strcmp(own, file))
		scope->last_line = line;
}

/* DWARF says only where a function starts. It ends at its last line that has code or a call. */
static void find_last_lines(struct scopes *scopes)
{
	Dwarf_Lines *lines;
	size_t count = 0;

	scopes->has_last_lines = true;
	for (struct scope *scope = scopes->list; scope < scopes->list + scopes->count; scope++) {
		const struct profile_inline call = describe_call(scopes, &scope->die);

		if (scope->outer != NO_SCOPE)
			extend_to(outer_of(scopes, scope), call.file, call.line);
	}
	dwarf_getsrclines(&scopes->unit, &lines, &count);
	for (size_t i = 0; i + 1 < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(lines, i);
		Dwarf_Addr address, next;
		struct scope *scope;
		bool is_end;
		int line;

		/* Of the rows for one address, only the last has code. */
		if (dwarf_lineaddr(row, &address) || dwarf_lineno(row, &line) ||
		    dwarf_lineendsequence(row, &is_end) || is_end ||
		    dwarf_lineaddr(dwarf_onesrcline(lines, i + 1), &next) || next == address)
			continue;
		scope = innermost(scopes, address);
		if (scope)
			extend_to(scope, dwarf_linesrc(row, NULL, NULL), line);
	}
}

void scopes_extent(struct scopes *scopes, uint64_t address, size_t level, struct extent *extent)
{
	struct scope *scope = innermost(scopes, address);
	int first;

	extent->directory = text_of(&scopes->unit, DW_AT_comp_dir);
	for (; scope && level && scope->outer != NO_SCOPE; level--)
		scope = outer_of(scopes, scope);
	if (!scope || dwarf_decl_line(&scope->die, &first))
		return;
	if (!scopes->has_last_lines)
		find_last_lines(scopes);
	extent->file = dwarf_decl_file(&scope->die);
	extent->first = first;
	extent->last = scope->last_line;
}

void scopes_clear(struct scopes *scopes)
{
	free(scopes->list);
	free(scopes->ranges);
}
