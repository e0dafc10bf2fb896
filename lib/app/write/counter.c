// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Counters. A counter's value is its entry's plus its slots in every block. One of type double has
 * an integer slot as well, so that the inline add need not know the type.
 */
#include <errno.h>
#include <math.h>
#include <pthread.h>

#include "app/layout.h"
#include "util/clock.h"
#include "util/fail.h"
#include "counter.h"
#include "instrument.h"
#include "lock.h"
#include "map.h"
#include "thread.h"

/* Held while variables are read and callbacks run. Recursive, so that these may unregister. */
static pthread_mutex_t publisher_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool publishing;

static struct app_item *to_item(const struct pmucnt_counter *counter)
{
	return (struct app_item *)counter;
}

static bool is_double(const struct app_item *item)
{
	return item->flags & APP_ENTRY_DOUBLE;
}

static int drop_reference(struct app_item *item)
{
	int err = 0;

	pmucnt__app_lock();
	if (item->type != APP_ENTRY_COUNTER)
		err = pmucnt_fail(-EINVAL, "the counter is not registered");
	else if (!--item->references)
		pmucnt__item_remove(item);
	pmucnt__app_unlock();
	return err;
}

int pmucnt_counter_unregister(struct pmucnt_counter *counter)
{
	struct app_item *item = to_item(counter);
	int err;

	if (!item)
		return pmucnt_fail(-EINVAL, "the counter is not registered");
	if (!(item->flags & APP_ENTRY_PUBLISHED))
		return drop_reference(item);
	pthread_mutex_lock(&publisher_lock);
	err = drop_reference(item);
	pthread_mutex_unlock(&publisher_lock);
	return err;
}

void pmucnt_counter_add_call(const struct pmucnt_counter *counter, int64_t amount)
{
	const uint32_t offset = item_offset(to_item(counter));
	const struct app_thread *thread;

	if (!offset)
		return;
	thread = app_thread();
	if (thread)
		slot_add((uint64_t *)(thread->slots + offset), (uint64_t)amount);
	else
		shared_slot_add(offset / sizeof(uint64_t), (uint64_t)amount);
}

void pmucnt_counter_add_many(struct pmucnt_counter *const *counters, const int64_t *amounts,
			     size_t count)
{
	for (size_t i = 0; i < count; i++)
		pmucnt_counter_add(counters[i], amounts ? amounts[i] : 1);
}

static void slot_add_double(uint64_t *block, const struct app_item *item, double amount)
{
	uint64_t *const sum = block + item->slot + COUNTER_DOUBLE;

	store_relaxed(sum, double_to_slot(slot_to_double(load_relaxed(sum)) + amount));
}

int pmucnt_counter_add_double(const struct pmucnt_counter *counter, double amount)
{
	const struct app_item *item = to_item(counter);
	const struct app_thread *thread;

	if (!is_double(item) || !item->nr_slots || !isfinite(amount))
		return pmucnt_fail(-EINVAL, "the counter cannot take this add");
	if (!item_offset(item))
		return 0;
	thread = app_thread();
	if (thread) {
		slot_add_double((uint64_t *)thread->slots, item, amount);
		return 0;
	}
	pmucnt__app_lock();
	slot_add_double(app_block(BLOCK_SHARED), item, amount);
	pmucnt__app_unlock();
	return 0;
}

int pmucnt_counter_offset(const struct pmucnt_counter *counter)
{
	const struct app_item *item = to_item(counter);

	if (item->type != APP_ENTRY_COUNTER || !item->nr_slots)
		return pmucnt_fail(-EINVAL, "the counter has no slot");
	return (int)((item->slot + (is_double(item) ? COUNTER_DOUBLE : 0)) * sizeof(uint64_t));
}

/* @base plus or minus what all threads have added, in the counter's own representation. */
static uint64_t apply_adds(const struct app_item *item, uint64_t base, int sign)
{
	uint64_t integer = 0;
	double real = 0;

	for (unsigned int block = 0; item->nr_slots && block < pmucnt__map.nr_blocks; block++) {
		const uint64_t *slots = app_block(block) + item->slot;

		integer += load_relaxed(&slots[COUNTER_INTEGER]);
		if (is_double(item))
			real += slot_to_double(load_relaxed(&slots[COUNTER_DOUBLE]));
	}
	if (!is_double(item))
		return base + (uint64_t)sign * integer;
	return double_to_slot(slot_to_double(base) + sign * (real + (double)(int64_t)integer));
}

uint64_t pmucnt__counter_value(const struct app_item *item)
{
	return apply_adds(item, item_entry(item)->value, 1);
}

static void store_value(struct app_entry *entry, uint64_t value)
{
	store_release(&entry->value, value);
	store_release(&entry->flags, entry->flags & ~(APP_ENTRY_PENDING | APP_ENTRY_FAILED));
}

static bool is_settled(const struct app_item *item)
{
	return item->kind == PMUCNT_COUNTER_CONSTANT &&
	       !(item_entry(item)->flags & APP_ENTRY_PENDING);
}

static int set_value(const struct app_item *item, uint64_t value)
{
	int err = 0;

	if (item->kind == PMUCNT_COUNTER_MONOTONIC || (item->flags & APP_ENTRY_PUBLISHED))
		return pmucnt_fail(-EINVAL, "only the library's gauges and constants can be set");
	pmucnt__app_lock();
	if (is_settled(item))
		err = pmucnt_fail(-EEXIST, "the constant already has its value");
	else
		store_value(item_entry(item), apply_adds(item, value, -1));
	pmucnt__app_unlock();
	return err;
}

int pmucnt_counter_set(struct pmucnt_counter *counter, int64_t value)
{
	const struct app_item *item = to_item(counter);

	return set_value(item, is_double(item) ? double_to_slot((double)value) : (uint64_t)value);
}

int pmucnt_counter_set_double(struct pmucnt_counter *counter, double value)
{
	if (!is_double(to_item(counter)) || !isfinite(value))
		return pmucnt_fail(-EINVAL, "the counter cannot take this value");
	return set_value(to_item(counter), double_to_slot(value));
}

/* What a variable holds, or a callback gives. */
union reading {
	int64_t integer;
	double real;
	int32_t int32;
	uint32_t uint32;
	float real32;
};

static int take_reading(const struct app_item *item, union reading *reading)
{
	if (!item->variable)
		return item->callback(reading, item->data);
	if (item->source_type > PMUCNT_COUNTER_DOUBLE)
		reading->uint32 = load_relaxed((const uint32_t *)item->variable);
	else
		reading->integer = load_relaxed((const int64_t *)item->variable);
	return 0;
}

static int64_t widen(struct app_item *item, union reading reading)
{
	if (item->source_type == PMUCNT_COUNTER_INT32)
		return reading.int32;
	if (item->source_type != PMUCNT_COUNTER_UINT32)
		return reading.integer;
	if (item->kind != PMUCNT_COUNTER_MONOTONIC)
		return reading.uint32;
	item->unwrapped += (uint32_t)(reading.uint32 - item->unwrapped);
	return (int64_t)item->unwrapped;
}

/* Return false if the reading, in the counter's unit, is no number that it can hold. */
static bool convert(struct app_item *item, union reading reading, uint64_t *value)
{
	double real;

	if (is_double(item)) {
		real = item->source_type == PMUCNT_COUNTER_FLOAT ? reading.real32 : reading.real;
		real *= item->scale == 0 ? 1 : item->scale;
		*value = double_to_slot(real);
		return isfinite(real);
	}
	*value = (uint64_t)widen(item, reading);
	if (item->scale == 0)
		return true;
	real = (double)(int64_t)*value * item->scale;
	if (__builtin_fabs(real) >= 0x1p63)
		return false;
	*value = (uint64_t)(int64_t)(real + (real < 0 ? -0.5 : 0.5));
	return true;
}

/* Called with both locks; drops the registry's around the application's code. */
static void publish_item(struct app_item *item)
{
	struct app_entry *entry = item_entry(item);
	const uint64_t id = entry->id;
	union reading reading = { 0 };
	uint64_t value;
	int err;

	pmucnt__app_unlock();
	err = take_reading(item, &reading);
	pmucnt__app_lock();

	/* The callback may have unregistered it. */
	if (entry->id != id)
		return;
	if (err || !convert(item, reading, &value)) {
		store_release(&entry->flags, entry->flags | APP_ENTRY_FAILED);
		return;
	}
	store_value(entry, value);
	store_release(&entry->published_ns, (int64_t)clock_ns(CLOCK_REALTIME));
}

static void publish_all(void)
{
	pmucnt__instruments_flush();
	pmucnt__app_lock();
	for (unsigned int i = 0; i < pmucnt__nr_items; i++) {
		struct app_item *item = &pmucnt__items[i];

		if ((item->flags & APP_ENTRY_PUBLISHED) && !is_settled(item) &&
		    !(item_entry(item)->flags & APP_ENTRY_DISABLED))
			publish_item(item);
	}
	pmucnt__app_unlock();
}

int pmucnt__publish(void)
{
	int state, err = 0;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	pthread_mutex_lock(&publisher_lock);
	if (publishing) {
		err = pmucnt_fail(-EDEADLK, "a callback cannot publish or read counters");
	} else {
		publishing = true;
		publish_all();
		publishing = false;
	}
	pthread_mutex_unlock(&publisher_lock);
	pthread_setcancelstate(state, &state);
	return err;
}

/* fork() does not wait for callbacks, so the lock may be held by a thread that the child lacks. */
void pmucnt__publisher_reset(void)
{
	publisher_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
	publishing = false;
}
