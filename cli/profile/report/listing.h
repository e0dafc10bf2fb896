/* SPDX-License-Identifier: GPL-2.0-only */
/* The text of a source file, wherever it is now. */
#ifndef PROFILE_LISTING_H
#define PROFILE_LISTING_H

#include "command.h"
#include "symbols.h"

struct listing {
	char **lines; /* without their ends; none if the file was not found */
	size_t count;
};

/* Read the file that @place is in, or warn. @dirs come first, then @compiled_in, which may be NULL. */
void listing_read(struct listing *listing, const struct place *place, const struct cli_words *dirs,
		  const char *compiled_in);
void listing_clear(struct listing *listing);

#endif /* PROFILE_LISTING_H */
