/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The library's version, and the reason for a failure. */
#ifndef PMUCNT_ERROR_H
#define PMUCNT_ERROR_H

#include <pmucnt/api.h>

PMUCNT_BEGIN_DECLS

#define PMUCNT_VERSION "0.1.0"

/**
 * pmucnt_version() - the version of the library in use
 *
 * Return: a static string, in the form of PMUCNT_VERSION.
 */
PMUCNT_API const char *pmucnt_version(void);

/**
 * pmucnt_last_error() - why this thread's last failed call failed
 *
 * Calls that open, create, parse or read set the reason when they fail. Accessors, and the expected
 * results -EAGAIN, -EINTR and -ENODATA, leave it alone. It may quote the caller's own text.
 *
 * Return: one line without a newline, valid until this thread's next failure.
 */
PMUCNT_API const char *pmucnt_last_error(void);

/**
 * pmucnt_set_error() - set the reason, as the operations of a custom source should
 * @err: a negative errno
 * @format: as for printf(); pmucnt_last_error() may be among the arguments
 * @...: its arguments
 *
 * Return: @err.
 */
PMUCNT_API int pmucnt_set_error(int err, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

PMUCNT_END_DECLS

#endif /* PMUCNT_ERROR_H */
