/* SPDX-License-Identifier: GPL-2.0-only */
/* Functions, source lines and frame layouts of one ELF file. Addresses are link-time. */
#ifndef PROFILE_BINARY_H
#define PROFILE_BINARY_H

#include "scopes.h"

struct binary;

struct span {
	uint64_t start;
	uint64_t end;
};

struct symbol {
	struct span span;
	const char *name;
	const char *unit; /* the source file of a static function, or "" */
	int binding;
};

struct binary_info {
	unsigned int machine; /* EM_ value */
	uint64_t entry;
	bool wide;
	bool big_endian;
	bool is_program;
};

/* Take over @fd. @debug_path is as for libdwfl and must last. Return NULL unless the file is ELF. */
struct binary *binary_open(int fd, const char *path, char **debug_path);
void binary_close(struct binary *binary);

const struct binary_info *binary_info(const struct binary *binary);
bool binary_address(const struct binary *binary, uint64_t offset, uint64_t *address);
const struct symbol *binary_symbol(struct binary *binary, uint64_t address);

/* Return the source file, or NULL. */
const char *binary_line(struct binary *binary, uint64_t address, unsigned int *line);
/* Give the inlined calls that @address lies in, innermost first, and return their number. */
size_t binary_inlines(struct binary *binary, uint64_t address,
		      struct profile_inline inlines[PROFILE_INLINES_MAX]);
/* Of the function that is @level inlined calls out from @address, or else the outermost. */
struct extent binary_extent(struct binary *binary, uint64_t address, size_t level);

/* The row of the unwind table, which the caller frees, and for how many bytes it holds; or NULL. */
Dwarf_Frame *binary_frame(const struct binary *binary, uint64_t address, uint64_t *size);
void binary_frame_state(const struct binary *binary, uint64_t address, struct frame_state *state);

#endif /* PROFILE_BINARY_H */
