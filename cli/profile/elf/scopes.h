/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions of one compilation unit, and those that were inlined into them. */
#ifndef PROFILE_SCOPES_H
#define PROFILE_SCOPES_H

#include <elfutils/libdw.h>

#include "profile/format/format.h"

/* The lines of a function's source. What is not known is NULL or 0. */
struct extent {
	const char *directory; /* in which it was compiled */
	const char *file;
	unsigned int first, last;
};

struct scope;
struct scope_range;

/* All zero is one that has not been read. Addresses are those of the unit's DWARF. */
struct scopes {
	Dwarf_Die unit;
	struct scope *list;
	struct scope_range *ranges;
	size_t count, nr_ranges;
	bool is_read, has_last_lines;
};

void scopes_read(struct scopes *scopes, const Dwarf_Die *unit);

/* As binary_inlines() and binary_extent(). */
size_t scopes_inlines(struct scopes *scopes, uint64_t address,
		      struct profile_inline inlines[PROFILE_INLINES_MAX]);
void scopes_extent(struct scopes *scopes, uint64_t address, size_t level, struct extent *extent);

void scopes_clear(struct scopes *scopes);

#endif /* PROFILE_SCOPES_H */
