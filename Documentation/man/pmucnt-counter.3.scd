pmucnt-counter(3)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-counter - named counters and values inside an application

# SYNOPSIS

```
#include <pmucnt.h>

PMUCNT_COUNT(group, name, amount);
PMUCNT_COUNT_UNIT(group, name, unit, amount);
PMUCNT_COUNT_TOTAL(group, name, unit, amount);
PMUCNT_GAUGE(group, name, unit, level);
PMUCNT_RECORD(group, name, sample);

int pmucnt_counter_register(const char *group, const char *name,
        const struct pmucnt_counter_options *options,
        struct pmucnt_counter **counter);
int pmucnt_counter_unregister(struct pmucnt_counter *counter);
void pmucnt_counter_add(const struct pmucnt_counter *counter, int64_t amount);
void pmucnt_counter_add_call(const struct pmucnt_counter *counter,
        int64_t amount);
void pmucnt_counter_add_many(struct pmucnt_counter *const *counters,
        const int64_t *amounts, size_t count);
int pmucnt_counter_add_double(const struct pmucnt_counter *counter,
        double amount);
int pmucnt_counter_set(struct pmucnt_counter *counter, int64_t value);
int pmucnt_counter_set_double(struct pmucnt_counter *counter, double value);
int pmucnt_counter_offset(const struct pmucnt_counter *counter);
void *pmucnt_counter_base(void);

int pmucnt_value_register(const char *group, const char *name,
        const struct pmucnt_value_options *options,
        struct pmucnt_value **value);
int pmucnt_value_record(const struct pmucnt_value *value, double sample);

int pmucnt_group_enable(const char *group, bool enable);
bool pmucnt_group_enabled(const char *group);
```

Link with *-lpmucnt*.

# DESCRIPTION

A counter is registered under a group and a name. Its _options_ give its type,
unit and kind, whether it is its group's total, and perhaps a variable or
callback to read, which may have 32 bits and a scale; NULL gives a monotonic integer count. Registering the same
thing again takes another reference, and unregistering drops one.

Adds go to a slot of the calling thread, and outlive it. The plain add is
inline; its _call_ form is for other languages. Generated code may add to the
slot itself, at the counter's offset from the thread's base. Gauges and
constants can be set.

A value keeps the count, sum, minimum and maximum of its samples, and a
histogram if its _options_ have bounds.

The macros add to a count, to a counter with a unit or to the group's total, set a
gauge, and record a value. They register their name on first use, and compile
to nothing if *PMUCNT_DISABLE* is defined.

Any thread may use any handle, but not in a signal handler. The child of
*fork*(2) keeps handles, gauges and constants, and counts the rest from zero.
_<pmucnt/counter.h>_ gives each function's contract.

# RETURN VALUE

Failures are a negative errno, explained by *pmucnt_last_error*(). A failed
registration still gives a handle, which ignores everything.

*-EEXIST*
	The name is registered as something else, the group has its total, or the
	constant has its value.

*-ENAMETOOLONG*
	The group is longer than 63 bytes, or the name than 255.

*-ENOSPC*
	The registry is full.

*-EINVAL*
	A name is empty, a number is not finite, or the counter is of the wrong sort.

# SEE ALSO

*pmucnt-regions*(3), *pmucnt-app*(3), *pmucnt-counters*(1)
