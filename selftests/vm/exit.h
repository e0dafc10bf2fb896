/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that the linker's --wrap=_exit uses. */
#ifndef SELFTESTS_EXIT_H
#define SELFTESTS_EXIT_H

void __real__exit(int status);
void __wrap__exit(int status);

#endif /* SELFTESTS_EXIT_H */
