// SPDX-License-Identifier: GPL-2.0-only
/* The events= parameter: perf's generic names and raw codes, with an optional :u or :k. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "compat.h"
#include "counter.h"

struct generic_event {
	const char *name;
	const char *alias;
	u32 type;
	u32 config;
};

#define HW(id) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##id
#define SW(id) .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##id

static const struct generic_event generic_events[] __initconst = {
	{ "cycles", "cpu-cycles", HW(CPU_CYCLES) },
	{ "instructions", NULL, HW(INSTRUCTIONS) },
	{ "cache-references", NULL, HW(CACHE_REFERENCES) },
	{ "cache-misses", NULL, HW(CACHE_MISSES) },
	{ "branches", "branch-instructions", HW(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", NULL, HW(BRANCH_MISSES) },
	{ "bus-cycles", NULL, HW(BUS_CYCLES) },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HW(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", "idle-cycles-backend", HW(STALLED_CYCLES_BACKEND) },
	{ "ref-cycles", NULL, HW(REF_CPU_CYCLES) },
	{ "cpu-clock", NULL, SW(CPU_CLOCK) },
	{ "task-clock", NULL, SW(TASK_CLOCK) },
	{ "page-faults", "faults", SW(PAGE_FAULTS) },
	{ "context-switches", "cs", SW(CONTEXT_SWITCHES) },
	{ "cpu-migrations", "migrations", SW(CPU_MIGRATIONS) },
	{ "minor-faults", NULL, SW(PAGE_FAULTS_MIN) },
	{ "major-faults", NULL, SW(PAGE_FAULTS_MAJ) },
	{ "alignment-faults", NULL, SW(ALIGNMENT_FAULTS) },
	{ "emulation-faults", NULL, SW(EMULATION_FAULTS) },
	{ "cgroup-switches", NULL, PERF_TYPE_SOFTWARE, PMUCNT_SW_CGROUP_SWITCHES },
};

/* In the order of enum perf_hw_cache_id, and of its operations and results. */
static const char *const caches[] __initconst = {
	"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};

static const char *const cache_ops[][2] __initconst = {
	{ "loads", "load-misses" },
	{ "stores", "store-misses" },
	{ "prefetches", "prefetch-misses" },
};

/* Each parser, on a match, leaves the usual spelling and the encoding in @desc. */
static bool __init parse_generic(const char *name, struct pmucnt_ev_desc *desc)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(generic_events); i++) {
		const struct generic_event *const event = &generic_events[i];

		if (strcasecmp(name, event->name) && strcasecmp(name, event->alias ?: event->name))
			continue;

		strscpy(desc->name, event->name, sizeof(desc->name));
		desc->encodings[0].type = event->type;
		desc->encodings[0].config = event->config;
		return true;
	}
	return false;
}

static bool __init parse_cache(const char *name, struct pmucnt_ev_desc *desc)
{
	unsigned int cache, i;

	for (cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		for (i = 0; i < 2 * ARRAY_SIZE(cache_ops); i++) {
			const unsigned int op = i / 2, result = i % 2;

			scnprintf(desc->name, sizeof(desc->name), "%s-%s", caches[cache],
				  cache_ops[op][result]);
			if (strcasecmp(name, desc->name))
				continue;

			desc->encodings[0].type = PERF_TYPE_HW_CACHE;
			desc->encodings[0].config = cache | op << 8 | result << 16;
			return true;
		}
	}
	return false;
}

static bool __init parse_raw(const char *name, struct pmucnt_ev_desc *desc)
{
	u64 code;

	if ((name[0] != 'r' && name[0] != 'R') || kstrtou64(name + 1, 16, &code))
		return false;

	scnprintf(desc->name, sizeof(desc->name), "r%llx", code);
	desc->encodings[0].type = PERF_TYPE_RAW;
	desc->encodings[0].config = code;
	return true;
}

static int __init add_named(char *text)
{
	struct pmucnt_ev_desc desc = { .nr_encodings = 1 };
	const char *const name = strim(strsep(&text, ":"));
	const char *const mode = text ? strim(text) : NULL;
	int err;

	if (!parse_generic(name, &desc) && !parse_cache(name, &desc) && !parse_raw(name, &desc)) {
		pr_err("events=: \"%*pE\" is not a generic event or a raw code such as r1c4\n",
		       (int)strlen(name), name);
		return -EINVAL;
	}

	if (mode && !strcasecmp(mode, "u")) {
		desc.flags = PMUCNT_EV_USER_ONLY;
		strlcat(desc.name, ":u", sizeof(desc.name));
	} else if (mode && !strcasecmp(mode, "k")) {
		desc.flags = PMUCNT_EV_KERNEL_ONLY;
		strlcat(desc.name, ":k", sizeof(desc.name));
	} else if (mode) {
		pr_err("events=: %s takes :u or :k, not \":%*pE\"\n", desc.name, (int)strlen(mode),
		       mode);
		return -EINVAL;
	}

	err = pmucnt_event_add_default(&desc);
	if (err == -ENOSPC)
		pr_err("events=: at most %d, with cycles and instructions\n", PMUCNT_MAX_EVENTS);
	return err;
}

/* Adds the events of a comma-separated list to those that count from load to unload. */
int __init pmucnt_events_add_named(const char *list)
{
	char *const copy = kstrdup(list, GFP_KERNEL);
	char *rest = copy;
	int err = 0;

	if (!copy)
		return -ENOMEM;

	while (rest && !err) {
		char *const item = strim(strsep(&rest, ","));

		if (*item)
			err = add_named(item);
	}
	kfree(copy);
	return err;
}
