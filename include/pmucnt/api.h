/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Linkage macros shared by the public headers. */
#ifndef PMUCNT_API_H
#define PMUCNT_API_H

/* The libraries are built with hidden visibility; this marks what they export. */
#define PMUCNT_API __attribute__((visibility("default")))

/* clang-format off */
#ifdef __cplusplus
#define PMUCNT_BEGIN_DECLS extern "C" {
#define PMUCNT_END_DECLS }
#else
#define PMUCNT_BEGIN_DECLS
#define PMUCNT_END_DECLS
#endif
/* clang-format on */

#endif /* PMUCNT_API_H */
