/* SPDX-License-Identifier: GPL-2.0-only */
/* --include and --exclude. */
#ifndef PROFILE_SELECTOR_H
#define PROFILE_SELECTOR_H

#include "stack.h"

#define SELECTOR_TEXT_MAX 1024

struct selector;

/* All zero selects everything. */
struct selectors {
	struct selector *list;
	size_t count;
	bool need_places;
	bool need_lines;
	bool need_stacks;
};

/* Return NULL, or what is wrong with @text. */
const char *selectors_add(struct selectors *selectors, const char *text, bool exclude);

/* A sample is selected if both of these accept it. */
bool selectors_accept_task(const struct selectors *selectors, const struct profile_task *task);
bool selectors_accept_stack(const struct selectors *selectors, const struct stack *stack);
void selectors_clear(struct selectors *selectors);

/* Whether a function, which may be NULL, has that name, perhaps without its types. */
bool function_matches(const char *pattern, const char *function);
/* The same, by any of the names of a place's function. */
bool place_matches(const char *pattern, const struct place *place);
/* Leading directories may be left out of @pattern. @path may be NULL. */
bool path_matches(const char *pattern, const char *path);

#endif /* PROFILE_SELECTOR_H */
