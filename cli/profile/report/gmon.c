// SPDX-License-Identifier: GPL-2.0-only
/*
 * gmon.out, for gprof: histograms of one binary's link-time addresses, in that binary's byte order
 * and address size, and arcs between its functions. Nobody counted calls, so an arc gives the samples
 * that were taken during them. gprof shares a function's time among its callers by those numbers.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "array.h"
#include "view.h"

#define GMON_VERSION 1
#define GMON_HEADER_SPARE 12
#define GMON_TAG_HISTOGRAM 0
#define GMON_TAG_ARC 1
#define GMON_DIMENSION_SIZE 15

/* gprof measures addresses in units of two bytes, so no bin can be finer. */
#define BIN_BYTES 2
#define RECORD_BINS 128
#define RECORD_BYTES ((uint64_t)BIN_BYTES * RECORD_BINS)

/* gprof's unit of time is a second, or here a thousand million events. */
#define PERIOD_PER_UNIT 1e9

struct bin_key {
	uint64_t binary;
	uint64_t address;
	uint64_t caller; /* 0, unless the bin is an arc to the function at @address */
};

struct bin {
	uint64_t address, caller;
	struct view_sum sum;
	const struct binary *binary;
	const char *object;
};

struct gmon {
	FILE *out;
	const struct binary_info *info;
	char dimension[GMON_DIMENSION_SIZE + 1];
	uint32_t rate; /* counts for each unit */
};

static void add_to_bin(struct view *view, const struct hit *hit, uint64_t address, uint64_t caller)
{
	const struct place *const place = hit->stack.places[0];
	const struct bin_key key = { (uintptr_t)place->binary, address, caller };
	struct bin *const bin = intern_get(&view->sums, &key, sizeof(key));

	bin->binary = place->binary;
	bin->object = place->object;
	bin->address = address;
	bin->caller = caller;
	view_sum_add(view, &bin->sum, hit, true);
}

/* An arc passes over the frames of other binaries, as from a function to its qsort() callback. */
static void add(struct view *view, const struct hit *hit)
{
	const struct place *callee = hit->stack.places[0];

	if (!callee->binary)
		return;
	add_to_bin(view, hit, callee->address - callee->address % BIN_BYTES, 0);
	for (size_t i = 1; i < hit->stack.depth; i++) {
		const struct place *const caller = hit->stack.places[i];
		const struct symbol *function;

		if (caller->binary != callee->binary)
			continue;
		function = binary_symbol(callee->binary, callee->address);
		if (function && caller->function && caller->address)
			add_to_bin(view, hit, function->span.start, caller->address);
		callee = caller;
	}
}

/* gmon.out describes one binary: the busiest selected program, or else the busiest library. */
static struct bin choose_binary(const struct view *view)
{
	struct intern binaries = { .value_size = sizeof(struct weight) };
	struct bin best = {};

	for (uint32_t i = 0; i < view->sums.count; i++) {
		const struct bin_key *key = intern_key(&view->sums, i, NULL);
		const struct bin *bin = intern_value(&view->sums, i);
		struct weight *sum = intern_get(&binaries, &key->binary, sizeof(key->binary));
		int rank = 1;

		if (bin->caller)
			continue;
		sum->samples += bin->sum.self.samples;
		sum->period = add_saturating(sum->period, bin->sum.self.period);
		if (best.binary)
			rank = binary_info(bin->binary)->is_program -
			       binary_info(best.binary)->is_program;
		if (rank > 0 || (!rank && sum->period >= best.sum.self.period))
			best = (struct bin){ .sum.self = *sum,
					     .binary = bin->binary,
					     .object = bin->object };
	}
	intern_clear(&binaries);
	return best;
}

static void put(const struct gmon *gmon, uint64_t value, unsigned int size)
{
	for (unsigned int i = 0; i < size; i++)
		putc((uint8_t)(value >> 8 * (gmon->info->big_endian ? size - 1 - i : i)),
		     gmon->out);
}

static void put_address(const struct gmon *gmon, uint64_t address)
{
	put(gmon, address, gmon->info->wide ? 8 : 4);
}

/* gprof adds up records of the same range, which is how a bin can pass 65,535. */
static void put_records(const struct gmon *gmon, uint64_t start, uint64_t counts[RECORD_BINS])
{
	bool more;

	do {
		more = false;
		put(gmon, GMON_TAG_HISTOGRAM, 1);
		put_address(gmon, start);
		put_address(gmon, start + RECORD_BYTES);
		put(gmon, RECORD_BINS, 4);
		put(gmon, gmon->rate, 4);
		fwrite(gmon->dimension, 1, GMON_DIMENSION_SIZE, gmon->out);
		putc(gmon->dimension[0], gmon->out);
		for (size_t i = 0; i < RECORD_BINS; i++) {
			const uint64_t part = MIN(counts[i], UINT16_MAX);

			put(gmon, part, 2);
			counts[i] -= part;
			more |= counts[i] != 0;
		}
	} while (more);
}

/* Round the running total and not each bin, so that errors do not add up across a function. */
static void put_histograms(const struct gmon *gmon, const struct bin *bins, size_t count)
{
	uint64_t counts[RECORD_BINS] = {}, written = 0;
	double exact = 0;

	for (size_t i = 0; i < count; i++) {
		const uint64_t offset = bins[i].address % RECORD_BYTES;
		const uint64_t start = bins[i].address - offset;

		exact += (double)bins[i].sum.self.period * gmon->rate / PERIOD_PER_UNIT;
		counts[offset / BIN_BYTES] = llround(exact) - written;
		written = llround(exact);
		if (i + 1 == count || bins[i + 1].address - start >= RECORD_BYTES)
			put_records(gmon, start, counts);
	}
}

static void put_arcs(const struct gmon *gmon, const struct view *view, const struct binary *binary)
{
	for (uint32_t i = 0; i < view->sums.count; i++) {
		const struct bin *arc = intern_value(&view->sums, i);
		const double count = (double)arc->sum.self.period * gmon->rate / PERIOD_PER_UNIT;

		if (arc->binary != binary || !arc->caller)
			continue;
		put(gmon, GMON_TAG_ARC, 1);
		put_address(gmon, arc->caller);
		put_address(gmon, arc->address);
		put(gmon, (uint32_t)fmin(fmax(round(count), 1), UINT32_MAX), 4);
	}
}

static void print(const struct view *view, const struct totals *totals, FILE *out)
{
	const struct bin chosen = choose_binary(view);
	struct gmon gmon = { .out = out, .dimension = "seconds" };
	struct bin *bins = NULL;
	size_t count = 0;
	double rate;

	for (uint32_t i = 0; i < view->sums.count; i++) {
		const struct bin *bin = intern_value(&view->sums, i);

		if (bin->binary == chosen.binary && !bin->caller)
			*array_push(bins, count) = *bin;
	}
	if (!bins)
		return;
	qsort(bins, count, sizeof(*bins), compare_addresses);

	/* One count is an average sample. */
	rate = PERIOD_PER_UNIT * (double)chosen.sum.self.samples / (double)chosen.sum.self.period;
	gmon.rate = (uint32_t)fmin(fmax(round(rate), 1), INT32_MAX);
	gmon.info = binary_info(chosen.binary);
	if (!totals->is_clock) {
		memset(gmon.dimension, 0, sizeof(gmon.dimension));
		snprintf(gmon.dimension, GMON_DIMENSION_SIZE, "G%s", totals->event);
	}
	fputs("gmon", out);
	put(&gmon, GMON_VERSION, 4);
	for (size_t i = 0; i < GMON_HEADER_SPARE; i++)
		putc(0, out);
	put_histograms(&gmon, bins, count);
	put_arcs(&gmon, view, chosen.binary);
	free(bins);
	cli_warn("the histogram is of %s, which has %" PRIu64 " of the %" PRIu64 " samples",
		 chosen.object, chosen.sum.self.samples, totals->selected.samples);
	if (totals->with_callers)
		cli_warn(
			"what gprof shows as calls are samples, not calls; ignore its times per call");
}

const struct view_type view_gmon = { NEED_STACK, sizeof(struct bin), add, print, NULL };
