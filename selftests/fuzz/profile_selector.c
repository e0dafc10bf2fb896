// SPDX-License-Identifier: GPL-2.0-only
/* A selector. Whatever it includes, it must also exclude. */
#include <stdlib.h>
#include <string.h>

#include "profile/report/selector.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool accepts(const struct selectors *selectors)
{
	static const struct profile_task task = { 12, 13, "db", "/a/b", "" };
	static struct place leaf = { "/bin/db", "n::f(int)", .file = "s/f.c", .line = 7 };
	static struct place unknown = { .object = "[jit]" };
	struct place *places[] = { &leaf, &unknown };

	return selectors_accept_task(selectors, &task) &&
	       selectors_accept_stack(selectors, &(struct stack){ places, 2 });
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct selectors include = {}, exclude = {};
	char *text = strndup((const char *)data, size);

	if (!selectors_add(&include, text, false) && !selectors_add(&exclude, text, true) &&
	    accepts(&include) == accepts(&exclude))
		abort();
	selectors_clear(&include);
	selectors_clear(&exclude);
	free(text);
	return 0;
}
