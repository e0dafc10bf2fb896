/* SPDX-License-Identifier: GPL-2.0-only */
/* The ways of summing samples and printing the sums. */
#ifndef PROFILE_VIEW_H
#define PROFILE_VIEW_H

#include "command.h"
#include "stack.h"
#include "totals.h"

/* A selected sample. Its strings come from symbols_keep(). */
struct hit {
	struct stack stack; /* as deep as the view needs */
	const char *command;
	const char *thread;
	const char *cgroup;
	uint32_t pid;
	uint32_t tid;
	uint32_t cpu;
	uint64_t period;
	bool of_partner; /* only for a view that has WANT_PARTNER */
};

enum view_needs {
	NEED_PLACE = 1 << 0,
	NEED_LINE = 1 << 1, /* of the sampled instruction */
	NEED_STACK = 1 << 2,
	NEED_CALL_LINES = 1 << 3,
	WANT_PARTNER = 1 << 4,
};

struct column;
struct view;

struct view_type {
	unsigned int needs; /* enum view_needs: what must be looked up for each sample */
	size_t sum_size; /* of a value in the view's @sums */
	void (*add)(struct view *view, const struct hit *hit);
	void (*print)(const struct view *view, const struct totals *totals, FILE *out);
	const struct column *columns; /* of a table, after those of the weight */
};

struct view {
	const struct view_type *type;
	enum pmucnt_format format;
	const char *function; /* whose callers or callees are wanted */
	struct cli_words annotated; /* functions and files */
	struct cli_words source_dirs;
	bool inlines; /* are frames of their own */
	unsigned int by_samples; /* folded stacks give those, and not their periods */
	struct intern sums;
	uint64_t serial; /* of the sample in hand, from 1 */
};

/* Of a function, a line or any other row. */
struct view_sum {
	struct weight self;
	struct weight total; /* with what was called from it */
	struct weight partner; /* as @self */
	uint64_t serial; /* of the last sample in @total, so that recursion counts it once */
};

/* @is_self: the sample fell in the row's own code, and not in what that called. */
static inline void view_sum_add(const struct view *view, struct view_sum *sum,
				const struct hit *hit, bool is_self)
{
	if (sum->serial == view->serial)
		return;
	sum->serial = view->serial;
	if (is_self)
		weight_add(hit->of_partner ? &sum->partner : &sum->self, hit->period);
	if (!hit->of_partner)
		weight_add(&sum->total, hit->period);
}

/* The heaviest first. */
static inline int view_sum_compare(const struct view_sum *a, const struct view_sum *b)
{
	return COMPARE(b->self.period, a->self.period) ?: COMPARE(b->total.period, a->total.period);
}

extern const struct view_type view_functions, view_lines, view_objects, view_processes;
extern const struct view_type view_threads, view_cgroups, view_cpus, view_callers, view_callees;
extern const struct view_type view_annotated, view_folded, view_gmon, view_pprof;

#endif /* PROFILE_VIEW_H */
