/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * What the public calls for recordings share.
 */
#ifndef REC_UTIL_H
#define REC_UTIL_H

#include <errno.h>
#include <string.h>

#include <pmucnt/error.h>

/* Pass on a result for which the errno is all the explanation there is. */
static inline int rec_fail(int err)
{
	if (err < 0)
		pmucnt_set_error(err, "%s", strerror(-err));
	return err;
}

/* Options start with their size. A longer structure than ours is taken if the rest is zero. */
static inline int rec_copy_options(void *to, size_t size, const void *from)
{
	const size_t given = from ? *(const size_t *)from : 0;

	memset(to, 0, size);
	if (!from)
		return 0;
	if (given < size)
		return pmucnt_set_error(-EINVAL, "the options' size is too small");
	for (size_t i = size; i < given; i++)
		if (((const char *)from)[i])
			return pmucnt_set_error(-E2BIG, "the options need a newer library");
	memcpy(to, from, size);
	return 0;
}

#endif /* REC_UTIL_H */
