// SPDX-License-Identifier: LGPL-2.1-or-later
/* The calls that name what is counted. Each sets up the process, as it may be the first. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "app/write/choice.h"
#include "app/write/group.h"
#include "app/write/instrument.h"
#include "app/write/lock.h"
#include "app/write/registry.h"
#include "util/fail.h"
#include "util/sized.h"
#include "environment.h"
#include "layout.h"
#include "process.h"
#include "select.h"

#define CUSTOM_NAME_MAX 63

static int register_item(const char *group, const char *name, const struct app_item *wanted,
			 const double *bounds, bool any, struct app_item **item)
{
	int err = pmucnt__group_check(group);

	if (!err)
		err = pmucnt__name_check("name", name, PMUCNT_NAME_MAX);
	if (!err)
		err = pmucnt__app_init();
	if (err)
		return err;
	pmucnt__app_lock();
	err = pmucnt__item_register(group, name, wanted, bounds, any, item);
	pmucnt__app_unlock();
	return err;
}

static int check_counter(const struct pmucnt_counter_options *options)
{
	const size_t size = options->type > PMUCNT_COUNTER_DOUBLE ? 4 : 8;

	if ((unsigned int)options->type > PMUCNT_COUNTER_FLOAT ||
	    (unsigned int)options->unit > PMUCNT_UNIT_RATIO ||
	    (unsigned int)options->kind > PMUCNT_COUNTER_CONSTANT ||
	    (options->flags & ~PMUCNT_COUNTER_TOTAL))
		return pmucnt_fail(-EINVAL, "unknown type, unit, kind or flag for a counter");
	if (options->variable && options->callback)
		return pmucnt_fail(-EINVAL, "a counter has a variable or a callback, not both");
	if ((uintptr_t)options->variable % size)
		return pmucnt_fail(-EINVAL, "a counter's variable must be aligned to %zu bytes",
				   size);
	if (!isfinite(options->scale) || options->scale < 0)
		return pmucnt_fail(-EINVAL, "a counter's scale must be finite and not negative");
	if (!options->variable && !options->callback &&
	    (size == 4 || (options->scale != 0 && options->scale != 1)))
		return pmucnt_fail(-EINVAL, "only a variable or a callback has 32 bits or a scale");
	return 0;
}

static void describe_counter(const struct pmucnt_counter_options *options, struct app_item *item)
{
	*item = (struct app_item){
		.type = APP_ENTRY_COUNTER,
		.unit = options->unit,
		.kind = options->kind,
		.source_type = options->type,
		.scale = options->scale == 1 ? 0 : options->scale,
		.variable = options->variable,
		.callback = options->callback,
		.data = options->data,
	};
	if (options->type == PMUCNT_COUNTER_DOUBLE || options->type == PMUCNT_COUNTER_FLOAT)
		item->flags |= APP_ENTRY_DOUBLE;
	if (options->flags & PMUCNT_COUNTER_TOTAL)
		item->flags |= APP_ENTRY_TOTAL;
	if (options->variable || options->callback)
		item->flags |= APP_ENTRY_PUBLISHED;
	else if (options->kind != PMUCNT_COUNTER_CONSTANT)
		item->nr_slots = options->type == PMUCNT_COUNTER_DOUBLE ? 2 : 1;
}

int pmucnt_counter_register(const char *group, const char *name,
			    const struct pmucnt_counter_options *options,
			    struct pmucnt_counter **counter)
{
	struct app_item wanted, *item = (struct app_item *)&pmucnt__no_item;
	struct pmucnt_counter_options own;
	int err = sized_copy(&own, sizeof(own), options);

	if (!err)
		err = check_counter(&own);
	if (!err) {
		describe_counter(&own, &wanted);
		err = register_item(group, name, &wanted, NULL, !options, &item);
	}
	*counter = &item->head;
	return err;
}

static int check_value(const struct pmucnt_value_options *options)
{
	if ((unsigned int)options->unit > PMUCNT_UNIT_RATIO)
		return pmucnt_fail(-EINVAL, "unknown unit for a value");
	if (options->nr_bounds > PMUCNT_BOUNDS_MAX)
		return pmucnt_fail(-E2BIG, "a histogram has at most %d bounds", PMUCNT_BOUNDS_MAX);
	for (unsigned int i = 0; i < options->nr_bounds; i++)
		if (!options->bounds || !isfinite(options->bounds[i]) ||
		    (i && options->bounds[i] <= options->bounds[i - 1]))
			return pmucnt_fail(-EINVAL, "a histogram's bounds must be finite and rise");
	return 0;
}

int pmucnt_value_register(const char *group, const char *name,
			  const struct pmucnt_value_options *options, struct pmucnt_value **value)
{
	struct app_item *item = (struct app_item *)&pmucnt__no_item;
	struct pmucnt_value_options own;
	int err = sized_copy(&own, sizeof(own), options);

	if (!err)
		err = check_value(&own);
	if (!err) {
		const struct app_item wanted = {
			.type = APP_ENTRY_VALUE,
			.unit = own.unit,
			.nr_bounds = own.nr_bounds,
			.nr_slots = VALUE_SLOTS(own.nr_bounds),
		};

		err = register_item(group, name, &wanted, own.bounds, !options, &item);
	}
	*value = (struct pmucnt_value *)item;
	return err;
}

int pmucnt_region_register(const char *group, const char *name, struct pmucnt_region **region)
{
	struct app_item *item = (struct app_item *)&pmucnt__no_item;
	int err;

	/* Even the handle of a refused name can be begun and ended, which takes a thread's block. */
	pmucnt__app_init();
	err = register_item(group, name, &pmucnt__region_item, NULL, true, &item);
	if (!err)
		pmucnt__environment_select();
	*region = (struct pmucnt_region *)item;
	return err;
}

int pmucnt_group_enable(const char *group, bool enable)
{
	int err = group ? pmucnt__group_check(group) : 0;

	if (!err)
		err = pmucnt__app_init();
	if (err)
		return err;
	pmucnt__app_lock();
	err = pmucnt__items_enable(group, enable);
	pmucnt__app_unlock();
	return err;
}

bool pmucnt_group_enabled(const char *group)
{
	bool enabled;

	if (!group || pmucnt__app_init())
		return false;
	pmucnt__app_lock();
	enabled = pmucnt__group_is_enabled(group);
	pmucnt__app_unlock();
	return enabled;
}

int pmucnt_instruments_select(const char *names)
{
	const int err = pmucnt__app_init();

	if (err)
		return err;
	if (!names)
		return pmucnt_fail(-EINVAL, "no instruments were named");
	pmucnt__environment_select();
	return pmucnt__instruments_select(names, false);
}

/* A good name is one that a list would leave as it is, and take for nothing else. */
static int check_custom_name(const char *name, bool *was_builtin)
{
	const size_t len = name ? strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_") : 0;
	struct app_choices choices;
	int err;

	if (!len || len > CUSTOM_NAME_MAX || name[len])
		return pmucnt_fail(-EINVAL, "an instrument's name is 1 to %d of a-z, 0-9 and _",
				   CUSTOM_NAME_MAX);
	*was_builtin = pmucnt__choice_yield(name);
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

int pmucnt_instrument_register(const char *name, const struct pmucnt_instrument_options *options,
			       struct pmucnt_instrument **instrument)
{
	struct app_choice choice = { .instrument.source = SOURCE_CUSTOM };
	struct pmucnt_instrument_options *own = &choice.instrument.options;
	int err = sized_copy(own, sizeof(*own), options);
	bool was_builtin = false;

	if (!err)
		err = check_custom_name(name, &was_builtin);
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

	pmucnt__environment_select();
	pmucnt__app_lock();
	err = pmucnt__instrument_add(&choice, instrument);
	pmucnt__app_unlock();
	if (was_builtin)
		pmucnt__environment_select_again();
	return err;
}
