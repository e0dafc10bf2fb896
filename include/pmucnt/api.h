/* SPDX-License-Identifier: LGPL-2.1-or-later */
#ifndef PMUCNT_API_H
#define PMUCNT_API_H

/* The libraries are built with hidden visibility; this marks their exports. */
#define PMUCNT_API __attribute__((visibility("default")))

#endif /* PMUCNT_API_H */
