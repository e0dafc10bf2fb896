// SPDX-License-Identifier: LGPL-2.1-or-later
/* Portable instruction classes, on this machine's cores. */
#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "class.h"
#include "internal.h"

static const struct {
	const char *name;
	const char *alias;
	const char *description;
	/* Optional on ARM; its driver publishes those that a core has. */
	const char *architected;
} classes[NR_CLASSES] = {
	[CLASS_LOADS] = { "loads", NULL, "Loads", "ld_retired" },
	[CLASS_STORES] = { "stores", NULL, "Stores", "st_retired" },
	[CLASS_CALLS] = { "calls", NULL, "Function calls", NULL },
	[CLASS_RETURNS] = { "returns", NULL, "Function returns", "br_return_retired" },
	[CLASS_FLOATING_POINT] = { "floating-point", "fp", "Floating-point arithmetic", NULL },
};

#if defined(__x86_64__) || defined(__i386__)
static const struct class_family *family_of(const char *pmu)
{
	unsigned int eax, ebx, ecx, edx, maker, family, model;

	if (!__get_cpuid(0, &eax, &maker, &ecx, &edx) || !__get_cpuid(1, &eax, &ebx, &ecx, &edx))
		return NULL;
	if (maker != signature_INTEL_ebx && maker != signature_AMD_ebx)
		return NULL;
	family = eax >> 8 & 0xf;
	if (family == 0xf)
		family += eax >> 20 & 0xff;
	model = (eax >> 12 & 0xf0) | (eax >> 4 & 0xf);
	return pmucnt_class_family(maker == signature_INTEL_ebx ? CLASS_INTEL : CLASS_AMD,
				   family << 8 | model, pmu);
}
#elif defined(__aarch64__)
/* Only an online CPU shows its MIDR, so ask each of the PMU's until one does. */
static const struct class_family *family_of(const char *pmu)
{
	char cpus[4096], path[96], text[32];
	uint64_t midr;

	if (pmucnt_pmu_read(pmu, "", "cpus", cpus, sizeof(cpus)))
		return NULL;
	for (const char *pos = cpus; pos; pos = strpbrk(pos + 1, ",-")) {
		snprintf(path, sizeof(path),
			 "/sys/devices/system/cpu/cpu%ld/regs/identification/midr_el1",
			 strtol(pos + (pos != cpus), NULL, 10));
		if (!pmucnt_text_read(path, text, sizeof(text)) &&
		    !pmucnt_text_number(text, 16, &midr))
			return pmucnt_class_family(CLASS_ARM,
						   (midr >> 12 & 0xff000) | (midr >> 4 & 0xfff),
						   pmu);
		if (!*pos)
			break;
	}
	return NULL;
}
#elif defined(__powerpc__)
static const struct class_family *family_of(const char *pmu)
{
	unsigned long pvr;

	/* The kernel emulates this for user space, and picks its PMU driver by the same value. */
	__asm__("mfpvr %0" : "=r"(pvr));
	return pmucnt_class_family(CLASS_POWER, pvr >> 16 & 0xffff, pmu);
}
#else
static const struct class_family *family_of(const char *pmu)
{
	return NULL;
}
#endif

static bool class_event_of(enum event_class kind, const char *pmu, struct class_event *event)
{
	const char *architected = classes[kind].architected;
	const struct class_family *family;
	uint64_t config;

	if (architected && !pmucnt_alias_config(pmu, architected, &config)) {
		*event = (struct class_event){ architected, config };
		return true;
	}
	family = family_of(pmu);
	if (!family)
		return false;
	*event = family->events[kind];
	return event->vendor_name;
}

int pmucnt_class_resolve(const char *name, struct pmucnt_event *event)
{
	for (enum event_class kind = 0; kind < NR_CLASSES; kind++) {
		struct pmucnt_core_types pmus;
		struct class_event found;

		if (!pmucnt_text_same(name, classes[kind].name) &&
		    !(classes[kind].alias && pmucnt_text_same(name, classes[kind].alias)))
			continue;
		pmucnt_event_set_name(event, classes[kind].name, name);
		pmucnt_text_lower(event->label);
		pmucnt_core_pmus_read(&pmus);
		for (unsigned int i = 0; i < pmus.count; i++) {
			if (class_event_of(kind, pmus.names[i], &found))
				pmucnt_event_encode(event, pmus.count > 1 ? pmus.names[i] : "",
						    PERF_TYPE_RAW, found.config);
		}
		return 0;
	}
	return -ENOENT;
}

/* Vendors count these differently, so name the event on each core type, without its unit masks. */
static void describe(enum event_class kind, const struct pmucnt_core_types *pmus, char *text,
		     size_t size)
{
	const char *separator = ", as ";
	struct class_event found;

	pmucnt_text_copy(text, size, classes[kind].description);
	for (unsigned int i = 0; i < pmus->count; i++) {
		const size_t len = strlen(text);

		if (!class_event_of(kind, pmus->names[i], &found))
			continue;
		snprintf(text + len, size - len, "%s%.*s (r%x)%s%s", separator,
			 (int)strcspn(found.vendor_name, ":"), found.vendor_name, found.config,
			 pmus->count > 1 ? " on " : "", pmus->count > 1 ? pmus->names[i] : "");
		separator = ", ";
	}
}

int pmucnt_class_names(pmucnt_event_name_fn fn, void *data)
{
	struct pmucnt_core_types pmus;
	char text[512];
	int ret = 0;

	pmucnt_core_pmus_read(&pmus);
	for (enum event_class kind = 0; kind < NR_CLASSES && !ret; kind++) {
		describe(kind, &pmus, text, sizeof(text));
		ret = fn(classes[kind].name, text, data);
	}
	return ret;
}
