// SPDX-License-Identifier: GPL-2.0-only
/* Any CPU list that parses is written back as text that gives the same set. */
#include <stdlib.h>
#include <string.h>

#include <pmucnt.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_round_trip(const struct pmucnt_cpuset *set)
{
	const size_t length = pmucnt_cpuset_format(set, NULL, 0);
	char *const text = malloc(length + 1);
	struct pmucnt_cpuset *again;

	if (pmucnt_cpuset_format(set, text, length + 1) != length ||
	    pmucnt_cpuset_parse(text, NULL, &again) ||
	    pmucnt_cpuset_count(again) != pmucnt_cpuset_count(set) ||
	    pmucnt_cpuset_merge(again, set) ||
	    pmucnt_cpuset_count(again) != pmucnt_cpuset_count(set))
		abort();
	pmucnt_cpuset_free(again);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *const text = strndup((const char *)data, size);
	struct pmucnt_cpuset *set;
	struct pmucnt_sets *sets;

	if (pmucnt_sets_new(&sets) || pmucnt_cpuset_parse("1-70:3", NULL, &set) ||
	    pmucnt_sets_define(sets, "db", set))
		abort();
	pmucnt_sets_define(sets, text, set);
	pmucnt_cpuset_free(set);

	if (!pmucnt_cpuset_parse(text, sets, &set)) {
		check_round_trip(set);
		pmucnt_cpuset_free(set);
	}
	pmucnt_sets_free(sets);
	free(text);
	return 0;
}
