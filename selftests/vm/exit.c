// SPDX-License-Identifier: GPL-2.0-only
/*
 * The harness ends each test's process with _exit(), which skips the leak check and loses the
 * coverage counts. Builds that want either link this in its place.
 */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif
#ifdef COVERAGE
#include <gcov.h>
#endif

#include "exit.h"

void __wrap__exit(int status)
{
#ifdef __SANITIZE_ADDRESS__
	/* A test that failed or was skipped has not cleaned up. */
	if (!status)
		__lsan_do_leak_check();
#endif
#ifdef COVERAGE
	__gcov_dump();
#endif
	__real__exit(status);
}
