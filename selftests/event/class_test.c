// SPDX-License-Identifier: GPL-2.0-only
/* guests: x86_64 intel amd arm64 ppc64le */
/*
 * The instruction classes against libpfm4, which is told to take each CPU in turn for this one. It
 * knows only the architecture that it was built for.
 */
#include <linux/perf_event.h>

#include <kselftest_harness.h>
#include <pmucnt/vendor.h>

#include "event/class.h"
#include "helpers.h"

#define ALL_CLASSES ((1U << NR_CLASSES) - 1)
#define NO_CALLS (ALL_CLASSES & ~(1U << CLASS_CALLS))
#define NO_FLOAT (ALL_CLASSES & ~(1U << CLASS_FLOATING_POINT))
#define NO_RETURNS (NO_CALLS & ~(1U << CLASS_RETURNS))
#define MEMORY (NO_RETURNS & NO_FLOAT)

/* clang-format off */
FIXTURE(cpu) {};
/* clang-format on */

FIXTURE_VARIANT(cpu)
{
	const char *libpfm_name;
	enum class_vendor vendor;
	uint32_t model;
	const char *pmu;
	unsigned int classes;
};

/* clang-format off */
#if defined(__x86_64__) || defined(__i386__)
FIXTURE_VARIANT_ADD(cpu, sandy_bridge) { "snb", CLASS_INTEL, 0x62a, "cpu", NO_FLOAT };
FIXTURE_VARIANT_ADD(cpu, ivy_bridge) { "ivb", CLASS_INTEL, 0x63a, "cpu", NO_FLOAT };
FIXTURE_VARIANT_ADD(cpu, haswell) { "hsw_ep", CLASS_INTEL, 0x63f, "cpu", NO_FLOAT };
FIXTURE_VARIANT_ADD(cpu, broadwell) { "bdw", CLASS_INTEL, 0x63d, "cpu", ALL_CLASSES };
FIXTURE_VARIANT_ADD(cpu, skylake) { "skl", CLASS_INTEL, 0x65e, "cpu", ALL_CLASSES };
FIXTURE_VARIANT_ADD(cpu, cascade_lake) { "clx", CLASS_INTEL, 0x655, "cpu", ALL_CLASSES };
FIXTURE_VARIANT_ADD(cpu, ice_lake) { "icx", CLASS_INTEL, 0x66a, "cpu", ALL_CLASSES };
FIXTURE_VARIANT_ADD(cpu, sapphire_rapids) { "spr", CLASS_INTEL, 0x68f, "cpu", ALL_CLASSES };
FIXTURE_VARIANT_ADD(cpu, silvermont) { "slm", CLASS_INTEL, 0x637, "cpu", NO_FLOAT };
FIXTURE_VARIANT_ADD(cpu, goldmont) { "glm", CLASS_INTEL, 0x65c, "cpu", NO_FLOAT };
/* libpfm4 4.13 predates Alder Lake, so its cores are checked against their nearest relatives. */
FIXTURE_VARIANT_ADD(cpu, alder_lake_core) { "spr", CLASS_INTEL, 0x697, "cpu_core", ALL_CLASSES };
FIXTURE_VARIANT_ADD(cpu, alder_lake_atom) { "glm", CLASS_INTEL, 0x697, "cpu_atom", NO_FLOAT };
FIXTURE_VARIANT_ADD(cpu, zen) { "amd64_fam17h_zen1", CLASS_AMD, 0x1701, "cpu", NO_CALLS };
FIXTURE_VARIANT_ADD(cpu, zen2) { "amd64_fam17h_zen2", CLASS_AMD, 0x1731, "cpu", NO_CALLS };
FIXTURE_VARIANT_ADD(cpu, zen3) { "amd64_fam19h_zen3", CLASS_AMD, 0x1901, "cpu", NO_CALLS };
FIXTURE_VARIANT_ADD(cpu, zen4) { "amd64_fam19h_zen4", CLASS_AMD, 0x1911, "cpu", NO_CALLS };
#elif defined(__aarch64__)
FIXTURE_VARIANT_ADD(cpu, cortex_a53) { "arm_ac53", CLASS_ARM, 0x41d03, "armv8_cortex_a53", MEMORY };
FIXTURE_VARIANT_ADD(cpu, neoverse_n1) { "arm_n1", CLASS_ARM, 0x41d0c, "armv8_pmuv3_0", NO_CALLS };
FIXTURE_VARIANT_ADD(cpu, neoverse_v1) { "arm_v1", CLASS_ARM, 0x41d40, "armv8_pmuv3_0", NO_CALLS };
FIXTURE_VARIANT_ADD(cpu, neoverse_v2) { "arm_v2", CLASS_ARM, 0x41d4f, "armv8_pmuv3_0", NO_CALLS };
FIXTURE_VARIANT_ADD(cpu, thunderx2) {
	"arm_thunderx2", CLASS_ARM, 0x430af, "armv8_pmuv3_0", NO_CALLS
};
FIXTURE_VARIANT_ADD(cpu, a64fx) { "arm_a64fx", CLASS_ARM, 0x46001, "armv8_pmuv3_0", NO_CALLS };
FIXTURE_VARIANT_ADD(cpu, kunpeng) { "arm_kunpeng", CLASS_ARM, 0x48d01, "armv8_pmuv3_0", NO_CALLS };
#else
FIXTURE_VARIANT_ADD(cpu, power8) { "power8", CLASS_POWER, 0x4d, "cpu", NO_RETURNS };
FIXTURE_VARIANT_ADD(cpu, power9) { "power9", CLASS_POWER, 0x4e, "cpu", NO_RETURNS };
FIXTURE_VARIANT_ADD(cpu, power10) { "power10", CLASS_POWER, 0x80, "cpu", NO_RETURNS };
#endif
/* clang-format on */

/* Each test is a process of its own, so libpfm4 reads this afresh. */
FIXTURE_SETUP(cpu)
{
	ASSERT_EQ(0, setenv("LIBPFM_FORCE_PMU", variant->libpfm_name, 1));
}

FIXTURE_TEARDOWN(cpu)
{
}

/* libpfm4 takes only one unit mask at a time for some CPUs, so combine them here. 0 is failure. */
static uint64_t encode(const char *name)
{
	const int event_len = (int)strcspn(name, ":");
	const char *mask = name + event_len;
	uint64_t config = 0;

	do {
		const int mask_len = *mask ? 1 + (int)strcspn(mask + 1, ":") : 0;
		struct perf_event_attr attr = { 0 };
		char one[128];

		snprintf(one, sizeof(one), "%.*s%.*s", event_len, name, mask_len, mask);
		if (pmucnt_vendor_encode(one, &attr) || attr.config1)
			return 0;
		config |= attr.config;
		mask += mask_len;
	} while (*mask);
	return config;
}

TEST_F(cpu, agrees_with_libpfm4)
{
	const struct class_family *family = pmucnt_class_family(variant->vendor, variant->model,
								variant->pmu);

	ASSERT_NE(NULL, family);
	for (int i = 0; i < NR_CLASSES; i++) {
		const struct class_event *event = &family->events[i];

		ASSERT_EQ(!!(variant->classes & 1U << i), !!event->vendor_name);
		if (event->vendor_name)
			EXPECT_EQ(encode(event->vendor_name), event->config);
	}
}

/* The guests are a Cortex-A72, a POWER9, a Skylake, a Zen 2, and an x86-64 that is no real model. */
TEST(the_guests_own_cpu_is_recognised)
{
#if defined(__aarch64__)
	const uint64_t expected = 0x70;
#elif defined(__powerpc__)
	const uint64_t expected = 0x4003e;
#else
	const uint64_t expected = !test_has_pmu() ? 0 : __builtin_cpu_is("intel") ? 0x81d0 : 0x529;
#endif
	struct perf_event_attr attr = {};
	struct pmucnt_event_list *list;
	struct pmucnt_core_types types;

	if (!getenv("PMUCNT_TEST_GUEST"))
		SKIP(return, "knows only the guests' CPUs");
	pmucnt_core_types_read(&types);
	ASSERT_EQ(0, pmucnt_event_list_new(&list) ?: pmucnt_event_list_parse(list, "loads"));
	EXPECT_EQ(expected ? 0 : -EOPNOTSUPP,
		  pmucnt_event_attr(pmucnt_event_list_get(list, 0), types.names[0], &attr));
	EXPECT_EQ(expected, attr.config);
	pmucnt_event_list_free(list);
}

TEST(unknown_models_get_no_guess)
{
	EXPECT_EQ(NULL, pmucnt_class_family(CLASS_INTEL, 0x60f, "cpu"));
	EXPECT_EQ(NULL, pmucnt_class_family(CLASS_INTEL, 1, "cpu"));
	EXPECT_EQ(NULL, pmucnt_class_family(CLASS_AMD, 0x1800, "cpu"));
	EXPECT_EQ(NULL, pmucnt_class_family(CLASS_AMD, 0x655, "cpu"));
	EXPECT_EQ(NULL, pmucnt_class_family(CLASS_ARM, 0x61022, "apple_icestorm_pmu"));
	EXPECT_EQ(NULL, pmucnt_class_family(CLASS_POWER, 0x3f, "cpu"));
}

TEST_HARNESS_MAIN
