// SPDX-License-Identifier: LGPL-2.1-or-later
/* Selecting instruments, and the results that come later: the scheduler's and the application's. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "thread.h"

#define DEFAULT_INSTRUMENTS "wall_clock_timer,pmu"
#define TRACE_INSTRUMENTS "wall_clock_timestamps,scheduler_timestamps,pmu"
#define CUSTOM_NAME_MAX 63

struct pmucnt_instrument pmucnt__instruments[APP_METRICS_MAX];
struct app_selection pmucnt__selection;

/* Under the lock. An instrument keeps its index, and its totals, when it is deselected. */
static unsigned int nr_instruments;
static uint32_t selected, timestamps;
static bool select_all, environment_chose;

static int find_instrument(const char *name)
{
	for (unsigned int i = 0; i < nr_instruments; i++)
		if (!strcmp(pmucnt__map.metrics[i].name, name))
			return (int)i;
	return -ENOENT;
}

static int too_many(void)
{
	return pmucnt_fail(-E2BIG, "a process has at most %u instruments", APP_METRICS_MAX);
}

static void define_instrument(unsigned int index, struct app_choice *choice)
{
	const enum app_source source = choice->instrument.source;
	struct app_metric *metric = &pmucnt__map.metrics[index];

	pmucnt__instruments[index] = choice->instrument;
	choice->instrument.event = NULL;
	*metric = choice->metric;
	if (source == SOURCE_CUSTOM)
		metric->flags = APP_METRIC_LATE;
	else if (source == SOURCE_SCHEDULER)
		metric->flags = APP_METRIC_LATE | APP_METRIC_WORKLOAD;
	else
		metric->state = source == SOURCE_UNKNOWN ? PMUCNT_APP_UNKNOWN : PMUCNT_APP_PENDING;
	if (index == nr_instruments)
		store_release(&pmucnt__map.header->nr_metrics, ++nr_instruments);
}

static uint32_t instruments_of(enum app_source source)
{
	uint32_t mask = 0;

	for (unsigned int i = 0; i < nr_instruments; i++)
		mask |= (uint32_t)(pmucnt__instruments[i].source == source) << i;
	return mask;
}

/* Tell the threads and the watchers. */
static void announce_selection(void)
{
	struct app_selection *to = &pmucnt__selection;
	const uint32_t custom = instruments_of(SOURCE_CUSTOM);
	const uint32_t scheduler = instruments_of(SOURCE_SCHEDULER);
	uint32_t traced = timestamps;

	if (select_all)
		selected |= custom;
	for (unsigned int i = 0; i < nr_instruments; i++) {
		struct app_metric *metric = &pmucnt__map.metrics[i];

		metric->flags = (metric->flags & ~APP_METRIC_SELECTED) |
				(selected & 1U << i ? APP_METRIC_SELECTED : 0);
		if (timestamps && (custom & selected & 1U << i) && metric->unit == PMUCNT_UNIT_TIME)
			traced |= 1U << i;
	}
	store_release(&to->metered,
		      selected & ~(custom | scheduler | instruments_of(SOURCE_UNKNOWN)));
	store_release(&to->custom, selected & custom);
	store_release(&to->scheduler, selected & scheduler);
	store_release(&to->traced, traced);
	store_release(&to->generation, (to->generation + 2) | 1);
}

/* A name that the parser did not know may be the application's own, now or (if @lenient) later. */
static int check_choices(struct app_choices *choices, bool lenient)
{
	unsigned int needed = nr_instruments;

	for (unsigned int i = 0; i < choices->count; i++) {
		struct app_choice *choice = &choices->list[i];
		const int index = find_instrument(choice->metric.name);

		needed += index < 0;
		if (choice->instrument.source != SOURCE_UNKNOWN)
			continue;
		if (index >= 0 && pmucnt__instruments[index].source == SOURCE_CUSTOM) {
			choice->metric.unit = pmucnt__map.metrics[index].unit;
			if (pmucnt__choice_scale(&choice->metric))
				return -EINVAL;
		} else if (!lenient) {
			return pmucnt_fail(-ENOENT, "unknown instrument or event '%s'",
					   choice->metric.name);
		}
	}
	return needed > APP_METRICS_MAX ? too_many() : 0;
}

static void apply_choices(struct app_choices *choices)
{
	selected = 0;
	timestamps = 0;
	select_all = choices->all;
	for (unsigned int i = 0; i < choices->count; i++) {
		struct app_choice *choice = &choices->list[i];
		int index = find_instrument(choice->metric.name);

		if (index < 0) {
			index = (int)nr_instruments;
			define_instrument(index, choice);
		}
		pmucnt__map.metrics[index].scale = choice->metric.scale;
		selected |= 1U << index;
		timestamps |= (uint32_t)choice->traced << index;
	}
	announce_selection();
}

static int select_names(const char *names, bool from_environment)
{
	struct app_choices choices;
	int err = pmucnt__choices_parse(names, &choices);

	if (err)
		return err;
	pmucnt__app_lock();
	err = check_choices(&choices, from_environment);
	if (!err && !environment_chose) {
		apply_choices(&choices);
		environment_chose = from_environment;
	}
	pmucnt__app_unlock();
	pmucnt__choices_free(&choices);
	return err;
}

static void select_first(void)
{
	const char *names = secure_getenv("PMUCNT_INSTRUMENTS");
	const char *trace = secure_getenv("PMUCNT_TRACE");

	if (names && *names) {
		if (!select_names(names, true))
			return;
		pmucnt__environment_complain("PMUCNT_INSTRUMENTS");
	}
	select_names(trace && *trace ? TRACE_INSTRUMENTS : DEFAULT_INSTRUMENTS, false);
}

/* Apart from the rest of the set-up, so that a program without regions parses no event. */
void pmucnt__instruments_init(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, select_first);
}

int pmucnt_instruments_select(const char *names)
{
	const int err = pmucnt__app_init();

	if (err)
		return err;
	if (!names)
		return pmucnt_fail(-EINVAL, "no instruments were named");
	pmucnt__instruments_init();
	return select_names(names, false);
}

/* A good name is one that a list would leave as it is, and take for nothing else. */
static int check_custom_name(const char *name)
{
	const size_t len = name ? strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_") : 0;
	struct app_choices choices;
	int err;

	if (!len || len > CUSTOM_NAME_MAX || name[len])
		return pmucnt_fail(-EINVAL, "an instrument's name is 1 to %d of a-z, 0-9 and _",
				   CUSTOM_NAME_MAX);
	err = pmucnt__choices_parse(name, &choices);
	if (err)
		return err;
	if (choices.count != 1 || choices.list[0].instrument.source != SOURCE_UNKNOWN)
		err = pmucnt_fail(-EEXIST, "'%s' is already an instrument or an event", name);
	else if (choices.list[0].metric.scale)
		err = pmucnt_fail(-EINVAL, "'%s' ends in a scale suffix", name);
	pmucnt__choices_free(&choices);
	return err;
}

static int add_custom(struct app_choice *choice, struct pmucnt_instrument **instrument)
{
	int index = find_instrument(choice->metric.name);

	if (index >= 0 && pmucnt__instruments[index].source != SOURCE_UNKNOWN)
		return pmucnt_fail(-EEXIST, "'%s' is already an instrument", choice->metric.name);
	if (index < 0 && nr_instruments == APP_METRICS_MAX)
		return too_many();
	if (index >= 0) {
		choice->metric.scale = pmucnt__map.metrics[index].scale;
		pmucnt__choice_scale(&choice->metric);
	} else {
		index = (int)nr_instruments;
	}
	define_instrument(index, choice);
	announce_selection();
	*instrument = &pmucnt__instruments[index];
	return 0;
}

int pmucnt_instrument_register(const char *name, const struct pmucnt_instrument_options *options,
			       struct pmucnt_instrument **instrument)
{
	struct app_choice choice = { .instrument.source = SOURCE_CUSTOM };
	struct pmucnt_instrument_options *own = &choice.instrument.options;
	int err = sized_copy(own, sizeof(*own), options);

	if (!err)
		err = check_custom_name(name);
	if (!err)
		err = pmucnt__app_init();
	if (err)
		return err;
	if ((unsigned int)own->unit > PMUCNT_UNIT_RATIO || own->flags || !isfinite(own->scale) ||
	    own->scale < 0)
		return pmucnt_fail(-EINVAL, "bad unit, flags or scale for an instrument");
	if (own->scale == 0)
		own->scale = 1;
	memcpy(choice.metric.name, name, strlen(name));
	choice.metric.unit = own->unit;

	pmucnt__instruments_init();
	pmucnt__app_lock();
	err = add_custom(&choice, instrument);
	pmucnt__app_unlock();
	return err;
}

void pmucnt__instruments_flush(void)
{
	for_each_bit(i, load_acquire(&pmucnt__selection.custom)) {
		const struct pmucnt_instrument_options *options = &pmucnt__instruments[i].options;

		if (options->flush)
			options->flush(options->data);
	}
}

void pmucnt_instrument_sync(struct pmucnt_instrument *instrument, uint64_t reading)
{
	const uint64_t now = app_clock_ns(CLOCK_MONOTONIC);

	pmucnt__app_lock();
	instrument->sync_reading = reading;
	instrument->sync_ns = now;
	pmucnt__app_unlock();
}

/* Returns INT64_MAX for what does not fit. */
static uint64_t scale_steps(const struct pmucnt_instrument *instrument, uint64_t steps)
{
	const double scaled = (double)steps * instrument->options.scale + 0.5;

	if (scaled >= 0x1p63)
		return INT64_MAX;
	return instrument->options.scale == 1 ? steps : (uint64_t)scaled;
}

static uint64_t to_monotonic(const struct pmucnt_instrument *instrument, uint64_t reading)
{
	uint64_t ns, sync;

	pmucnt__app_lock();
	ns = instrument->sync_ns;
	sync = instrument->sync_reading;
	pmucnt__app_unlock();
	if (reading >= sync)
		return ns + scale_steps(instrument, reading - sync);
	return ns - scale_steps(instrument, sync - reading);
}

static bool is_traced(unsigned int index)
{
	return load_relaxed(&pmucnt__selection.traced) & 1U << index;
}

static int add_result(const struct pmucnt_region *region, unsigned int index, uint64_t start_ns,
		      uint64_t amount)
{
	const struct app_item *item = (const struct app_item *)region;
	const struct app_thread *thread;
	uint64_t *slots;

	if (!item_offset(item))
		return 0;
	thread = app_thread();
	if (!thread)
		return pmucnt__thread_error();
	slots = (uint64_t *)thread->slots + item->slot + REGION_METRIC(index);
	slot_add(&slots[METRIC_TOTAL], amount);
	slot_add(&slots[METRIC_COUNTED], 1);
	if (is_traced(index))
		pmucnt__trace_add(item, index, thread->tid, start_ns, amount);
	return 0;
}

static int bad_span(void)
{
	return pmucnt_fail(-EINVAL, "the result ends before it starts, or is too large");
}

int pmucnt_instrument_submit(const struct pmucnt_instrument *instrument,
			     const struct pmucnt_region *region, uint64_t start, uint64_t end)
{
	const unsigned int index = instrument - pmucnt__instruments;
	const uint64_t amount = scale_steps(instrument, end - start);

	if (end < start || amount == INT64_MAX)
		return bad_span();
	if (!(load_acquire(&pmucnt__selection.custom) & 1U << index))
		return 0;
	return add_result(region, index, is_traced(index) ? to_monotonic(instrument, start) : 0,
			  amount);
}

int pmucnt_workload_report(const struct pmucnt_region *region, uint64_t start_ns, uint64_t end_ns)
{
	const uint32_t scheduler = load_acquire(&pmucnt__selection.scheduler);

	if (end_ns < start_ns || end_ns - start_ns >= INT64_MAX)
		return bad_span();
	if (!scheduler)
		return 0;
	return add_result(region, __builtin_ctz(scheduler), start_ns, end_ns - start_ns);
}
