// SPDX-License-Identifier: LGPL-2.1-or-later
/* Defining instruments, and selecting those that measure regions. */
#include <errno.h>
#include <string.h>

#include "util/fail.h"
#include "instrument.h"
#include "lock.h"
#include "map.h"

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

/* Publish the selection to threads, in pmucnt__selection, and to watchers, in the metrics. */
static void announce_selection(void)
{
	struct app_selection *to = &pmucnt__selection;
	const uint32_t custom = instruments_of(SOURCE_CUSTOM);
	const uint32_t scheduler = instruments_of(SOURCE_SCHEDULER);
	const uint32_t gpu = instruments_of(SOURCE_GPU) & selected;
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
		      selected & ~(custom | scheduler | gpu | instruments_of(SOURCE_UNKNOWN)));
	store_release(&to->custom, (selected & custom) | (gpu & -gpu));
	store_release(&to->gpu, gpu);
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

int pmucnt__instruments_apply(struct app_choices *choices, bool from_environment)
{
	int err;

	pmucnt__app_lock();
	err = check_choices(choices, from_environment);
	if (!err && (from_environment || !environment_chose)) {
		apply_choices(choices);
		environment_chose = from_environment;
	}
	pmucnt__app_unlock();
	return err;
}

int pmucnt__instrument_add(struct app_choice *choice, struct pmucnt_instrument **instrument)
{
	int index = find_instrument(choice->metric.name);

	/* The library's own makes way, but keeps its index for the calls that are open. */
	if (index >= 0 && pmucnt__instruments[index].source == SOURCE_GPU) {
		char *const name = pmucnt__map.metrics[index].name;

		memcpy(name + strlen(name), ":builtin", sizeof(":builtin"));
		index = -ENOENT;
	}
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

void pmucnt__instruments_flush(void)
{
	for_each_bit(i, load_acquire(&pmucnt__selection.custom)) {
		const struct pmucnt_instrument_options *options = &pmucnt__instruments[i].options;

		if (options->flush)
			options->flush(options->data);
	}
}
