/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Numbers, strings and lists of CPUs inside a block. Failures are sticky, so that a caller checks
 * once, at the end.
 */
#ifndef REC_BYTES_H
#define REC_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <pmucnt/cpuset.h>

/* The size of the longest string, with its NUL. */
#define REC_STRING_SIZE 256

struct rec_output {
	uint8_t *data;
	size_t size;
	size_t capacity;
	bool failed;
};

struct rec_input {
	const uint8_t *data;
	size_t size;
	bool failed;
};

bool pmucnt_rec_reserve(struct rec_output *out, size_t more);
void pmucnt_rec_put_bytes(struct rec_output *out, const void *data, size_t size);
void pmucnt_rec_put_number(struct rec_output *out, uint64_t number);
void pmucnt_rec_put_string(struct rec_output *out, const char *string);
void pmucnt_rec_put_cpus(struct rec_output *out, const struct pmucnt_cpuset *cpus);

/* Split off the next @size bytes. */
struct rec_input pmucnt_rec_get_bytes(struct rec_input *in, size_t size);
/* A number above @max is a failure, and gives 0. */
uint64_t pmucnt_rec_get_number(struct rec_input *in, uint64_t max);
void pmucnt_rec_get_string(struct rec_input *in, char string[REC_STRING_SIZE]);
/* Return 0, -EBADMSG or -ENOMEM. */
int pmucnt_rec_get_cpus(struct rec_input *in, struct pmucnt_cpuset **cpus);

#endif /* REC_BYTES_H */
