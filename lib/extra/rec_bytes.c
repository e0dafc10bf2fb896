// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Numbers, strings and lists of CPUs inside a block.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "rec_bytes.h"

#define LEB128_MORE 0x80
#define LEB128_MAX_BYTES 10

bool pmucnt_rec_reserve(struct rec_output *out, size_t more)
{
	const size_t capacity = 2 * out->size + more;
	uint8_t *data;

	if (out->failed || more <= out->capacity - out->size)
		return !out->failed;
	data = realloc(out->data, capacity);
	if (!data) {
		out->failed = true;
		return false;
	}
	out->data = data;
	out->capacity = capacity;
	return true;
}

void pmucnt_rec_put_bytes(struct rec_output *out, const void *data, size_t size)
{
	if (!size || !pmucnt_rec_reserve(out, size))
		return;
	memcpy(out->data + out->size, data, size);
	out->size += size;
}

void pmucnt_rec_put_number(struct rec_output *out, uint64_t number)
{
	if (!pmucnt_rec_reserve(out, LEB128_MAX_BYTES))
		return;
	for (; number >= LEB128_MORE; number >>= 7)
		out->data[out->size++] = number | LEB128_MORE;
	out->data[out->size++] = number;
}

void pmucnt_rec_put_string(struct rec_output *out, const char *string)
{
	const size_t length = strnlen(string, REC_STRING_SIZE - 1);

	pmucnt_rec_put_number(out, length);
	pmucnt_rec_put_bytes(out, string, length);
}

/* Runs of consecutive CPUs, each as its length and the gap before it; then a length of 0. */
void pmucnt_rec_put_cpus(struct rec_output *out, const struct pmucnt_cpuset *cpus)
{
	int end = 0;

	for (int first = pmucnt_cpuset_next(cpus, -1); first >= 0;
	     first = pmucnt_cpuset_next(cpus, end)) {
		const int gap = first - end;

		for (end = first; pmucnt_cpuset_has(cpus, end);)
			end++;
		pmucnt_rec_put_number(out, end - first);
		pmucnt_rec_put_number(out, gap);
	}
	pmucnt_rec_put_number(out, 0);
}

struct rec_input pmucnt_rec_get_bytes(struct rec_input *in, size_t size)
{
	const struct rec_input part = { .data = in->data, .size = size };

	if (in->failed || size > in->size) {
		in->failed = true;
		return (struct rec_input){ .data = in->data, .failed = true };
	}
	in->data += size;
	in->size -= size;
	return part;
}

uint64_t pmucnt_rec_get_number(struct rec_input *in, uint64_t max)
{
	uint64_t number = 0;

	for (unsigned int shift = 0; shift < 64 && in->size && !in->failed; shift += 7) {
		const uint8_t byte = *in->data++;

		in->size--;
		number |= (uint64_t)(byte & ~LEB128_MORE) << shift;
		if (number > max)
			break;
		if (!(byte & LEB128_MORE))
			return number;
	}
	in->failed = true;
	return 0;
}

void pmucnt_rec_get_string(struct rec_input *in, char string[REC_STRING_SIZE])
{
	const size_t length = pmucnt_rec_get_number(in, REC_STRING_SIZE - 1);
	const struct rec_input text = pmucnt_rec_get_bytes(in, length);

	memcpy(string, text.data, text.size);
	string[text.size] = '\0';
}

static int get_runs(struct rec_input *in, struct pmucnt_cpuset *cpus)
{
	unsigned int cpu = 0;

	for (;;) {
		unsigned int length = pmucnt_rec_get_number(in, PMUCNT_MAX_CPUS - cpu);

		if (!length)
			return in->failed ? -EBADMSG : 0;
		cpu += pmucnt_rec_get_number(in, PMUCNT_MAX_CPUS - cpu - length);
		for (; length; length--) {
			const int err = pmucnt_cpuset_add(cpus, cpu++);

			if (err)
				return err;
		}
	}
}

int pmucnt_rec_get_cpus(struct rec_input *in, struct pmucnt_cpuset **cpus)
{
	struct pmucnt_cpuset *new;
	int err = pmucnt_cpuset_new(&new);

	if (err)
		return err;
	err = get_runs(in, new);
	if (err) {
		pmucnt_cpuset_free(new);
		return err;
	}
	*cpus = new;
	return 0;
}
