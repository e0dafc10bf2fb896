/* SPDX-License-Identifier: GPL-2.0-only */
/* Names for frames: from files that are provably the ones that were sampled, or from the profile. */
#ifndef PROFILE_SYMBOLS_H
#define PROFILE_SYMBOLS_H

#include "files.h"
#include "profile/format/decode.h"

enum name_style {
	NAMES_SHORT,
	NAMES_FULL,
	NAMES_MANGLED,
	NAMES_STABLE, /* full, but for Rust's newer mangling, which the first release left as it was */
	NAME_STYLES
};

/*
 * It lasts as long as its symbols. Its strings come from symbols_keep(), so equal names are equal
 * pointers. NULL is unknown.
 */
struct place {
	const char *object;
	const char *function; /* the one of @names that is shown */
	const char *names[NAME_STYLES];
	const char *unit; /* tells static functions of one name apart */
	const char *file; /* only after symbols_add_line() */
	unsigned int line;
	uint64_t kind; /* of the object */
	struct file *origin; /* of an object that is a file */
	struct binary *binary; /* set if @address is known */
	uint64_t address;
	const struct profile_name *stored; /* what the profile says of it, or NULL */
	bool is_root; /* the outermost frame of a whole stack may be here */
	bool inlined; /* into the next place on its stack */
	unsigned int level; /* of one that is, from 0 for the innermost */

	/* Worked out when they are first asked for. */
	bool has_line, has_state;
	struct frame_state state;
	struct place *levels;
	size_t nr_levels;
};

struct symbols {
	struct files files;
	unsigned int style; /* enum name_style */
	struct intern names;
	struct intern functions; /* from a symbol to its names for people */
	struct intern stored; /* from a file and an offset to a profile's name for it */
	struct intern places;
};

void symbols_init(struct symbols *symbols);

/* Return the lasting copy of @name, or NULL if it is NULL or empty. */
const char *symbols_keep(struct symbols *symbols, const char *name);

/* Keep the names that a block stores, for when their files are missing or say less. */
void symbols_add_stored(struct symbols *symbols, const struct block *block);

/* @pid is a process that had the object mapped. */
struct place *symbols_resolve(struct symbols *symbols, const struct profile_object *object,
			      const struct block_frame *frame, uint32_t pid);
void symbols_add_line(struct symbols *symbols, struct place *place);

/* Set @place's levels: the inlined functions that it lies in, then its own at the line of that call. */
void symbols_add_levels(struct symbols *symbols, struct place *place);
const struct frame_state *symbols_frame_state(struct place *place);
void symbols_clear(struct symbols *symbols);

#endif /* PROFILE_SYMBOLS_H */
