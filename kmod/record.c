// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turning a request into a record, in three steps: choose the CPUs to interrupt, sample them, and
 * copy out each CPU's latest sample. The sampler takes the middle step once for many requests.
 */
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "reader.h"

u64 pmucnt_instance __ro_after_init;

void __init pmucnt_instance_init(void)
{
	/* Never zero, so that a reader can use zero for "none yet". */
	while (!pmucnt_instance)
		pmucnt_instance = get_random_u64();
}

static size_t cpus_offset(const struct pmucnt_request *req)
{
	return sizeof(struct pmucnt_rec_header) + req->nr_events * sizeof(u64);
}

static size_t values_offset(const struct pmucnt_request *req)
{
	return sizeof(struct pmucnt_rec_cpu) +
	       (req->flags & PMUCNT_REQ_BUSY ? sizeof(struct pmucnt_rec_busy) : 0);
}

static size_t cpu_stride(const struct pmucnt_request *req)
{
	return values_offset(req) + req->nr_events * sizeof(struct pmucnt_rec_value);
}

static const struct cpumask *request_cpus(const struct pmucnt_request *req)
{
	return req->named ? req->cpus : cpu_present_mask;
}

static bool may_interrupt_isolated(const struct pmucnt_request *req)
{
	return req->named && req->privileged;
}

unsigned int pmucnt_record_max_cpus(const struct pmucnt_request *req)
{
	return cpumask_weight(req->named ? req->cpus : cpu_possible_mask);
}

size_t pmucnt_record_max_size(const struct pmucnt_request *req)
{
	return cpus_offset(req) + pmucnt_record_max_cpus(req) * cpu_stride(req);
}

/* The offsets are the kernel's own, so they change only with a suspend or a step of the clock. */
void pmucnt_stamp_now(struct pmucnt_stamp *stamp)
{
	const s64 asleep_ns = ktime_mono_to_any(0, TK_OFFS_BOOT);

	stamp->time_ns = ktime_get_ns() + asleep_ns;
	stamp->monotonic_offset_ns = -asleep_ns;
	stamp->realtime_offset_ns = ktime_mono_to_real(0) - asleep_ns;
}

/* The time of the latest sample that the group may see, which is never one taken at a switch. */
static u64 shown_to_group_ns(const struct pmucnt_cpu *pc)
{
	return READ_ONCE(pc->book.ledger) ? READ_ONCE(pc->coarse_time_ns) : READ_ONCE(pc->time_ns);
}

/* Sets @cpus to those that have to be interrupted for @req. */
void pmucnt_record_choose_cpus(const struct pmucnt_request *req, const struct pmucnt_stamp *stamp,
			       struct cpumask *cpus)
{
	unsigned int cpu;

	cpumask_and(cpus, request_cpus(req), &pmucnt_live_cpus);

	if (may_interrupt_isolated(req)) {
		for_each_cpu_and(cpu, cpus, &pmucnt_isolated_cpus)
			WRITE_ONCE(per_cpu(pmucnt_cpus, cpu).named, true);
	} else {
		cpumask_and(cpus, cpus, &pmucnt_ordinary_cpus);
	}

	if (!req->privileged) {
		const u64 slot_ns = rounddown(stamp->time_ns, PMUCNT_SLOT_NS);

		for_each_cpu(cpu, cpus) {
			if (shown_to_group_ns(per_cpu_ptr(&pmucnt_cpus, cpu)) >= slot_ns)
				__cpumask_clear_cpu(cpu, cpus);
		}
	} else if (req->flags & PMUCNT_REQ_NO_WAKE) {
		for_each_cpu(cpu, cpus) {
			if (READ_ONCE(per_cpu(pmucnt_cpus, cpu).idle))
				__cpumask_clear_cpu(cpu, cpus);
		}
	}
}

/* The cross-call skips a CPU that has gone offline since it was chosen. */
void pmucnt_record_sample(const struct cpumask *cpus)
{
	on_each_cpu_mask(cpus, pmucnt_cpu_sample, NULL, true);

	if (unlikely(READ_ONCE(pmucnt_starved)))
		pmucnt_claim_retry();
}

static u32 why_old(const struct pmucnt_request *req, unsigned int cpu)
{
	if (cpumask_test_cpu(cpu, &pmucnt_isolated_cpus))
		return may_interrupt_isolated(req) ? 0 : PMUCNT_REC_CPU_ISOLATED;
	return req->flags & PMUCNT_REQ_NO_WAKE ? PMUCNT_REC_CPU_IDLE : 0;
}

static void fill_cpu(const struct pmucnt_request *req, u64 now, unsigned int cpu,
		     struct pmucnt_rec_cpu *out, size_t values_offset)
{
	struct pmucnt_cpu *const pc = per_cpu_ptr(&pmucnt_cpus, cpu);
	struct pmucnt_rec_value *const values = (void *)out + values_offset;
	const unsigned int nr_events = req->nr_events;
	unsigned int i;

	out->cpu = cpu;
	out->flags = 0;

	raw_spin_lock_irq(&pc->lock);
	if (unlikely(pc->time_ns < now)) {
		/* Where nothing counts, the values cannot have changed, and so are current. */
		if (!pc->nr_live)
			WRITE_ONCE(pc->time_ns, now);
		else
			out->flags = why_old(req, cpu);
	}

	if (likely(req->privileged)) {
		out->time_ns = pc->time_ns;
		for (i = 0; i < nr_events; i++)
			values[i] = per_cpu_ptr(req->events[i]->counters, cpu)->value;
	} else {
		if (!pc->book.ledger || !pc->nr_live)
			pmucnt_cpu_advance_coarse(pc);
		out->time_ns = pc->coarse_time_ns;
		for (i = 0; i < nr_events; i++) {
			const struct pmucnt_counter *const counter =
				per_cpu_ptr(req->events[i]->counters, cpu);

			values[i] = counter->coarse;
			/* No later sample may come to tell that an isolated CPU is back online. */
			if (out->flags & PMUCNT_REC_CPU_ISOLATED)
				values[i].state = counter->value.state;
		}
	}
	if (req->flags & PMUCNT_REQ_BUSY)
		*(struct pmucnt_rec_busy *)(out + 1) = req->privileged ? pc->busy.total :
									 pc->busy.coarse;
	raw_spin_unlock_irq(&pc->lock);
}

/* Writes every byte of a record at @rec, which has room for pmucnt_record_max_size(). */
void pmucnt_record_fill(const struct pmucnt_request *req, const struct pmucnt_stamp *stamp,
			struct pmucnt_rec_header *rec)
{
	const size_t stride = cpu_stride(req), offset = values_offset(req);
	const unsigned long *const mask = cpumask_bits(request_cpus(req));
	void *out = (void *)rec + cpus_offset(req);
	u64 *const ids = (void *)(rec + 1);
	const u64 now = stamp->time_ns;
	unsigned int nr_cpus = 0;
	unsigned int word, i;

	for (i = 0; i < req->nr_events; i++)
		ids[i] = req->events[i]->id;

	/*
	 * Present CPUs may change under us, but there are never more than the possible ones. The call
	 * that for_each_cpu() makes for each would be a quarter of the work.
	 */
	for (word = 0; word < BITS_TO_LONGS(nr_cpu_ids); word++) {
		unsigned long left;

		for (left = READ_ONCE(mask[word]); left; left &= left - 1) {
			fill_cpu(req, now, word * BITS_PER_LONG + __ffs(left), out, offset);
			out += stride;
			nr_cpus++;
		}
	}

	/* Every field is named, since clearing the header first takes a call. */
	*rec = (struct pmucnt_rec_header){
		.size = out - (void *)rec,
		.nr_cpus = nr_cpus,
		.nr_events = req->nr_events,
		.ids_offset = sizeof(*rec),
		.cpus_offset = cpus_offset(req),
		.cpu_stride = stride,
		.values_offset = offset,
		.value_stride = sizeof(struct pmucnt_rec_value),
		.reserved = 0,
		.instance = pmucnt_instance,
		.tick = 0,
		.lost = 0,
		.time_ns = now,
		.monotonic_offset_ns = stamp->monotonic_offset_ns,
		.realtime_offset_ns = stamp->realtime_offset_ns,
	};
}

/* The first two steps. A CPU that has just come online is given its counters first. */
void pmucnt_record_sample_now(const struct pmucnt_request *req, struct cpumask *scratch,
			      struct pmucnt_stamp *stamp)
{
	pmucnt_claim_wait();

	pmucnt_stamp_now(stamp);
	pmucnt_record_choose_cpus(req, stamp, scratch);
	pmucnt_record_sample(scratch);
}

void pmucnt_record_fresh(const struct pmucnt_request *req, struct cpumask *scratch,
			 struct pmucnt_rec_header *rec)
{
	struct pmucnt_stamp stamp;

	pmucnt_record_sample_now(req, scratch, &stamp);
	pmucnt_record_fill(req, &stamp, rec);
}

/* Returns a fresh record for the caller to kvfree(), or NULL if there is no memory. */
struct pmucnt_rec_header *pmucnt_record_new(const struct pmucnt_request *req)
{
	struct pmucnt_rec_header *rec;
	cpumask_var_t scratch;

	if (!zalloc_cpumask_var(&scratch, GFP_KERNEL))
		return NULL;

	rec = kvmalloc(pmucnt_record_max_size(req), GFP_KERNEL_ACCOUNT);
	if (rec)
		pmucnt_record_fresh(req, scratch, rec);

	free_cpumask_var(scratch);
	return rec;
}
