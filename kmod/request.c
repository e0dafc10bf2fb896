// SPDX-License-Identifier: GPL-2.0-only
/* Building and checking a request, the same way for the device and for netlink. */
#include <linux/err.h>
#include <linux/gfp.h>

#include "reader.h"

/* Starts a request for every CPU, with no event yet. After a success, it must be destroyed. */
int pmucnt_request_init(struct pmucnt_request *req, const struct pmucnt_reader *reader)
{
	req->privileged = reader->privileged;
	req->named = false;
	req->flags = 0;
	req->nr_events = 0;

	return zalloc_cpumask_var(&req->cpus, GFP_KERNEL_ACCOUNT) ? 0 : -ENOMEM;
}

/* Takes @req back to how it started, so that it can be used again. */
void pmucnt_request_clear(struct pmucnt_request *req)
{
	while (req->nr_events)
		pmucnt_event_put(req->events[--req->nr_events]);
	req->named = false;
	req->flags = 0;
}

void pmucnt_request_destroy(struct pmucnt_request *req)
{
	pmucnt_request_clear(req);
	free_cpumask_var(req->cpus);
}

int pmucnt_request_set_flags(struct pmucnt_request *req, u32 flags, const char **why)
{
	if (flags & ~PMUCNT_REQ_FLAGS) {
		*why = "unknown request flag";
		return -EINVAL;
	}
	if ((flags & PMUCNT_REQ_NO_WAKE) && !req->privileged) {
		*why = "no-wake needs CAP_PERFMON";
		return -EPERM;
	}
	if ((flags & PMUCNT_REQ_BUSY) && !READ_ONCE(pmucnt_busy_wanted))
		WRITE_ONCE(pmucnt_busy_wanted, true);
	req->flags = flags;
	return 0;
}

/* Accepts the CPUs that the caller has stored in @req. */
int pmucnt_request_name_cpus(struct pmucnt_request *req, const char **why)
{
	if (cpumask_empty(req->cpus)) {
		*why = "the CPU list is empty";
		return -EINVAL;
	}
	if (!cpumask_subset(req->cpus, cpu_present_mask)) {
		*why = "a CPU in the list is not present";
		return -ENODEV;
	}
	req->named = true;
	return 0;
}

static int check_room(const struct pmucnt_request *req, const char **why)
{
	if (req->nr_events < PMUCNT_MAX_EVENTS)
		return 0;

	*why = "a request may name " __stringify(PMUCNT_MAX_EVENTS) " events";
	return -E2BIG;
}

int pmucnt_request_add_id(struct pmucnt_request *req, u64 id, const char **why)
{
	const int err = check_room(req, why);
	struct pmucnt_event *event;

	if (err)
		return err;

	event = pmucnt_event_get_by_id(id, req->privileged);
	if (!event) {
		*why = "no event has this id";
		return -ENOENT;
	}
	req->events[req->nr_events++] = event;
	return 0;
}

int pmucnt_request_add_desc(struct pmucnt_request *req, struct pmucnt_ev_desc *desc,
			    const char **why)
{
	const int err = check_room(req, why);
	struct pmucnt_event *event;

	if (err)
		return err;
	if (!req->privileged) {
		*why = "leasing an event needs CAP_PERFMON";
		return -EPERM;
	}

	event = pmucnt_event_get_by_desc(desc, why);
	if (IS_ERR(event))
		return PTR_ERR(event);

	req->events[req->nr_events++] = event;
	return 0;
}

/* A request that named no event gets the default ones. */
void pmucnt_request_finish(struct pmucnt_request *req)
{
	unsigned int i;

	if (req->nr_events)
		return;

	for (i = 0; i < pmucnt_nr_default_events; i++)
		req->events[i] = pmucnt_default_events[i];
	req->nr_events = i;
}

/* Whether both give the same record. */
bool pmucnt_request_equal(const struct pmucnt_request *a, const struct pmucnt_request *b)
{
	unsigned int i;

	if (a->privileged != b->privileged || a->named != b->named || a->flags != b->flags ||
	    a->nr_events != b->nr_events)
		return false;
	for (i = 0; i < a->nr_events; i++) {
		if (a->events[i] != b->events[i])
			return false;
	}
	return !a->named || cpumask_equal(a->cpus, b->cpus);
}

/* Creating a counter interrupts its CPU, so a lease covers an isolated one only by name. */
const struct cpumask *pmucnt_request_lease_cpus(const struct pmucnt_request *req)
{
	return req->named ? req->cpus : &pmucnt_ordinary_cpus;
}
