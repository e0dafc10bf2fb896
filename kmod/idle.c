// SPDX-License-Identifier: GPL-2.0-only
/* While a reader has asked not to wake idle CPUs, each CPU takes a sample as it goes idle. */
#include <linux/tracepoint.h>
#include <trace/events/power.h>

#include "counter.h"

/* Guards nr_users, and the registration that goes with it. */
static DEFINE_MUTEX(idle_lock);
static unsigned int nr_users;

static void idle_probe(void *unused, unsigned int state, unsigned int cpu)
{
	struct pmucnt_cpu *const pc = this_cpu_ptr(&pmucnt_cpus);
	unsigned long flags;

	if (state == (unsigned int)PWR_EVENT_EXIT) {
		WRITE_ONCE(pc->idle, false);
		return;
	}
	if (cpumask_test_cpu(cpu, &pmucnt_isolated_cpus))
		return;

	local_irq_save(flags);
	pmucnt_cpu_sample(NULL);
	local_irq_restore(flags);
	WRITE_ONCE(pc->idle, true);
}

/* A CPU that is idle already has published nothing, so the first request still wakes it. */
int pmucnt_idle_get(void)
{
	int err = 0;

	mutex_lock(&idle_lock);
	if (!nr_users)
		err = register_trace_cpu_idle(idle_probe, NULL);
	if (!err)
		nr_users++;
	mutex_unlock(&idle_lock);

	return err;
}

void pmucnt_idle_put(void)
{
	unsigned int cpu;

	mutex_lock(&idle_lock);
	if (!--nr_users) {
		unregister_trace_cpu_idle(idle_probe, NULL);
		tracepoint_synchronize_unregister();
		for_each_possible_cpu(cpu)
			WRITE_ONCE(per_cpu(pmucnt_cpus, cpu).idle, false);
	}
	mutex_unlock(&idle_lock);
}
