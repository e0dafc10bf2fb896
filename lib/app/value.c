// SPDX-License-Identifier: LGPL-2.1-or-later
/* Values: the count, sum, range and histogram of samples. */
#include <math.h>

#include "thread.h"

static int check_options(const struct pmucnt_value_options *options)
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
		err = check_options(&own);
	if (!err) {
		const struct app_item wanted = {
			.type = APP_ENTRY_VALUE,
			.unit = own.unit,
			.nr_bounds = own.nr_bounds,
			.nr_slots = VALUE_SLOTS(own.nr_bounds),
		};

		err = pmucnt__item_register(group, name, &wanted, own.bounds, !options, &item);
	}
	*value = (struct pmucnt_value *)item;
	return err;
}

static unsigned int bucket_of(const struct app_item *item, double sample)
{
	const double *bounds = pmucnt__map.bounds + item->slot;
	unsigned int low = 0, high = item->nr_bounds;

	while (low < high) {
		const unsigned int middle = (low + high) / 2;

		if (sample <= bounds[middle])
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

static double slot_double(const uint64_t *slot)
{
	return slot_to_double(load_relaxed(slot));
}

int pmucnt_value_record(const struct pmucnt_value *value, double sample)
{
	const struct app_item *item = (const struct app_item *)value;
	const uint32_t offset = item_offset(item);
	const struct app_thread *thread;
	uint64_t *slots, sequence;

	if (!isfinite(sample))
		return pmucnt_fail(-EINVAL, "the sample is not a finite number");
	if (!offset)
		return 0;
	thread = app_thread();
	if (!thread)
		return pmucnt__thread_error();

	slots = (uint64_t *)(thread->slots + offset);
	sequence = load_relaxed(&slots[VALUE_SEQUENCE]);
	store_relaxed(&slots[VALUE_SEQUENCE], sequence + 1);
	store_release(&slots[VALUE_SUM], double_to_slot(slot_double(&slots[VALUE_SUM]) + sample));
	if (!sequence || sample < slot_double(&slots[VALUE_MIN]))
		store_release(&slots[VALUE_MIN], double_to_slot(sample));
	if (!sequence || sample > slot_double(&slots[VALUE_MAX]))
		store_release(&slots[VALUE_MAX], double_to_slot(sample));
	if (item->nr_bounds)
		slot_add(&slots[VALUE_BUCKETS + bucket_of(item, sample)], 1);
	store_release(&slots[VALUE_SEQUENCE], sequence + 2);
	return 0;
}
