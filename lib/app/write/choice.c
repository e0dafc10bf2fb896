// SPDX-License-Identifier: LGPL-2.1-or-later
/* Parsing a list of instruments. Events may load a library, so this runs without the lock. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>

#include "util/fail.h"
#include "util/macros.h"
#include "util/text.h"
#include "choice.h"

#define WORD_MAX (PMUCNT_EVENT_NAME_MAX + 3)

#define TIME PMUCNT_UNIT_TIME
#define BYTES PMUCNT_UNIT_BYTES

enum builtin_flags {
	TRACED = 1 << 0,
	/*
	 * The first release did not have the name, so an application's own instrument may. It is not
	 * part of "all".
	 */
	OPTIONAL = 1 << 1,
	/* The name stands for several units, so a suffix is for those that it suits. */
	MIXED = 1 << 2,
};

/* Arrays, since the loader would relocate pointers in every program that links the library. */
static const struct builtin {
	char name[24];
	char metric[20];
	uint8_t source; /* enum app_source */
	uint8_t unit; /* enum pmucnt_unit, but for an event */
	uint8_t flags;
	uint8_t gpu; /* enum gpu_metric */
} builtins[] = {
	{ "wall_clock_timer", "wall_clock_timer", SOURCE_CLOCK, TIME, 0, 0 },
	{ "wall_clock_timestamps", "wall_clock_timer", SOURCE_CLOCK, TIME, TRACED, 0 },
	{ "pmu", "cycles", SOURCE_EVENT, 0, 0, 0 },
	{ "pmu", "instructions", SOURCE_EVENT, 0, 0, 0 },
	{ "pmu_cycles", "cycles", SOURCE_EVENT, 0, 0, 0 },
	{ "pmu_instructions", "instructions", SOURCE_EVENT, 0, 0, 0 },
	{ "pmu_cycle_counter", "cycles", SOURCE_EVENT, 0, OPTIONAL, 0 },
	{ "pmu_instruction_counter", "instructions", SOURCE_EVENT, 0, OPTIONAL, 0 },
	{ "cpu_time", "cpu_time", SOURCE_CPU_TIME, TIME, 0, 0 },
	{ "scheduler_timer", "scheduler_timer", SOURCE_SCHEDULER, TIME, 0, 0 },
	{ "scheduler_timestamps", "scheduler_timer", SOURCE_SCHEDULER, TIME, TRACED, 0 },
#define GPU(name, metric, unit, flags, gpu)                             \
	{                                                               \
		name, metric, SOURCE_GPU, unit, OPTIONAL | (flags), gpu \
	}
	GPU("opencl_timer", "opencl_timer", TIME, 0, GPU_OPENCL_TIMER),
	GPU("opencl_timer", "opencl_kernel", TIME, 0, GPU_OPENCL_KERNEL),
	GPU("opencl_timestamps", "opencl_timer", TIME, 0, GPU_OPENCL_TIMER),
	GPU("opencl_timestamps", "opencl_kernel", TIME, TRACED, GPU_OPENCL_KERNEL),
	GPU("opencl_memory_usage", "opencl_allocated", BYTES, 0, GPU_OPENCL_ALLOCATED),
	GPU("opencl_memory_usage", "opencl_in_use", BYTES, 0, GPU_OPENCL_IN_USE),
	GPU("opencl_memory_usage", "opencl_peak", BYTES, 0, GPU_OPENCL_PEAK),
	GPU("mali", "mali_busy", TIME, MIXED, GPU_MALI_BUSY),
	GPU("mali", "mali_cycles", PMUCNT_UNIT_COUNT, MIXED, GPU_MALI_CYCLES),
	GPU("mali", "mali_memory", BYTES, MIXED, GPU_MALI_MEMORY),
	GPU("mali", "mali_resident", BYTES, MIXED, GPU_MALI_RESIDENT),
};

/* A bit for each of those whose name an application has taken. */
static uint32_t yielded;
_Static_assert(ARRAY_SIZE(builtins) <= 32, "each needs a bit");

static const char suffixes[][4] = {
	[APP_SCALE_K] = "_k",
	[APP_SCALE_M] = "_m",
	[APP_SCALE_MS] = "_ms",
	[APP_SCALE_S] = "_s",
};

void pmucnt__choices_free(struct app_choices *choices)
{
	while (choices->count)
		pmucnt_event_list_free(choices->list[--choices->count].instrument.event);
	choices->all = false;
}

static bool suits(enum app_scale scale, enum pmucnt_unit unit)
{
	return !scale || (scale == APP_SCALE_MS || scale == APP_SCALE_S) == (unit == TIME);
}

/* Returns -EINVAL, and drops the suffix, if it does not suit the unit. */
int pmucnt__choice_scale(struct app_metric *metric)
{
	const enum app_scale scale = metric->scale;

	if (suits(scale, metric->unit))
		return 0;
	metric->scale = APP_SCALE_NONE;
	return pmucnt_fail(-EINVAL, "'%s' takes the suffix %s, not %s", metric->name,
			   metric->unit == TIME ? "_ms or _s" : "_k or _m", suffixes[scale]);
}

/* Takes over the choice's event, whatever the result. */
static int add_choice(struct app_choices *choices, struct app_choice *choice)
{
	const enum app_source source = choice->instrument.source;
	int err = source == SOURCE_UNKNOWN ? 0 : pmucnt__choice_scale(&choice->metric);
	struct app_choice *old = choices->list;

	while (old < choices->list + choices->count &&
	       strcmp(old->metric.name, choice->metric.name) != 0)
		old++;
	if (!err && old == choices->list + APP_METRICS_MAX)
		err = pmucnt_fail(-E2BIG, "more than %u instruments", APP_METRICS_MAX);
	if (!err && old == choices->list + choices->count) {
		choices->list[choices->count++] = *choice;
		return 0;
	}
	if (!err) {
		old->traced |= choice->traced;
		if (choice->metric.scale)
			old->metric.scale = choice->metric.scale;
	}
	pmucnt_event_list_free(choice->instrument.event);
	return err;
}

/* Switches and migrations happen only in the kernel, and other PMUs cannot tell the modes apart. */
static bool defaults_to_user(const struct pmucnt_event *event)
{
	const unsigned int both = PMUCNT_EVENT_USER | PMUCNT_EVENT_KERNEL;
	const unsigned int flags = pmucnt_event_flags(event);
	struct perf_event_attr attr = { 0 };

	if ((flags & both) != both)
		return false;
	if (flags & PMUCNT_EVENT_CORE)
		return true;
	return !pmucnt_event_attr(event, "", &attr) && attr.type == PERF_TYPE_SOFTWARE &&
	       attr.config != PERF_COUNT_SW_CONTEXT_SWITCHES &&
	       attr.config != PERF_COUNT_SW_CPU_MIGRATIONS &&
	       attr.config != PERF_COUNT_SW_CGROUP_SWITCHES;
}

static bool has_modifier(const char *word)
{
	const char *mark = strrchr(word, strchr(word, '/') ? '/' : ':');

	return mark && mark[1] && !mark[1 + strspn(mark + 1, ":uk")];
}

static int add_event(struct app_choices *choices, const char *word, enum app_scale scale)
{
	struct app_choice choice = { .instrument.source = SOURCE_EVENT, .metric.scale = scale };
	struct pmucnt_event_list *list;
	const struct pmucnt_event *event;
	double unused;
	int err = pmucnt_event_list_new(&list);

	if (err)
		return pmucnt_no_memory();
	err = pmucnt_event_list_parse(list, word);
	if (err) {
		pmucnt_set_error(err, "bad instrument: %s", pmucnt_event_list_error(list));
		pmucnt_event_list_free(list);
		return err;
	}
	event = pmucnt_event_list_get(list, 0);
	choice.instrument.event = list;
	choice.instrument.user_only = defaults_to_user(event) && !has_modifier(word);
	if (!strcmp(pmucnt_event_unit(event, &unused), "msec"))
		choice.metric.unit = PMUCNT_UNIT_TIME;
	snprintf(choice.metric.name, sizeof(choice.metric.name), "%s%s", pmucnt_event_name(event),
		 defaults_to_user(event) && has_modifier(word) ? ":uk" : "");
	return add_choice(choices, &choice);
}

static int add_unknown(struct app_choices *choices, const char *name, enum app_scale scale)
{
	struct app_choice choice = { .instrument.source = SOURCE_UNKNOWN, .metric.scale = scale };

	snprintf(choice.metric.name, sizeof(choice.metric.name), "%s", name);
	return add_choice(choices, &choice);
}

static int add_builtin(struct app_choices *choices, const struct builtin *builtin,
		       enum app_scale scale)
{
	struct app_choice choice = {
		.instrument = { .source = builtin->source, .gpu = builtin->gpu },
		.metric = { .unit = builtin->unit, .scale = scale },
		.traced = builtin->flags & TRACED,
	};

	if (builtin->source == SOURCE_EVENT)
		return add_event(choices, builtin->metric, scale);
	if (builtin->flags & MIXED && !suits(scale, builtin->unit))
		choice.metric.scale = APP_SCALE_NONE;
	memcpy(choice.metric.name, builtin->metric, sizeof(builtin->metric));
	return add_choice(choices, &choice);
}

bool pmucnt__choice_yield(const char *name)
{
	uint32_t mask = 0;

	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++)
		if (builtins[i].flags & OPTIONAL && !strcmp(name, builtins[i].name))
			mask |= 1U << i;
	return mask & ~__atomic_fetch_or(&yielded, mask, __ATOMIC_RELAXED);
}

static int add_word(struct app_choices *choices, const char *word, enum app_scale scale)
{
	const bool all = !strcmp(word, "all");
	bool found = false;

	if (!strcmp(word, "none")) {
		pmucnt__choices_free(choices);
		return 0;
	}
	choices->all |= all;
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++) {
		int err;

		if (all ? builtins[i].flags & OPTIONAL :
			  strcmp(word, builtins[i].name) != 0 || load_relaxed(&yielded) & 1U << i)
			continue;
		err = add_builtin(choices, &builtins[i], scale);
		if (err)
			return err;
		found = true;
	}
	return found ? 0 : add_event(choices, word, scale);
}

static enum app_scale cut_suffix(char *word)
{
	char *mark = strrchr(word, '_');

	for (size_t i = APP_SCALE_K; mark && mark > word && i < ARRAY_SIZE(suffixes); i++) {
		if (!strcmp(mark, suffixes[i])) {
			*mark = '\0';
			return (enum app_scale)i;
		}
	}
	return APP_SCALE_NONE;
}

/* The whole word comes first, since an event's own name may end like a suffix. */
static int add_scaled_word(struct app_choices *choices, char *word)
{
	enum app_scale scale;
	int err;

	pmucnt_text_lower(word);
	err = add_word(choices, word, APP_SCALE_NONE);
	if (err != -ENOENT && err != -EINVAL)
		return err;
	scale = cut_suffix(word);
	if (scale)
		err = add_word(choices, word, scale);
	if (err != -ENOENT)
		return err;
	return add_unknown(choices, word, scale);
}

int pmucnt__choices_parse(const char *names, struct app_choices *choices)
{
	char word[WORD_MAX + 1];
	int err = 0;

	choices->count = 0;
	choices->all = false;
	while (names && !err) {
		if (!pmucnt_event_split(&names, word, sizeof(word)))
			err = pmucnt_fail(-E2BIG, "the instrument '%.20s...' has too long a name",
					  word);
		else if (word[0])
			err = add_scaled_word(choices, word);
	}
	if (err)
		pmucnt__choices_free(choices);
	return err;
}
