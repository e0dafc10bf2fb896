/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How each family of CPUs counts the portable instruction classes. */
#ifndef PMUCNT_LIB_EVENT_CLASS_H
#define PMUCNT_LIB_EVENT_CLASS_H

#include <stdint.h>

/* Branches are missing because the kernel's generic event of that name is the class. */
enum event_class {
	CLASS_LOADS,
	CLASS_STORES,
	CLASS_CALLS,
	CLASS_RETURNS,
	CLASS_FLOATING_POINT,
	NR_CLASSES,
};

/* What a model number is, for each maker. */
enum class_vendor {
	CLASS_INTEL, /* family << 8 | model */
	CLASS_AMD, /* likewise */
	CLASS_ARM, /* MIDR's implementer << 12 | part */
	CLASS_POWER, /* the upper half of the PVR */
};

struct class_event {
	const char *vendor_name; /* as libpfm4 has it; NULL if the family has no such event */
	uint32_t config;
};

struct class_family {
	struct class_event events[NR_CLASSES];
};

/* Returns NULL for a CPU that is not known. @pmu tells the cores of a hybrid model apart. */
const struct class_family *pmucnt_class_family(enum class_vendor vendor, uint32_t model,
					       const char *pmu);

#endif /* PMUCNT_LIB_EVENT_CLASS_H */
