/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The PMUCNT_* variables, which configure any program that counts. */
#ifndef PMUCNT_LIB_APP_ENVIRONMENT_H
#define PMUCNT_LIB_APP_ENVIRONMENT_H

void pmucnt__environment_apply(void);
/* Select the first instruments, once. It is separate so that only regions pay to parse events. */
void pmucnt__environment_select(void);
/* When a name in PMUCNT_INSTRUMENTS may have come to mean something else. */
void pmucnt__environment_select_again(void);

#endif /* PMUCNT_LIB_APP_ENVIRONMENT_H */
