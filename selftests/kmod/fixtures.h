/* SPDX-License-Identifier: GPL-2.0-only */
/* What the module's test programs share. Each ends with KMOD_TEST_MAIN. */
#ifndef SELFTESTS_KMOD_FIXTURES_H
#define SELFTESTS_KMOD_FIXTURES_H

#include <fcntl.h>

#include "kselftest_harness.h"
#include "machine.h"

#define SKIP_UNLESS_CPUS(count)                               \
	do {                                                  \
		if (test_nr_cpus() < (count))                 \
			SKIP(return, "needs %d CPUs", count); \
	} while (0)

/*
 * Defines a fixture in which the module is counting, with a group of readers, and self->fd is the
 * device. Loading is slow under emulation, so these tests share one load and must not spoil it.
 */
#define LOADED_FIXTURE(name)                                                                    \
	FIXTURE(name)                                                                           \
	{                                                                                       \
		int fd;                                                                         \
		unsigned int nr_cpus;                                                           \
	};                                                                                      \
	FIXTURE_SETUP(name)                                                                     \
	{                                                                                       \
		if (!machine_has_module()) {                                                    \
			if (!test_may_disrupt() && !machine_counts(PERF_COUNT_HW_INSTRUCTIONS)) \
				SKIP(return, "no PMU: set PMUCNT_TEST_DISRUPTIVE=1");           \
			ASSERT_EQ(0, machine_load(TEST_GID_PARAM));                             \
		}                                                                               \
		self->nr_cpus = test_nr_cpus();                                                 \
		self->fd = device_open();                                                       \
		ASSERT_LE(0, self->fd);                                                         \
		ASSERT_TRUE(WAIT_FOR(device_nr_subscriptions(self->fd) == 0));                  \
	}                                                                                       \
	FIXTURE_TEARDOWN(name)                                                                  \
	{                                                                                       \
	}

/* Defines a fixture whose tests start with no module, may disturb the machine, and must unload. */
#define BARE_FIXTURE(name) BARE_FIXTURE_IF(name, SKIP_UNLESS_DISRUPTIVE)
/* The same, for tests that need the simulated PMU. */
#define SIMULATED_FIXTURE(name) BARE_FIXTURE_IF(name, SKIP_UNLESS_SIMULABLE)

#define BARE_FIXTURE_IF(name, skip_unless)      \
	FIXTURE(name)                           \
	{                                       \
		unsigned int nr_cpus;           \
	};                                      \
	FIXTURE_SETUP(name)                     \
	{                                       \
		skip_unless();                  \
		ASSERT_EQ(0, machine_reset());  \
		self->nr_cpus = test_nr_cpus(); \
	}                                       \
	FIXTURE_TEARDOWN_PARENT(name)           \
	{                                       \
		EXPECT_EQ(0, machine_reset());  \
	}

/* Runs a fixture's tests once for each of some interfaces, as variant->via. */
#define VIA_VARIANTS(name)    \
	FIXTURE_VARIANT(name) \
	{                     \
		enum via via; \
	}
#define VIA_VARIANT(name, label, value)  \
	FIXTURE_VARIANT_ADD(name, label) \
	{                                \
		value                    \
	}

#define SUBSCRIPTION_VARIANTS(name)            \
	VIA_VARIANTS(name);                    \
	VIA_VARIANT(name, stream, VIA_STREAM); \
	VIA_VARIANT(name, map, VIA_MAP);       \
	VIA_VARIANT(name, netlink, VIA_NETLINK)

#define BINARY_VARIANTS(name)                \
	SUBSCRIPTION_VARIANTS(name);         \
	VIA_VARIANT(name, ioctl, VIA_IOCTL); \
	VIA_VARIANT(name, dump, VIA_DUMP)

#define ALL_VARIANTS(name)     \
	BINARY_VARIANTS(name); \
	VIA_VARIANT(name, text, VIA_TEXT)

static inline int kmod_test_main(int argc, char **argv)
{
	int status;

	if (geteuid())
		ksft_exit_skip("needs root\n");
	if (test_nr_cpus() > SAMPLE_MAX_CPUS)
		ksft_exit_skip("handles at most %d CPUs\n", SAMPLE_MAX_CPUS);
	if (!test_may_disrupt() && machine_has_module())
		ksft_exit_skip("would unload the running pmucnt\n");
	if (machine_reset())
		ksft_exit_fail_msg("cannot unload the modules\n");
	/* The harness exits by itself, so it runs in a child and this process cleans up. */
	fflush(stdout);
	if (!fork())
		exit(test_harness_run(argc, argv));
	if (wait(&status) < 0 || machine_reset())
		ksft_exit_fail_msg("cannot unload the modules\n");
	return WIFEXITED(status) ? WEXITSTATUS(status) : KSFT_FAIL;
}

#define KMOD_TEST_MAIN                             \
	int main(int argc, char **argv)            \
	{                                          \
		return kmod_test_main(argc, argv); \
	}

#endif /* SELFTESTS_KMOD_FIXTURES_H */
