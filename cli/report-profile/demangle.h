/* SPDX-License-Identifier: GPL-2.0-only */
/* C++ names as they were written. */
#ifndef REPORT_PROFILE_DEMANGLE_H
#define REPORT_PROFILE_DEMANGLE_H

/* Return a string that lasts until the next call, or NULL to keep @name as it is. */
const char *demangle(const char *name);
void demangle_finish(void);

#endif /* REPORT_PROFILE_DEMANGLE_H */
