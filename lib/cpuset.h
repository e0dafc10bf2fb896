/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The inside of a CPU set. */
#ifndef PMUCNT_LIB_CPUSET_H
#define PMUCNT_LIB_CPUSET_H

#include <pmucnt/cpuset.h>

#include "base.h"

/* The words are laid out as struct pmucnt_ioc_cpus wants them. */
struct pmucnt_cpuset {
	uint64_t *words;
	unsigned int nr_words;
};

int pmucnt_cpuset_dup(const struct pmucnt_cpuset *set, struct pmucnt_cpuset **copy);
int pmucnt_cpuset_add_range(struct pmucnt_cpuset *set, unsigned int first, unsigned int last,
			    unsigned int stride);

/* How many bytes at @text could be the name of a set. */
size_t pmucnt_set_name_length(const char *text);
/* As pmucnt_sets_find(), for a name that is not terminated. */
int pmucnt_sets_lookup(const struct pmucnt_sets *sets, const char *name, size_t length);

#endif /* PMUCNT_LIB_CPUSET_H */
