// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Regions. A call ends by setting its region's total to what it was at the begin plus the call's
 * own cost. That overwrites what recursive calls inside it had added, so recursion counts once.
 *
 * Meters are read in order at a begin and in reverse at an end, so clocks stay outside events.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "app/layout.h"
#include "util/fail.h"
#include "util/macros.h"
#include "choice.h"
#include "instrument.h"
#include "lock.h"
#include "map.h"
#include "meter.h"
#include "region.h"
#include "registry.h"
#include "thread.h"
#include "trace.h"

#define FRAMES_MIN 8U
#define COST_TRIALS 5
#define COST_PAIRS 4

#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define SLOW_PATH __attribute__((noinline, cold))

_Static_assert(SLOT_SCRATCH + REGION_BEGUN < SLOTS_RESERVED, "the scratch region must fit");

static const struct app_item scratch = { .head.offset = SLOT_SCRATCH * sizeof(uint64_t) };

/* A read of @meter failed, so no call that is now open gets a count from it. */
static SLOW_PATH void lose_meter(struct app_thread *thread, const struct app_meter *meter)
{
	for (unsigned int i = 0; i < thread->depth; i++)
		thread->frames[i].lost |= 1U << (meter - thread->meters);
}

/* What a begin and an end add to this meter, or METER_NO_READING. */
static uint64_t measure_cost(struct app_meter *meter)
{
	const struct pmucnt_region *region = (const struct pmucnt_region *)&scratch;
	uint64_t idle = UINT64_MAX, busy = UINT64_MAX;

	/* The least of several trials is free of interrupts and cold caches. */
	for (int trial = 0; trial < COST_TRIALS; trial++) {
		uint64_t readings[3];

		for (int i = 0; i < 3; i++) {
			for (int pair = 0; i == 2 && pair < COST_PAIRS; pair++) {
				pmucnt_region_begin(region);
				pmucnt_region_end(region);
			}
			if (!meter_read(meter, &readings[i]))
				return METER_NO_READING;
		}
		idle = MIN(idle, readings[1] - readings[0]);
		busy = MIN(busy, readings[2] - readings[1]);
	}
	return busy > idle ? (busy - idle) / COST_PAIRS : 0;
}

/* Return false if the selection changed meanwhile, which sends each begin down its slow path. */
static bool measure_costs(struct app_thread *thread)
{
	for (struct app_meter *meter = thread->meters; meter < thread->meters_end; meter++) {
		struct app_metric *metric = &pmucnt__map.metrics[meter->index];
		const uint64_t cost = measure_cost(meter);

		if (thread->generation != load_relaxed(&pmucnt__selection.generation))
			return false;
		if (cost == METER_NO_READING)
			continue;
		pmucnt__app_lock();
		metric->cost = cost;
		metric->flags |= APP_METRIC_HAS_COST;
		pmucnt__app_unlock();
	}
	return true;
}

static void open_meters(struct app_thread *thread, uint32_t metered)
{
	pmucnt__thread_close_meters(thread);
	thread->metered = metered;
	/* In this order the wall clock, if there is one, is the first meter. */
	for (enum app_source source = SOURCE_CLOCK; source <= SOURCE_EVENT; source++) {
		for_each_bit(i, metered) {
			if (pmucnt__instruments[i].source == source &&
			    pmucnt__meter_open(thread->meters_end, i))
				thread->meters_end++;
		}
	}
	for (unsigned int i = 0; i < thread->depth; i++)
		thread->frames[i].lost = UINT16_MAX;
}

static void adopt_selection(struct app_thread *thread)
{
	/* The first thread to open a set of meters measures their cost for all. */
	static uint32_t measured;
	struct app_selection selection;
	bool measure;

	pmucnt__app_lock();
	selection = pmucnt__selection;
	if (thread->metered != selection.metered)
		open_meters(thread, selection.metered);
	measure = measured != selection.metered;
	measured = selection.metered;
	pmucnt__app_unlock();

	thread->generation = selection.generation;
	thread->custom = 0;
	thread->traced = false;
	if (measure && !measure_costs(thread)) {
		pmucnt__app_lock();
		measured = 0;
		pmucnt__app_unlock();
	}
	thread->custom = selection.custom;
	thread->traced = selection.traced & selection.metered;
}

static bool add_frames(struct app_thread *thread)
{
	const unsigned int count = thread->nr_frames ? 2 * thread->nr_frames : FRAMES_MIN;
	struct app_frame *frames;

	if (count > PMUCNT_REGION_DEPTH_MAX)
		return false;
	pmucnt__app_lock();
	frames = realloc(thread->frames, count * sizeof(*frames));
	if (frames) {
		thread->frames = frames;
		thread->nr_frames = count;
	}
	pmucnt__app_unlock();
	return frames;
}

static SLOW_PATH int too_deep(void)
{
	return pmucnt_fail(-EOVERFLOW, "regions are nested too deeply");
}

/* A call that gets no frame cannot be measured. It is counted now, so that its row is not ok. */
static void count_unmeasured(const struct app_item *item)
{
	if (!item_offset(item))
		return;
	shared_slot_add(item->slot + REGION_SEQUENCE, 2);
	shared_slot_add(item->slot + REGION_BEGUN, 1);
}

/* Give the thread its slots, its meters and a free frame. */
static SLOW_PATH int prepare(const struct app_item *item)
{
	struct app_thread *thread = app_thread();
	const int saved_errno = errno;

	if (!thread) {
		count_unmeasured(item);
		return pmucnt_fail(-ENOSPC, "too many threads are counting, or memory is short");
	}
	if (thread->excess || (thread->depth == thread->nr_frames && !add_frames(thread))) {
		count_unmeasured(item);
		thread->excess++;
		return too_deep();
	}
	/* Hooks and traces must not see the scratch region, so they wait for a real one. */
	if (item != &scratch && thread->generation != load_relaxed(&pmucnt__selection.generation))
		adopt_selection(thread);
	errno = saved_errno;
	return 0;
}

/* The callbacks may enter regions of their own, which can move the frames. */
static __attribute__((noinline)) void call_begins(struct app_thread *thread, unsigned int depth)
{
	const struct pmucnt_region *region =
		(const struct pmucnt_region *)thread->frames[depth].region;

	for_each_bit(i, thread->custom) {
		const struct pmucnt_instrument_options *options = &pmucnt__instruments[i].options;
		const uint64_t cookie = options->begin ? options->begin(region, options->data) : 0;

		thread->frames[depth].cookies[i] = cookie;
		thread->frames[depth].hooked |= 1U << i;
	}
}

static __attribute__((noinline)) void call_ends(const struct app_frame *frame)
{
	const struct pmucnt_region *region = (const struct pmucnt_region *)frame->region;
	uint64_t cookies[APP_METRICS_MAX];

	memcpy(cookies, frame->cookies, sizeof(cookies));
	for_each_bit(i, frame->hooked) {
		const struct pmucnt_instrument_options *options = &pmucnt__instruments[i].options;

		if (options->end)
			options->end(region, cookies[i], options->data);
	}
}

/* No other thread writes a region's slots, so their owner may read them plainly. */
static uint64_t *metric_slots(char *region_slots, const struct app_meter *meter)
{
	return (uint64_t *)(region_slots + meter->offset);
}

static void start_meters(struct app_thread *thread, struct app_frame *frame)
{
	const struct app_meter *const last = thread->meters_end;
	char *const slots = thread->slots + frame->offset;
	uint64_t *const begun = (uint64_t *)slots + REGION_BEGUN;
	struct app_mark *mark = frame->marks;

	store_relaxed(begun, *begun + 1);
	for (struct app_meter *meter = thread->meters; meter < last; meter++, mark++) {
		uint64_t now;

		if (unlikely(!meter_read(meter, &now)))
			lose_meter(thread, meter);
		mark->total = metric_slots(slots, meter)[METRIC_TOTAL] - now;
		mark->self = now - meter->attributed;
	}
	if (unlikely(thread->traced))
		frame->start_ns = frame->marks[0].self + thread->meters[0].attributed;
}

int pmucnt_region_begin(const struct pmucnt_region *region)
{
	const struct app_item *item = (const struct app_item *)region;
	struct app_thread *thread = pmucnt__thread;
	struct app_frame *frame;

	if (unlikely(!thread || thread->depth == thread->nr_frames ||
		     thread->generation != load_relaxed(&pmucnt__selection.generation))) {
		const int err = prepare(item);

		if (err)
			return err;
		thread = pmucnt__thread;
	}

	frame = &thread->frames[thread->depth++];
	frame->region = item;
	frame->offset = item_offset(item);
	frame->lost = 0;
	frame->hooked = 0;
	frame->start_ns = 0;
	if (!frame->offset)
		return 0;
	if (unlikely(thread->custom)) {
		const unsigned int depth = thread->depth - 1;

		call_begins(thread, depth);
		frame = &thread->frames[depth];
	}
	start_meters(thread, frame);
	return 0;
}

/* Add what the call has cost. Unless it has @ended, it stays open and is not counted. */
static ALWAYS_INLINE void add_call(struct app_thread *thread, const struct app_frame *frame,
				   unsigned int lost, bool ended)
{
	const struct app_meter *const last = thread->meters_end;
	char *const slots = thread->slots + frame->offset;
	uint64_t *const sequence = (uint64_t *)slots + REGION_SEQUENCE;
	const struct app_mark *mark = frame->marks;
	const uint64_t before = *sequence;

	store_relaxed(sequence, before + 1);
	for (struct app_meter *meter = thread->meters; meter < last; meter++, mark++, lost >>= 1) {
		uint64_t *const metric = metric_slots(slots, meter);
		const uint64_t attributed = meter->reading - mark->self;
		const uint64_t total = mark->total + meter->reading;
		const uint64_t self = metric[METRIC_SELF] + attributed - meter->attributed;
		const uint64_t counted = metric[METRIC_COUNTED] + ended;

		if (lost & 1)
			continue;
		meter->attributed = attributed;
		store_release(&metric[METRIC_TOTAL], total);
		store_release(&metric[METRIC_SELF], self);
		store_release(&metric[METRIC_COUNTED], counted);
	}
	store_release(sequence, before + (ended ? 2 : 0));
}

static __attribute__((noinline)) void add_unusual_call(struct app_thread *thread,
						       const struct app_frame *frame, bool ended)
{
	const struct app_meter *clock = &thread->meters[0];

	add_call(thread, frame, frame->lost, ended);
	if (frame->start_ns && !(frame->lost & 1))
		pmucnt__trace_add(frame->region, clock->index, thread->tid, frame->start_ns,
				  clock->reading - frame->start_ns);
}

/* Every meter is read before any sum is done, so that the sums are not measured. */
static ALWAYS_INLINE void stop_meters(struct app_thread *thread, const struct app_frame *frame,
				      bool ended)
{
	for (struct app_meter *meter = thread->meters_end; meter > thread->meters;) {
		meter--;
		if (unlikely(!meter_read(meter, &meter->reading)))
			lose_meter(thread, meter);
	}
	if (unlikely(frame->lost || frame->start_ns) || !ended)
		add_unusual_call(thread, frame, ended);
	else
		add_call(thread, frame, 0, true);
}

static ALWAYS_INLINE void end_call(struct app_thread *thread, const struct app_frame *frame)
{
	if (frame->offset)
		stop_meters(thread, frame, true);
	thread->depth--;
	if (unlikely(frame->hooked))
		call_ends(frame);
}

/*
 * The calls inside that of @item were left by longjmp() or a switch of coroutine, at a moment that
 * nobody knows. Their cost stays with the call around them.
 */
static void unwind_to(struct app_thread *thread, const struct app_item *item)
{
	unsigned int depth = thread->depth;

	while (depth && thread->frames[depth - 1].region != item)
		depth--;
	while (depth && thread->depth > depth) {
		const struct app_frame *const frame = &thread->frames[--thread->depth];

		frame_abandon(thread, frame);
		call_ends(frame);
	}
	if (depth && thread->depth == depth)
		end_call(thread, &thread->frames[depth - 1]);
}

static SLOW_PATH int end_out_of_turn(struct app_thread *thread, const struct pmucnt_region *region)
{
	if (thread && thread->excess) {
		thread->excess--;
		return too_deep();
	}
	if (thread)
		unwind_to(thread, (const struct app_item *)region);
	return pmucnt_fail(-EINVAL, "the region was not this thread's innermost open one");
}

int pmucnt_region_end(const struct pmucnt_region *region)
{
	struct app_thread *thread = pmucnt__thread;
	const struct app_frame *frame;

	if (unlikely(!thread || !thread->depth || thread->excess))
		return end_out_of_turn(thread, region);
	frame = &thread->frames[thread->depth - 1];
	if (unlikely(frame->region != (const struct app_item *)region))
		return end_out_of_turn(thread, region);
	end_call(thread, frame);
	return 0;
}

void pmucnt__regions_settle(void)
{
	struct app_thread *const thread = pmucnt__thread;

	for (unsigned int i = thread ? thread->depth : 0; i--;) {
		if (thread->frames[i].offset)
			stop_meters(thread, &thread->frames[i], false);
		thread->frames[i].offset = 0;
	}
}
