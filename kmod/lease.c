// SPDX-License-Identifier: GPL-2.0-only
/* The leases of an open /dev/pmucnt. The caller holds the file's lock, or its last reference. */
#include <linux/slab.h>

#include "device.h"

/* A file has at most one for each event, so their number is bounded. */
struct lease {
	struct list_head node;
	struct pmucnt_event *event;
	unsigned long cpus[];
};

static struct lease *find_lease(const struct pmucnt_file *pf, u64 id)
{
	struct lease *lease;

	list_for_each_entry(lease, &pf->leases, node) {
		if (lease->event->id == id)
			return lease;
	}
	return NULL;
}

/* Takes over the request's reference to its one event, if the file has no lease on that yet. */
static struct lease *get_lease(struct pmucnt_file *pf, struct pmucnt_request *req)
{
	struct lease *lease = find_lease(pf, req->events[0]->id);

	if (lease)
		return lease;

	lease = kzalloc(sizeof(*lease) + cpumask_size(), GFP_KERNEL_ACCOUNT);
	if (!lease)
		return NULL;

	lease->event = req->events[--req->nr_events];
	list_add(&lease->node, &pf->leases);
	return lease;
}

int pmucnt_lease_add(struct pmucnt_file *pf, struct pmucnt_ioc_lease *arg)
{
	struct pmucnt_request *const req = &pf->request;
	struct cpumask *held;
	struct lease *lease;
	const char *why;
	int err;

	err = pmucnt_arg_cpus(req, &arg->cpus) ?: pmucnt_request_add_desc(req, &arg->desc, &why);
	if (err)
		return err;

	lease = get_lease(pf, req);
	if (!lease)
		return -ENOMEM;

	held = to_cpumask(lease->cpus);
	cpumask_andnot(pf->scratch, pmucnt_request_lease_cpus(req), held);
	cpumask_or(held, held, pf->scratch);
	pmucnt_event_lease(lease->event, pf->scratch);
	pmucnt_claim_wait();

	arg->id = lease->event->id;
	return 0;
}

static void free_lease(struct lease *lease)
{
	pmucnt_event_unlease(lease->event, to_cpumask(lease->cpus));
	pmucnt_event_put(lease->event);
	pmucnt_claim_wait();
	list_del(&lease->node);
	kfree(lease);
}

int pmucnt_lease_release(struct pmucnt_file *pf, u64 id)
{
	struct lease *const lease = find_lease(pf, id);

	if (!lease)
		return -ENOENT;

	free_lease(lease);
	return 0;
}

void pmucnt_lease_release_all(struct pmucnt_file *pf)
{
	struct lease *lease, *next;

	list_for_each_entry_safe(lease, next, &pf->leases, node)
		free_lease(lease);
}
