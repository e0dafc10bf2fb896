// SPDX-License-Identifier: GPL-2.0-only
/* The torture test's disturbances: reloading, hotplug, suspend, and perf taking counters. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "torture.h"

#define MAX_RIVALS 4

struct torture *torture;
uint64_t torture_random_state;

void torture_fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fputs("# broken: ", stderr);
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
	va_end(args);
	torture->failed = true;
	_exit(1);
}

void torture_reload(void)
{
	static const char *const params[] = {
		TEST_GID_PARAM,
		TEST_GID_PARAM " events=context-switches",
		TEST_GID_PARAM " events=page-faults,branches",
		TEST_GID_PARAM " cpus=0-1",
	};
	int err = test_module_load("pmucnt", params[torture_below(4)]);

	if (err)
		torture_fail("loading gave %d", err);
	torture->tally[TALLY_LOADS]++;
	torture_nap(1600);

	torture->unloading = true;
	if (!WAIT_FOR((err = test_module_unload("pmucnt")) != -EAGAIN) || err)
		torture_fail("unloading gave %d", err);
	torture->unloading = false;
}

/* A suspend that is under way holds hotplug off. */
static void set_online(unsigned int cpu, bool online)
{
	int err;

	if (!WAIT_FOR((err = test_cpu_set_online(cpu, online)) != -EBUSY) || err)
		torture_fail("taking CPU %u %s gave %d", cpu, online ? "online" : "offline", err);
}

/* One hotplug is a CPU going offline and coming back. */
void torture_hotplug(void)
{
	const unsigned int cpu = 1 + torture_below(torture->nr_cpus - 1);
	struct absence *absence = &torture->absences[cpu];

	set_online(cpu, false);
	absence->from_ns = test_now_ns();
	torture_nap(40);
	absence->to_ns = test_now_ns();
	set_online(cpu, true);
	torture->tally[TALLY_HOTPLUGS]++;
	torture_nap(200);
}

void torture_suspend(void)
{
	int err;

	/* Everything else stands still meanwhile, so after the first these are rare. */
	for (int left = torture->tally[TALLY_SUSPENDS] ? 60 : 5; left && !torture->finished; left--)
		torture_nap(1000);
	err = test_suspend();
	/* The freezer gives up if a wake-up is pending. */
	if (err && err != -EBUSY)
		torture_fail("suspending gave %d", err);
	torture->tally[TALLY_SUSPENDS] += !err;
}

void torture_compete(void)
{
	const unsigned int cpu = torture_below(torture->nr_cpus);
	int fds[MAX_RIVALS];

	for (int i = 0; i < MAX_RIVALS; i++) {
		fds[i] = machine_take_counter(cpu, PERF_COUNT_HW_CPU_CYCLES);
		torture->tally[TALLY_RIVALS] += fds[i] >= 0;
	}
	for (int i = 0; i < MAX_RIVALS; i++) {
		torture_nap(300);
		if (fds[i] >= 0)
			close(fds[i]);
	}
}
