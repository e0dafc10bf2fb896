// SPDX-License-Identifier: GPL-2.0-only
/* Making one perf event, and getting rid of it. claim.c decides when. */
#include <linux/llist.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "arch.h"
#include "counter.h"

/* Past this many for each CPU, whoever retires an event waits for its release. */
#define MAX_RETIRED (2 * PMUCNT_MAX_EVENTS)

struct retired {
	struct llist_node node;
	struct perf_event *perf;
};

static void release_work_fn(struct work_struct *work);

static DECLARE_WORK(release_work, release_work_fn);
static struct workqueue_struct *release_wq __ro_after_init;
static LLIST_HEAD(retired_list);
static atomic_t nr_retired;

bool pmucnt_yields __ro_after_init;
static bool exclude_guest __ro_after_init;

static void release_work_fn(struct work_struct *work)
{
	struct retired *retired, *next;

	llist_for_each_entry_safe(retired, next, llist_del_all(&retired_list), node) {
		perf_event_release_kernel(retired->perf);
		kfree(retired);
		atomic_dec(&nr_retired);
		cond_resched();
	}
}

/*
 * Frees @perf's counter now, and releases the event later. On PREEMPT_RT a release lasts an RCU
 * grace period, which readers would otherwise spend waiting for pmucnt_events_lock.
 */
void pmucnt_perf_retire(struct perf_event *perf)
{
	struct retired *retired = NULL;

	if (atomic_read(&nr_retired) < MAX_RETIRED * num_present_cpus())
		retired = kmalloc(sizeof(*retired), GFP_KERNEL);
	if (!retired) {
		perf_event_release_kernel(perf);
		return;
	}

	perf_event_disable(perf);
	retired->perf = perf;
	atomic_inc(&nr_retired);
	llist_add(&retired->node, &retired_list);
	queue_work(release_wq, &release_work);
}

/* Waits until the events that have been retired so far are released. */
void pmucnt_perf_flush(void)
{
	flush_work(&release_work);
}

static const struct pmucnt_ev_encoding *find_encoding(const struct pmucnt_ev_desc *desc,
						      const char *core_type)
{
	unsigned int i;

	for (i = 0; i < desc->nr_encodings; i++) {
		if (!strcmp(desc->encodings[i].core_type, core_type))
			return &desc->encodings[i];
	}
	/* The one for any type, if there is one, sorts first. */
	return desc->encodings[0].core_type[0] ? NULL : &desc->encodings[0];
}

/* Whether creation may succeed later, as opposed to the PMU not knowing the event. */
bool pmucnt_perf_is_transient(const struct perf_event *perf)
{
	const long err = PTR_ERR_OR_ZERO(perf);

	return err == -ENOMEM || err == -EBUSY || err == -ENOSPC || err == -EAGAIN;
}

/* Apple's PMU, and any that KVM may hand to a guest whole, refuse to count guests. */
static struct perf_event *create_with_guests_if_possible(struct perf_event_attr attr,
							 unsigned int cpu)
{
	struct perf_event *perf = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	const long err = PTR_ERR_OR_ZERO(perf);

	if (!attr.exclude_guest && (err == -EOPNOTSUPP || err == -EINVAL || err == -EBUSY)) {
		attr.exclude_guest = 1;
		perf = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
		if (IS_ERR(perf) && err == -EBUSY)
			return ERR_PTR(err);
	}
	return perf;
}

/*
 * An event that would take the NMI watchdog's counter only borrows it: it is not pinned, so perf
 * evicts it the moment the watchdog starts. Waiting for a counter would keep perf's rotation timer
 * running, so it is disabled if it gets none, and on an isolated CPU from the start.
 */
static struct perf_event *create_beside(const struct perf_event *neighbour,
					struct perf_event_attr attr, unsigned int cpu)
{
	struct perf_event *perf;

	if (!pmucnt_watchdog_has_room(neighbour, &attr)) {
		if (cpumask_test_cpu(cpu, &pmucnt_isolated_cpus))
			attr.disabled = 1;
		else
			attr.pinned = 0;
	}
	perf = create_with_guests_if_possible(attr, cpu);
	if (!IS_ERR(perf) && !attr.pinned && READ_ONCE(perf->state) != PERF_EVENT_STATE_ACTIVE)
		perf_event_disable(perf);
	return perf;
}

/*
 * Only an event leads to the CPU's other events, so the first is made disabled. Enabling it late is
 * safe for cycles, which fit wherever there is room. An event that then failed would take every
 * younger pinned one with it.
 */
static struct perf_event *create_first(struct perf_event_attr attr, unsigned int cpu)
{
	struct perf_event *first, *perf;

	attr.disabled = 1;
	first = create_with_guests_if_possible(attr, cpu);
	if (IS_ERR(first))
		return first;

	attr.disabled = 0;
	if (pmucnt_watchdog_has_room(first, &attr)) {
		perf_event_enable(first);
		return first;
	}
	perf = create_beside(first, attr, cpu);
	pmucnt_perf_retire(first);
	return perf;
}

static struct perf_event *create_hardware(const struct perf_event_attr *attr, unsigned int cpu,
					  const struct perf_event *cycles)
{
	struct perf_event *perf;

	if (!attr->pinned)
		perf = create_with_guests_if_possible(*attr, cpu);
	else
		perf = cycles ? create_beside(cycles, *attr, cpu) : create_first(*attr, cpu);

	if (IS_ERR(perf) || pmucnt_arch_is_complete(perf))
		return perf;
	pmucnt_perf_retire(perf);
	return ERR_PTR(-EOPNOTSUPP);
}

/*
 * Returns a perf event, which may have found no counter, or an error pointer. @cycles is the CPU's
 * cycles event, if it has one yet.
 */
struct perf_event *pmucnt_perf_create(const struct pmucnt_ev_desc *desc, unsigned int cpu,
				      const struct perf_event *cycles)
{
	const struct pmucnt_cpu *const pc = per_cpu_ptr(&pmucnt_cpus, cpu);
	const struct pmucnt_ev_encoding *const enc = find_encoding(desc, pc->core_type);
	struct perf_event_attr attr = { .size = sizeof(attr), .pinned = 1 };
	struct perf_event_attr tuned;

	if (!enc)
		return ERR_PTR(-ENOENT);

	attr.type = enc->type == PERF_TYPE_RAW && pc->core_type[0] ? pc->pmu_type : enc->type;
	attr.config = enc->config;
	attr.exclude_user = !!(desc->flags & PMUCNT_EV_KERNEL_ONLY);
	attr.exclude_kernel = !!(desc->flags & PMUCNT_EV_USER_ONLY);
	attr.exclude_hv = attr.exclude_user || attr.exclude_kernel;

	if (enc->type == PERF_TYPE_SOFTWARE)
		return create_with_guests_if_possible(attr, cpu);

	attr.pinned = !pmucnt_yields;
	attr.exclude_guest = exclude_guest;
	tuned = attr;
	if (pmucnt_arch_tune(&tuned, cpumask_test_cpu(cpu, &pmucnt_isolated_cpus))) {
		struct perf_event *const perf = create_hardware(&tuned, cpu, cycles);

		if (!IS_ERR(perf) || pmucnt_perf_is_transient(perf))
			return perf;
	}
	return create_hardware(&attr, cpu, cycles);
}

int __init pmucnt_perf_init(bool yield_counters, bool leave_guests_out)
{
	pmucnt_yields = yield_counters;
	exclude_guest = leave_guests_out;
	release_wq = alloc_workqueue("pmucnt_release", WQ_UNBOUND, 0);
	return release_wq ? 0 : -ENOMEM;
}

void pmucnt_perf_exit(void)
{
	destroy_workqueue(release_wq);
}
