// SPDX-License-Identifier: GPL-2.0-only
/*
 * The life of a subscription. A front end calls pmucnt_sub_init(), builds the request, then calls
 * pmucnt_sub_set_interval(), pmucnt_sub_acquire() and pmucnt_sampler_add(). Once the first has
 * succeeded, pmucnt_sub_destroy() undoes however much was done.
 */
#include "who.h"

int pmucnt_sub_init(struct pmucnt_sub *sub, const struct pmucnt_reader *reader,
		    pmucnt_deliver_fn *deliver)
{
	*sub = (struct pmucnt_sub){ .deliver = deliver, .account = reader->account };
	INIT_LIST_HEAD(&sub->node);

	return pmucnt_request_init(&sub->request, reader);
}

int pmucnt_sub_set_interval(struct pmucnt_sub *sub, u64 interval_ns, u64 phase_ns, const char **why)
{
	if (interval_ns < PMUCNT_MIN_INTERVAL_NS || interval_ns > PMUCNT_MAX_INTERVAL_NS) {
		*why = "the interval must be between 1 ms and 24 hours";
		return -ERANGE;
	}
	if (phase_ns >= interval_ns) {
		*why = "the phase must be less than the interval";
		return -EINVAL;
	}
	if (!sub->request.privileged &&
	    (interval_ns % PMUCNT_SLOT_NS || phase_ns % PMUCNT_SLOT_NS)) {
		*why = "without CAP_PERFMON, the interval and phase must be multiples of 10 ms";
		return -EPERM;
	}

	sub->interval_ns = interval_ns;
	sub->phase_ns = phase_ns;
	return 0;
}

/* Charges for @bytes of buffers, which the caller may then allocate, and starts the counters. */
int pmucnt_sub_acquire(struct pmucnt_sub *sub, size_t bytes, const char **why)
{
	const struct pmucnt_request *const req = &sub->request;
	const size_t charge = sizeof(*sub) + bytes;
	unsigned int i;
	int err;

	if (sub->who.flags && !req->privileged && sub->interval_ns % NSEC_PER_SEC) {
		*why = "without CAP_PERFMON, owners come at intervals of whole seconds";
		return -EPERM;
	}

	err = pmucnt_quota_charge(sub->account, charge, why);
	if (err)
		return err;

	err = req->flags & PMUCNT_REQ_NO_WAKE ? pmucnt_idle_get() : 0;
	if (err) {
		pmucnt_quota_uncharge(sub->account, charge);
		return err;
	}

	for (i = 0; i < req->nr_events; i++)
		pmucnt_event_lease(req->events[i], pmucnt_request_lease_cpus(req));
	pmucnt_claim_wait();

	sub->charge = charge;
	sub->who.periodic = sub->interval_ns;
	sub->who.kept = sub->who.since;
	return pmucnt_who_hold(&sub->who, sub->who.flags);
}

/* On return the sampler has let go of @sub, and counters that only it used are free. */
void pmucnt_sub_destroy(struct pmucnt_sub *sub)
{
	struct pmucnt_request *const req = &sub->request;
	unsigned int i;

	pmucnt_sampler_remove(sub);
	pmucnt_who_hold(&sub->who, 0);

	if (sub->charge) {
		for (i = 0; i < req->nr_events; i++)
			pmucnt_event_unlease(req->events[i], pmucnt_request_lease_cpus(req));
		if (req->flags & PMUCNT_REQ_NO_WAKE)
			pmucnt_idle_put();
		pmucnt_quota_uncharge(sub->account, sub->charge);
	}

	pmucnt_request_destroy(req);
	pmucnt_claim_wait();
}

/* All but the other reader's tick and lost, which must not show in a mapping even for a moment. */
static void copy_twin(struct pmucnt_rec_header *rec, const struct pmucnt_rec_header *twin)
{
	const size_t rest = offsetofend(struct pmucnt_rec_header, lost);

	memcpy(rec, twin, offsetof(struct pmucnt_rec_header, tick));
	memcpy((void *)rec + rest, (const void *)twin + rest, twin->size - rest);
}

/* For &pmucnt_sub.deliver. */
void pmucnt_sub_fill(const struct pmucnt_sub *sub, const struct pmucnt_stamp *stamp,
		     struct pmucnt_rec_header *rec)
{
	if (sub->twin)
		copy_twin(rec, sub->twin);
	else
		pmucnt_record_fill(&sub->request, stamp, rec);
	rec->tick = sub->tick;
	rec->lost = sub->lost;
}

/* The same with owners. Returns a record for the caller to kvfree(), or NULL if there is no memory. */
struct pmucnt_own_header *pmucnt_sub_owners(struct pmucnt_sub *sub,
					    const struct pmucnt_stamp *stamp)
{
	struct pmucnt_own_header *const rec = pmucnt_who_record(&sub->request, &sub->who, stamp);

	if (IS_ERR(rec))
		return NULL;
	pmucnt_owners_sample(rec)->tick = sub->tick;
	pmucnt_owners_sample(rec)->lost = sub->lost;
	return rec;
}
