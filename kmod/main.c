// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt: cycles and instructions of every CPU, for any number of readers. Loading and unloading. */
#include <linux/module.h>
#include <linux/random.h>

#include "device.h"
#include "netlink.h"

static char *cpus;
module_param(cpus, charp, 0444);
MODULE_PARM_DESC(cpus, "All the CPUs to count, such as 0-3,8 (default: all but isolated ones)");

static char *events;
module_param(events, charp, 0444);
MODULE_PARM_DESC(events, "Further events to count, such as branch-misses,context-switches,r1c4:u");

static int gid = -1;
module_param(gid, int, 0444);
MODULE_PARM_DESC(gid, "Number of a group that may read without CAP_PERFMON (default: none)");

static bool exclude_guest;
module_param(exclude_guest, bool, 0444);
MODULE_PARM_DESC(exclude_guest, "Leave out the work of virtual machines (default: count it)");

static bool yield_counters;
module_param_named(yield, yield_counters, bool, 0444);
MODULE_PARM_DESC(yield, "Give way to virtual machines, and take turns with perf (default: pin)");

u64 pmucnt_instance __ro_after_init;

/* Fills all of @info but its size. */
void pmucnt_describe(const struct pmucnt_reader *reader, struct pmucnt_ioc_info *info)
{
	info->flags = reader->privileged ? PMUCNT_INFO_PRIVILEGED : 0;
	info->instance = pmucnt_instance;
	info->min_interval_ns = reader->privileged ? PMUCNT_MIN_INTERVAL_NS : PMUCNT_SLOT_NS;
	info->max_interval_ns = PMUCNT_MAX_INTERVAL_NS;
	info->max_user_bytes = PMUCNT_MAX_USER_BYTES;
	info->nr_cpu_ids = nr_cpu_ids;
	info->nr_default_events = pmucnt_nr_default_events;
	info->max_events = PMUCNT_MAX_EVENTS;
	info->max_user_subscriptions = PMUCNT_MAX_USER_SUBS;
	info->nr_subscriptions = pmucnt_quota_count(reader);
	info->request_flags = PMUCNT_REQ_FLAGS;
}

static int __init start_counting(void)
{
	const int err = pmucnt_events_add_named("cycles,instructions") ?:
				pmucnt_events_add_named(events ?: "");

	if (err)
		return err;

	pmucnt_claim_kick();
	pmucnt_claim_wait();
	return 0;
}

static int __init pmucnt_init(void)
{
	int err;

	/* Never zero, so that a reader can use zero for "none yet". */
	while (!pmucnt_instance)
		pmucnt_instance = get_random_u64();

	err = pmucnt_access_init(gid)	     ?:
		      pmucnt_cpus_init(cpus) ?:
					       pmucnt_perf_init(yield_counters, exclude_guest);
	if (err)
		return err;

	err = pmucnt_claim_init();
	if (err)
		goto err_perf;

	err = start_counting() ?: pmucnt_sampler_init();
	if (err)
		goto err_claim;

	err = pmucnt_netlink_init();
	if (err)
		goto err_sampler;

	/* Last, since a file that is opened now could not be taken back if a later step failed. */
	err = pmucnt_device_init();
	pmucnt_netlink_loaded(err);
	if (err)
		goto err_netlink;

	return 0;

err_netlink:
	pmucnt_netlink_exit();
err_sampler:
	pmucnt_sampler_exit();
err_claim:
	pmucnt_claim_exit();
err_perf:
	pmucnt_perf_exit();
	return err;
}
module_init(pmucnt_init);

/* Files and mappings pin the module, so only netlink subscriptions can be left. */
static void __exit pmucnt_exit(void)
{
	pmucnt_device_exit();
	pmucnt_netlink_exit();
	pmucnt_sampler_exit();
	pmucnt_claim_exit();
	pmucnt_perf_exit();
}
module_exit(pmucnt_exit);

MODULE_DESCRIPTION("Cycle and instruction counts of every CPU, by device and by netlink");
MODULE_LICENSE("GPL");
MODULE_VERSION("0.1.0");
