/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a list of names to the instruments that measure regions. */
#ifndef PMUCNT_LIB_APP_SELECT_H
#define PMUCNT_LIB_APP_SELECT_H

#include <stdbool.h>

/* As pmucnt__instruments_apply(). */
int pmucnt__instruments_select(const char *names, bool from_environment);

#endif /* PMUCNT_LIB_APP_SELECT_H */
