/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the public calls for recordings share.
 */
#ifndef REC_UTIL_H
#define REC_UTIL_H

#include <errno.h>
#include <string.h>

#include <pmucnt/error.h>

#include "util/sized.h"

/* Pass on a result for which the errno is all the explanation there is. */
static inline int rec_fail(int err)
{
	if (err < 0)
		pmucnt_set_error(err, "%s", strerror(-err));
	return err;
}

#endif /* REC_UTIL_H */
