/* SPDX-License-Identifier: GPL-2.0-only */
/* The rows of the objects' unwind tables that samples have needed so far. */
#ifndef PROFILE_TABLES_H
#define PROFILE_TABLES_H

#include "reader.h"

/* All zero is empty. */
struct tables {
	struct reader reader;
	struct intern objects; /* from an object's id to its rows */
	struct intern rules; /* far fewer than the rows, which share them */
	size_t size; /* of both, roughly, in bytes */
};

/* The rules at @offset of @object, which last until the next call; or NULL. */
const struct rules *tables_find(struct tables *tables, const struct object *object,
				uint64_t offset);
void tables_clear(struct tables *tables);

#endif /* PROFILE_TABLES_H */
