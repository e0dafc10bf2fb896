// SPDX-License-Identifier: GPL-2.0-only
/* Each CPU's totals, and the reading of its counters. */
#include <linux/perf_event.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "arch.h"
#include "compat.h"
#include "counter.h"

/* A reading is taken again if it lasts this much longer than twice the last one. */
#define READ_SLACK_NS (10 * NSEC_PER_USEC)
#define READ_TRIES 4

/* The CPUs with a live counter. Nothing is gained by interrupting any other. */
struct cpumask pmucnt_live_cpus;

/* Set by whoever finds a starved or borrowed counter, and cleared by the worker as it retries. */
bool pmucnt_starved;

/* The x86 and ARM drivers would read whichever event has the counter now, so check first. */
static bool is_on_pmu(const struct perf_event *perf, unsigned int cpu)
{
	return likely(perf->state == PERF_EVENT_STATE_ACTIVE) && likely(perf->oncpu == cpu) &&
	       likely(!(perf->hw.state & PERF_HES_STOPPED));
}

/* Perf brings an event's times up to date only when it gains or loses its counter. */
static u64 time_missed(const struct perf_event *perf)
{
	u64 missed_ns = perf->total_time_enabled - perf->total_time_running;

	if (unlikely(perf->state != PERF_EVENT_STATE_ACTIVE)) {
		raw_spin_lock(&perf->ctx->lock);
		missed_ns += pmucnt_perf_time(perf) - perf->tstamp;
		raw_spin_unlock(&perf->ctx->lock);
	}
	return missed_ns;
}

/*
 * For how much of the last @elapsed_ns the event had a counter. Perf's clock drifts from ours, so
 * ask it only for the length of a gap, and keep that inside the interval, and long enough to show.
 */
static u64 time_counted(struct pmucnt_counter *counter, bool counting, u64 elapsed_ns)
{
	const struct perf_event *const perf = counter->live;
	const bool never = !counting && !counter->counting &&
			   perf->total_time_running == counter->ran_ns;
	const s64 gap_ns = time_missed(perf) - counter->missed_ns;

	counter->missed_ns += gap_ns;
	counter->ran_ns = perf->total_time_running;

	if (counting && counter->counting && !gap_ns)
		return elapsed_ns;
	return never || elapsed_ns < 2 ? 0 : elapsed_ns - clamp_t(s64, gap_ns, 1, elapsed_ns - 1);
}

/* perf_event_read_local() is not exported, and perf_event_read_value() sleeps. */
static __always_inline u64 counter_read(struct pmucnt_counter *counter, unsigned int cpu)
{
	struct perf_event *const perf = counter->live;

	if (unlikely(!is_on_pmu(perf, cpu))) {
		counter->steady = false;
		return local64_read(&perf->count);
	}
	return unlikely(counter->races) ? pmucnt_arch_read(perf) : pmucnt_read_plainly(perf);
}

static noinline struct pmucnt_own_value unsteady_gain(struct pmucnt_counter *counter, u64 count,
						      u64 elapsed_ns)
{
	const bool counting = is_on_pmu(counter->live, smp_processor_id());
	const u64 running_ns = time_counted(counter, counting, elapsed_ns);

	/* A count with no running time to go with it is left out. */
	if (!running_ns && !counter->counting)
		count = 0;
	counter->value.state = counting ? PMUCNT_CTR_STATE_OK : PMUCNT_CTR_STATE_STARVED;
	counter->counting = counting;
	counter->steady = counting && counter->live->attr.pinned;
	if (!counting)
		WRITE_ONCE(pmucnt_starved, true);
	return (struct pmucnt_own_value){ .count = count, .running_ns = running_ns };
}

/* Adds to the counter's total what it has gained, now that it reads @raw, and returns that. */
static __always_inline struct pmucnt_own_value counter_account(struct pmucnt_counter *counter,
							       u64 raw, u64 elapsed_ns)
{
	struct pmucnt_own_value gain = { .count = raw - counter->raw, .running_ns = elapsed_ns };

	counter->raw = raw;
	if (unlikely(!counter->steady))
		gain = unsteady_gain(counter, gain.count, elapsed_ns);
	counter->value.count += gain.count;
	counter->value.running_ns += gain.running_ns;
	return gain;
}

static __always_inline void charge_gain(struct pmucnt_own_value *to, struct pmucnt_own_value gain)
{
	to->count += gain.count;
	to->running_ns += gain.running_ns;
}

/*
 * Reads the counters, and returns when. Even with interrupts off, a hypervisor or the firmware can
 * stop us between the clock and a counter, which would move counts into the wrong interval. A second
 * look at the clock shows that. What is usual varies widely, since a read may trap to the host.
 */
static __always_inline u64 read_counters(struct pmucnt_cpu *pc, bool with_busy)
{
	const u64 limit_ns = 2 * pc->read_ns + READ_SLACK_NS;
	u64 start_ns, end_ns = ktime_get_boottime_ns();
	const unsigned int cpu = smp_processor_id();
	unsigned int tries = READ_TRIES;
	struct pmucnt_counter *counter;

	do {
		start_ns = end_ns;
		list_for_each_entry(counter, &pc->counters, node) {
			if (counter->live)
				counter->new_raw = counter_read(counter, cpu);
		}
		if (with_busy)
			pmucnt_busy_read(&pc->busy);
		end_ns = ktime_get_boottime_ns();
	} while (unlikely(end_ns - start_ns > limit_ns) && --tries);

	pc->read_ns = end_ns - start_ns;
	return start_ns;
}

/*
 * Readers without CAP_PERFMON all see the same copy of a CPU's sample, and it is replaced only by
 * one from a later slot. That holds however many of them there are, and whatever others sample.
 */
void pmucnt_cpu_advance_coarse(struct pmucnt_cpu *pc)
{
	struct pmucnt_counter *counter;

	if (pc->time_ns < pc->next_slot_ns)
		return;

	list_for_each_entry(counter, &pc->counters, node)
		counter->coarse = counter->value;
	pc->busy.coarse = pc->busy.total;
	WRITE_ONCE(pc->coarse_time_ns, pc->time_ns);
	pc->next_slot_ns = rounddown(pc->time_ns, PMUCNT_SLOT_NS) + PMUCNT_SLOT_NS;
}

/* A sample also catches up with a task that has been moved, or has changed its name. */
static noinline void finish_charging(struct pmucnt_cpu *pc, const struct pmucnt_counter *fresh,
				     u64 elapsed_ns)
{
	/* The time in which nothing was counted is nobody's. */
	if (pc->nr_live > !!fresh)
		pc->book.charge->time_ns += elapsed_ns;
	pmucnt_book_switch(&pc->book, current, current, pc->time_ns);

	/* Now, before a switch replaces it with a sample whose time the group must not learn. */
	if (!fresh)
		pmucnt_cpu_advance_coarse(pc);
}

/* Cycles are the first counter of every CPU. */
static noinline void advance_busy(struct pmucnt_cpu *pc, bool resumes)
{
	const struct pmucnt_counter *const cycles = list_first_entry(&pc->counters,
								     struct pmucnt_counter, node);

	if (resumes)
		pmucnt_busy_restart(&pc->busy, pc->time_ns, &cycles->value);
	else
		pmucnt_busy_account(&pc->busy, pc->time_ns, &cycles->value, pc->flags);
}

/* @fresh, if any, has just been attached: this sample is where its counting starts. */
static __always_inline void sample_locked(struct pmucnt_cpu *pc, struct pmucnt_counter *fresh)
{
	const bool resumes = fresh && pc->nr_live == 1;
	const bool with_busy = resumes || (READ_ONCE(pmucnt_busy_wanted) && pc->nr_live);
	const u64 now = read_counters(pc, with_busy), elapsed_ns = now - pc->time_ns;
	const unsigned int nr_charged = pc->book.ledger ? pmucnt_nr_charged : 0;
	struct pmucnt_counter *counter;
	unsigned int i = 0;

	list_for_each_entry(counter, &pc->counters, node) {
		if (likely(counter->live)) {
			const struct pmucnt_own_value gain =
				counter_account(counter, counter->new_raw,
						fresh && counter == fresh ? 0 : elapsed_ns);

			if (i < nr_charged)
				charge_gain(&pc->book.charge->values[i], gain);
		}
		i++;
	}
	WRITE_ONCE(pc->time_ns, now);
	pc->nr_samples++;
	if (with_busy)
		advance_busy(pc, resumes);
	if (nr_charged)
		finish_charging(pc, fresh, elapsed_ns);
}

/* A sample covers every counter, though only the default ones are charged. */
static noinline void account_leased(struct pmucnt_cpu *pc, struct pmucnt_counter *counter,
				    u64 elapsed_ns)
{
	list_for_each_entry_from(counter, &pc->counters, node) {
		if (counter->live)
			counter_account(counter, counter_read(counter, smp_processor_id()),
					elapsed_ns);
	}
}

static __always_inline void charge_until(struct pmucnt_cpu *pc, u64 now)
{
	struct pmucnt_counter *counter = list_first_entry(&pc->counters, struct pmucnt_counter,
							  node);
	struct pmucnt_own_value *value = pc->book.charge->values;
	const struct pmucnt_own_value *const end = value + pmucnt_nr_charged;
	const unsigned int cpu = smp_processor_id();
	const u64 elapsed_ns = now - pc->time_ns;

	WRITE_ONCE(pc->time_ns, now);
	pc->nr_samples++;
	pc->book.charge->time_ns += elapsed_ns;
	for (; value < end; value++, counter = list_next_entry(counter, node)) {
		if (likely(counter->live))
			charge_gain(value, counter_account(counter, counter_read(counter, cpu),
							   elapsed_ns));
	}
	if (unlikely(&counter->node != &pc->counters))
		account_leased(pc, counter, elapsed_ns);
}

/* A sample between two tasks of different owners. It saves the second look at the clock. */
void pmucnt_cpu_switch(struct task_struct *prev, struct task_struct *next)
{
	struct pmucnt_cpu *const pc = this_cpu_ptr(&pmucnt_cpus);

	raw_spin_lock(&pc->lock);
	if (PMUCNT_CAN_CHARGE && likely(pc->nr_live && pc->book.ledger)) {
		charge_until(pc, ktime_get_boottime_ns());
		pmucnt_book_switch(&pc->book, prev, next, pc->time_ns);
	}
	raw_spin_unlock(&pc->lock);
}

/* Hotplug during the load can have started the counters already. */
static void charge_totals(struct pmucnt_cpu *pc)
{
	struct pmucnt_charge *const charge = pc->book.charge;
	const struct pmucnt_counter *counter;
	unsigned int i = 0;

	list_for_each_entry(counter, &pc->counters, node) {
		if (i == pmucnt_nr_charged)
			break;
		charge->values[i].count = counter->value.count;
		charge->values[i++].running_ns = counter->value.running_ns;
		charge->time_ns = max(charge->time_ns, counter->value.running_ns);
	}
}

/* Starts charging, from the latest sample or else @from_load. Any CPU may do this, and the next. */
void pmucnt_cpu_open_book(unsigned int cpu, struct pmucnt_ledger *ledger, bool from_load)
{
	struct pmucnt_cpu *const pc = per_cpu_ptr(&pmucnt_cpus, cpu);

	raw_spin_lock_irq(&pc->lock);
	if (PMUCNT_CAN_CHARGE)
		pmucnt_book_turn_page(&pc->book, ledger);
	if (from_load)
		charge_totals(pc);
	raw_spin_unlock_irq(&pc->lock);
}

/*
 * Returns the CPU's ledger in exchange for @blank, or for NULL to stop charging. In the same step it
 * copies to @sample the busy time, and after it the default events' totals, which are just what has
 * been charged so far.
 */
struct pmucnt_ledger *pmucnt_cpu_turn_page(unsigned int cpu, struct pmucnt_ledger *blank,
					   struct pmucnt_rec_cpu *sample)
{
	struct pmucnt_cpu *const pc = per_cpu_ptr(&pmucnt_cpus, cpu);
	struct pmucnt_rec_busy *const busy = (void *)(sample + 1);
	struct pmucnt_rec_value *const values = (void *)(busy + 1);
	const struct pmucnt_counter *counter;
	struct pmucnt_ledger *ledger;
	unsigned int i = 0;

	raw_spin_lock_irq(&pc->lock);
	if (!pc->nr_live)
		WRITE_ONCE(pc->time_ns, ktime_get_boottime_ns());
	sample->time_ns = pc->time_ns;
	*busy = pc->busy.total;
	list_for_each_entry(counter, &pc->counters, node) {
		if (i < pmucnt_nr_charged)
			values[i++] = counter->value;
	}
	ledger = pc->book.ledger;
	if (PMUCNT_CAN_CHARGE)
		pmucnt_book_turn_page(&pc->book, blank);
	raw_spin_unlock_irq(&pc->lock);

	return ledger;
}

/* Samples this CPU. Interrupts must be off, as they are in a cross-call. */
void pmucnt_cpu_sample(void *unused)
{
	struct pmucnt_cpu *const pc = this_cpu_ptr(&pmucnt_cpus);

	raw_spin_lock(&pc->lock);
	/* This also keeps the idle probe away from the clock while timekeeping is suspended. */
	if (likely(pc->nr_live))
		sample_locked(pc, NULL);
	raw_spin_unlock(&pc->lock);
}

static void detach_locked(struct pmucnt_cpu *pc, struct pmucnt_counter *counter)
{
	if (!counter->live)
		return;

	counter->live = NULL;
	counter->counting = false;
	counter->steady = false;
	if (!--pc->nr_live)
		cpumask_clear_cpu(smp_processor_id(), &pmucnt_live_cpus);
}

void pmucnt_cpu_set_online(unsigned int cpu)
{
	struct pmucnt_cpu *const pc = per_cpu_ptr(&pmucnt_cpus, cpu);

	raw_spin_lock_irq(&pc->lock);
	WRITE_ONCE(pc->epoch, pc->epoch | 1);
	raw_spin_unlock_irq(&pc->lock);
}

/* Takes this CPU's last sample before perf kills its events. The worker releases them later. */
void pmucnt_cpu_set_offline(void)
{
	struct pmucnt_cpu *const pc = this_cpu_ptr(&pmucnt_cpus);
	struct pmucnt_counter *counter;

	raw_spin_lock_irq(&pc->lock);
	sample_locked(pc, NULL);
	list_for_each_entry(counter, &pc->counters, node) {
		detach_locked(pc, counter);
		counter->value.state = PMUCNT_CTR_STATE_OFFLINE;
	}
	WRITE_ONCE(pc->epoch, (pc->epoch | 1) + 1);
	raw_spin_unlock_irq(&pc->lock);
}

void pmucnt_counter_add(struct pmucnt_counter *counter, unsigned int cpu)
{
	struct pmucnt_cpu *const pc = per_cpu_ptr(&pmucnt_cpus, cpu);

	counter->value.state = PMUCNT_CTR_STATE_EXCLUDED;
	counter->coarse = counter->value;

	raw_spin_lock_irq(&pc->lock);
	list_add_tail(&counter->node, &pc->counters);
	raw_spin_unlock_irq(&pc->lock);
}

void pmucnt_counter_remove(struct pmucnt_counter *counter, unsigned int cpu)
{
	struct pmucnt_cpu *const pc = per_cpu_ptr(&pmucnt_cpus, cpu);

	raw_spin_lock_irq(&pc->lock);
	list_del(&counter->node);
	raw_spin_unlock_irq(&pc->lock);
}

static void attach_here(void *arg)
{
	struct pmucnt_cpu *const pc = this_cpu_ptr(&pmucnt_cpus);
	struct pmucnt_counter *const counter = arg;

	raw_spin_lock(&pc->lock);
	if (counter->epoch == pc->epoch) {
		if (!pc->nr_live++)
			cpumask_set_cpu(smp_processor_id(), &pmucnt_live_cpus);
		counter->live = counter->perf;
		counter->races = pmucnt_arch_read_races(counter->live);
		sample_locked(pc, counter);
	}
	raw_spin_unlock(&pc->lock);
}

/*
 * Lets samples read @counter's perf event, and takes one. Does nothing if the CPU has gone offline
 * since the event was created, even if it is back: the worker is then due to run again.
 */
void pmucnt_counter_attach(struct pmucnt_counter *counter, unsigned int cpu)
{
	smp_call_function_single(cpu, attach_here, counter, true);
}

struct detachment {
	struct pmucnt_counter *counter;
	enum pmucnt_ctr_state reason;
};

static void detach_here(void *arg)
{
	struct pmucnt_cpu *const pc = this_cpu_ptr(&pmucnt_cpus);
	const struct detachment *const detachment = arg;
	struct pmucnt_counter *const counter = detachment->counter;

	raw_spin_lock(&pc->lock);
	if (counter->live) {
		sample_locked(pc, NULL);
		detach_locked(pc, counter);
		counter->value.state = detachment->reason;
	}
	raw_spin_unlock(&pc->lock);
}

/*
 * Takes a last sample, after which readers see @reason and the perf event may be released. The call
 * fails only if the CPU is offline, and then pmucnt_cpu_set_offline() has done the same.
 */
void pmucnt_counter_detach(struct pmucnt_counter *counter, unsigned int cpu,
			   enum pmucnt_ctr_state reason)
{
	struct detachment detachment = { .counter = counter, .reason = reason };

	smp_call_function_single(cpu, detach_here, &detachment, true);
}

/* Says why @counter has no perf event, unless the CPU has come or gone since @epoch. */
void pmucnt_counter_set_reason(struct pmucnt_counter *counter, unsigned int cpu, unsigned int epoch,
			       enum pmucnt_ctr_state state)
{
	struct pmucnt_cpu *const pc = per_cpu_ptr(&pmucnt_cpus, cpu);

	raw_spin_lock_irq(&pc->lock);
	if (pc->epoch == epoch)
		counter->value.state = state;
	raw_spin_unlock_irq(&pc->lock);
}
