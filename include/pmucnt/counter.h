/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An application's own counters and values.
 *
 * Counters, values and regions are named by a group and a name, and share one set of names. Names
 * are any bytes but NUL, not empty, and copied. Handles belong to the process: any thread may use
 * them at any time, but not from a signal handler. The child of fork() keeps its handles, gauges
 * and constants, and counts everything else from zero.
 *
 * Define PMUCNT_DISABLE before including this header to make its macros compile to nothing.
 */
#ifndef PMUCNT_COUNTER_H
#define PMUCNT_COUNTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <pmucnt/api.h>

PMUCNT_BEGIN_DECLS

/* The longest group and name, in bytes, and the most bounds of a histogram. */
#define PMUCNT_GROUP_MAX 63
#define PMUCNT_NAME_MAX 255
#define PMUCNT_BOUNDS_MAX 64

/**
 * enum pmucnt_unit - what a number measures
 * @PMUCNT_UNIT_COUNT: occurrences
 * @PMUCNT_UNIT_BYTES: bytes
 * @PMUCNT_UNIT_TIME: nanoseconds
 * @PMUCNT_UNIT_RATIO: a pure number, which reports never add to another
 */
enum pmucnt_unit {
	PMUCNT_UNIT_COUNT,
	PMUCNT_UNIT_BYTES,
	PMUCNT_UNIT_TIME,
	PMUCNT_UNIT_RATIO,
};

/**
 * enum pmucnt_counter_type - how a counter is stored
 * @PMUCNT_COUNTER_INTEGER: as an int64_t, which wraps
 * @PMUCNT_COUNTER_DOUBLE: as a double
 * @PMUCNT_COUNTER_INT32: as an int32_t. This and the rest are for variables and callbacks only.
 * @PMUCNT_COUNTER_UINT32: as a uint32_t. A monotonic one may wrap, once between two readings.
 * @PMUCNT_COUNTER_FLOAT: as a float
 */
enum pmucnt_counter_type {
	PMUCNT_COUNTER_INTEGER,
	PMUCNT_COUNTER_DOUBLE,
	PMUCNT_COUNTER_INT32,
	PMUCNT_COUNTER_UINT32,
	PMUCNT_COUNTER_FLOAT,
};

/**
 * enum pmucnt_counter_kind - how a counter changes
 * @PMUCNT_COUNTER_MONOTONIC: it only grows, so it has deltas and a rate
 * @PMUCNT_COUNTER_GAUGE: it is a level, which may be set or go down
 * @PMUCNT_COUNTER_CONSTANT: it gets its value once
 */
enum pmucnt_counter_kind {
	PMUCNT_COUNTER_MONOTONIC,
	PMUCNT_COUNTER_GAUGE,
	PMUCNT_COUNTER_CONSTANT,
};

/* The counter is its group's total: percentages are of it, and not of the sum of the group. */
#define PMUCNT_COUNTER_TOTAL 0x1U

/**
 * struct pmucnt_counter_options - what a counter is; all zero is a monotonic integer count
 * @size: sizeof(struct pmucnt_counter_options)
 * @type: &enum pmucnt_counter_type
 * @unit: &enum pmucnt_unit
 * @kind: &enum pmucnt_counter_kind
 * @flags: 0 or PMUCNT_COUNTER_TOTAL
 * @variable: the caller's aligned variable of that type, which is read with one relaxed atomic load
 * @callback: stores a value of that type at its first argument and returns 0, or fails
 * @data: the second argument of @callback
 * @scale: one step of @variable or @callback in @unit, such as 1000 for a time in microseconds;
 *	0 means 1
 *
 * With neither @variable nor @callback, the library owns the value. Otherwise it reads the value
 * in pmucnt_app_publish(), in whichever thread calls that, until the counter is unregistered. That
 * includes the report at exit.
 */
struct pmucnt_counter_options {
	size_t size;
	enum pmucnt_counter_type type;
	enum pmucnt_unit unit;
	enum pmucnt_counter_kind kind;
	unsigned int flags;
	const void *variable;
	int (*callback)(void *value, void *data);
	void *data;
	double scale;
};

/**
 * struct pmucnt_counter - the start of a counter's handle, for pmucnt_counter_add() only
 * @offset: where adds go at the moment; a slot that nobody reads while they are to be ignored
 */
struct pmucnt_counter {
	uint32_t offset;
};

/* For pmucnt_counter_add() only: this thread's slots, or NULL if the library must be called. */
extern PMUCNT_API __thread char *pmucnt_thread_slots __attribute__((tls_model("initial-exec")));

/**
 * pmucnt_counter_register() - make a counter, or take another reference to one
 * @group: such as "jit"
 * @name: such as "regalloc/spills"
 * @options: what it is. NULL takes a counter that the library owns as it is, or makes the default.
 * @counter: receives the handle; on failure, one that ignores everything
 *
 * Return: 0; -EEXIST if the name is taken by something different, or the group has its total;
 * -ENAMETOOLONG; -EINVAL; -E2BIG; -ENOSPC if the registry is full; -ENOMEM.
 */
PMUCNT_API int pmucnt_counter_register(const char *group, const char *name,
				       const struct pmucnt_counter_options *options,
				       struct pmucnt_counter **counter);

/**
 * pmucnt_counter_unregister() - drop a reference, and with the last one the counter
 * @counter: a handle, which is not to be used for this reference again
 *
 * This waits for callbacks that run in other threads, so don't hold a lock that one of them takes.
 *
 * Return: 0, or -EINVAL if it is not registered.
 */
PMUCNT_API int pmucnt_counter_unregister(struct pmucnt_counter *counter);

/**
 * pmucnt_counter_add_call() - pmucnt_counter_add() as a function, for other languages
 * @counter: the counter
 * @amount: what to add
 */
PMUCNT_API void pmucnt_counter_add_call(const struct pmucnt_counter *counter, int64_t amount);

/**
 * pmucnt_counter_add() - add to a counter of either type, without a lock or a shared write
 * @counter: the counter. Constants, variables and callbacks ignore adds.
 * @amount: what to add; negative only for a gauge
 */
static inline void pmucnt_counter_add(const struct pmucnt_counter *counter, int64_t amount)
{
	char *const base = pmucnt_thread_slots;
	uint64_t *slot;

	if (__builtin_expect(!base, 0)) {
		pmucnt_counter_add_call(counter, amount);
		return;
	}
	slot = (uint64_t *)(void *)(base + __atomic_load_n(&counter->offset, __ATOMIC_RELAXED));
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
	/* Compilers make four instructions of the atomics below. */
	__asm__ __volatile__("add{q %1, %0| %0, %1}" : "+m"(*slot) : "r"(amount) : "cc");
#else
	__atomic_store_n(slot, __atomic_load_n(slot, __ATOMIC_RELAXED) + (uint64_t)amount,
			 __ATOMIC_RELAXED);
#endif
}

/**
 * pmucnt_counter_add_many() - add to several counters
 * @counters: the counters
 * @amounts: what to add to each, or NULL for 1
 * @count: the length of the arrays
 */
PMUCNT_API void pmucnt_counter_add_many(struct pmucnt_counter *const *counters,
					const int64_t *amounts, size_t count);

/**
 * pmucnt_counter_add_double() - add to a counter of type double
 * @counter: the counter
 * @amount: what to add
 *
 * Return: 0, or -EINVAL if @amount is not finite or the counter takes no such adds.
 */
PMUCNT_API int pmucnt_counter_add_double(const struct pmucnt_counter *counter, double amount);

/**
 * pmucnt_counter_set() - set a gauge or a constant of either type
 * @counter: one that the library owns
 * @value: its value
 *
 * This takes a lock, and works whether or not the group is enabled.
 *
 * Return: 0; -EINVAL for any other counter; -EEXIST if a constant already has its value.
 */
PMUCNT_API int pmucnt_counter_set(struct pmucnt_counter *counter, int64_t value);

/**
 * pmucnt_counter_set_double() - set a gauge or a constant of type double
 * @counter: one that the library owns
 * @value: its value, which is finite
 *
 * Return: as pmucnt_counter_set().
 */
PMUCNT_API int pmucnt_counter_set_double(struct pmucnt_counter *counter, double value);

/**
 * pmucnt_counter_offset() - find a counter's slot, for generated code
 * @counter: a monotonic counter or a gauge that the library owns
 *
 * The slot is an aligned int64_t or double, by the counter's type, at this offset from every
 * thread's pmucnt_counter_base(). It stays there until the counter is unregistered. A plain add
 * with one 8-byte store is enough, and counts even while the group is disabled.
 *
 * Return: the offset in bytes, or -EINVAL.
 */
PMUCNT_API int pmucnt_counter_offset(const struct pmucnt_counter *counter);

/**
 * pmucnt_counter_base() - find the calling thread's slots, for generated code
 *
 * Return: an address that holds until the thread exits, and across fork(), and through which no
 * other thread may write; or NULL if there are too many threads or too little memory.
 */
PMUCNT_API void *pmucnt_counter_base(void);

/**
 * pmucnt_group_enable() - start or stop counting in a group; all start enabled
 * @group: a group, which need have no members yet, or NULL for every group
 * @enable: whether adds, records and regions count, and variables and callbacks are read
 *
 * Return: 0, -ENAMETOOLONG, -EINVAL or -ENOMEM.
 */
PMUCNT_API int pmucnt_group_enable(const char *group, bool enable);

/**
 * pmucnt_group_enabled() - tell whether a group counts, as before generating an add
 * @group: the group
 *
 * Return: whether it does.
 */
PMUCNT_API bool pmucnt_group_enabled(const char *group);

struct pmucnt_value;

/**
 * struct pmucnt_value_options - what a value is
 * @size: sizeof(struct pmucnt_value_options)
 * @unit: &enum pmucnt_unit
 * @nr_bounds: the length of @bounds, or 0 for no histogram
 * @bounds: finite and rising; copied. A sample goes in the first bucket whose bound it does not
 *	exceed, or in one more bucket after the last.
 */
struct pmucnt_value_options {
	size_t size;
	enum pmucnt_unit unit;
	unsigned int nr_bounds;
	const double *bounds;
};

/**
 * pmucnt_value_register() - make or find a value: the count, sum, minimum and maximum of samples
 * @group: its group
 * @name: its name
 * @options: what it is. NULL takes a value as it is, or makes a count with no histogram.
 * @value: receives the handle, which lasts for ever; on failure, one that records nothing
 *
 * Return: as pmucnt_counter_register().
 */
PMUCNT_API int pmucnt_value_register(const char *group, const char *name,
				     const struct pmucnt_value_options *options,
				     struct pmucnt_value **value);

/**
 * pmucnt_value_record() - record a sample
 * @value: the value
 * @sample: the sample
 *
 * Return: 0, or -EINVAL if @sample is not finite.
 */
PMUCNT_API int pmucnt_value_record(const struct pmucnt_value *value, double sample);

/*
 * PMUCNT_COUNT(group, name, amount) adds to a counter.
 * PMUCNT_COUNT_UNIT(group, name, unit, amount) adds to one that has an &enum pmucnt_unit.
 * PMUCNT_COUNT_TOTAL(group, name, unit, amount) adds to the one that is its group's total.
 * PMUCNT_GAUGE(group, name, unit, level) sets a gauge.
 * PMUCNT_RECORD(group, name, sample) records a value.
 *
 * Each call site registers its name once and keeps the handle, so the name and the unit must be the
 * same every time. With PMUCNT_DISABLE their arguments are not evaluated.
 */
#ifdef PMUCNT_DISABLE

#define PMUCNT_UNUSED_(group, name, more) ((void)sizeof(((void)(group), (void)(name), (more))))
#define PMUCNT_COUNT(group, name, amount) PMUCNT_UNUSED_(group, name, (amount) + 0)
#define PMUCNT_COUNT_UNIT(group, name, unit, amount) \
	PMUCNT_UNUSED_(group, name, ((void)(unit), (amount) + 0))
#define PMUCNT_COUNT_TOTAL(group, name, unit, amount) PMUCNT_COUNT_UNIT(group, name, unit, amount)
#define PMUCNT_GAUGE(group, name, unit, level) PMUCNT_COUNT_UNIT(group, name, unit, level)
#define PMUCNT_RECORD(group, name, sample) PMUCNT_UNUSED_(group, name, (sample) + 0)

#else

static inline void pmucnt_counter_register_as_(const char *group, const char *name,
					       enum pmucnt_unit unit, enum pmucnt_counter_kind kind,
					       unsigned int flags, struct pmucnt_counter **counter)
{
	struct pmucnt_counter_options options = PMUCNT_OPTIONS(pmucnt_counter_options);

	options.unit = unit;
	options.kind = kind;
	options.flags = flags;
	pmucnt_counter_register(group, name, &options, counter);
}

/* clang-format off */
#define PMUCNT_CACHED_BY_(what, function, ...)                                              \
	__extension__({                                                                     \
		static struct what *pmucnt_site_;                                           \
		struct what *pmucnt_it_ = __atomic_load_n(&pmucnt_site_, __ATOMIC_ACQUIRE); \
											     \
		if (__builtin_expect(!pmucnt_it_, 0)) {                                     \
			struct what *pmucnt_new_;                                           \
											     \
			function(__VA_ARGS__, &pmucnt_new_);                                \
			__atomic_store_n(&pmucnt_site_, pmucnt_new_, __ATOMIC_RELEASE);     \
			pmucnt_it_ = pmucnt_new_;                                           \
		}                                                                           \
		pmucnt_it_;                                                                 \
	})
/* clang-format on */

#define PMUCNT_CACHED_(what, ...) PMUCNT_CACHED_BY_(what, what##_register, __VA_ARGS__)
#define PMUCNT_CACHED_AS_(...) \
	PMUCNT_CACHED_BY_(pmucnt_counter, pmucnt_counter_register_as_, __VA_ARGS__)

#define PMUCNT_COUNT(group, name, amount) \
	pmucnt_counter_add(PMUCNT_CACHED_(pmucnt_counter, group, name, NULL), amount)
#define PMUCNT_COUNT_UNIT(group, name, unit, amount)                                          \
	pmucnt_counter_add(PMUCNT_CACHED_AS_(group, name, unit, PMUCNT_COUNTER_MONOTONIC, 0), \
			   amount)
#define PMUCNT_COUNT_TOTAL(group, name, unit, amount)                                     \
	pmucnt_counter_add(PMUCNT_CACHED_AS_(group, name, unit, PMUCNT_COUNTER_MONOTONIC, \
					     PMUCNT_COUNTER_TOTAL),                       \
			   amount)
#define PMUCNT_GAUGE(group, name, unit, level)                                                   \
	((void)pmucnt_counter_set(PMUCNT_CACHED_AS_(group, name, unit, PMUCNT_COUNTER_GAUGE, 0), \
				  level))
#define PMUCNT_RECORD(group, name, sample) \
	((void)pmucnt_value_record(PMUCNT_CACHED_(pmucnt_value, group, name, NULL), sample))

#endif /* PMUCNT_DISABLE */

PMUCNT_END_DECLS

#endif /* PMUCNT_COUNTER_H */
