/* SPDX-License-Identifier: GPL-2.0-only */
/* Shorthand for the tests of application counters. Everything is in the group "g". */
#ifndef SELFTESTS_APP_ROWS_H
#define SELFTESTS_APP_ROWS_H

#include <errno.h>

#include <pmucnt.h>

#include "helpers.h"

#define OPTIONS(type, ...) (&(const struct type){ .size = sizeof(struct type), __VA_ARGS__ })
#define COUNTER(...) OPTIONS(pmucnt_counter_options, __VA_ARGS__)

/* These abort on failure. */
struct pmucnt_counter *new_counter(const char *name, const struct pmucnt_counter_options *options);
struct pmucnt_region *new_region(const char *name);
struct pmucnt_app_snapshot *take_snapshot(const struct pmucnt_app *app);

/* A copy of a row without its strings, or all zero if there is none. */
struct pmucnt_app_row row_in(const struct pmucnt_app_snapshot *snapshot, const char *name,
			     const char *instrument);
/* The same, read from this process now. */
struct pmucnt_app_row row_now(const char *name, const char *instrument);

#endif /* SELFTESTS_APP_ROWS_H */
