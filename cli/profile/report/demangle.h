/* SPDX-License-Identifier: GPL-2.0-only */
/* C++ and Rust names as they were written. */
#ifndef PROFILE_DEMANGLE_H
#define PROFILE_DEMANGLE_H

/* Each returns a string that lasts until the next call, or NULL to keep @name as it is. */
const char *demangle(const char *name);

/* Without parameters, a return type, the arguments of templates or generics, or Rust's hash. */
const char *demangle_short(const char *name);

#endif /* PROFILE_DEMANGLE_H */
