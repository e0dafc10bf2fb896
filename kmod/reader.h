/* SPDX-License-Identifier: GPL-2.0-only */
/* What the device and netlink share: rights, requests, records and subscriptions. */
#ifndef PMUCNT_READER_H
#define PMUCNT_READER_H

#include <linux/time64.h>

#include "counter.h"

#define PMUCNT_MIN_INTERVAL_NS NSEC_PER_MSEC
#define PMUCNT_MAX_INTERVAL_NS (24ULL * 3600 * NSEC_PER_SEC)
#define PMUCNT_MAX_USER_SUBS 256
#define PMUCNT_MAX_USER_MIB 64
#define PMUCNT_MAX_USER_BYTES ((size_t)PMUCNT_MAX_USER_MIB << 20)
#define PMUCNT_REQ_FLAGS \
	(PMUCNT_REQ_BUSY | (IS_ENABLED(CONFIG_TRACEPOINTS) ? PMUCNT_REQ_NO_WAKE : 0))

struct file;

/**
 * struct pmucnt_reader - somebody who may read
 * @account: whose limits apply
 * @privileged: has CAP_PERFMON, rather than only membership of the group
 */
struct pmucnt_reader {
	u64 account;
	bool privileged;
};

/**
 * struct pmucnt_request - what to sample
 * @privileged: as the reader is
 * @named: the reader chose the CPUs; otherwise they are whichever are present
 * @flags: &enum pmucnt_req_flags
 * @cpus: the CPUs, if @named
 * @nr_events: how many @events there are
 * @events: held until pmucnt_request_clear()
 */
struct pmucnt_request {
	bool privileged;
	bool named;
	u32 flags;
	cpumask_var_t cpus;
	unsigned int nr_events;
	struct pmucnt_event *events[PMUCNT_MAX_EVENTS];
};

/**
 * struct pmucnt_stamp - when a round of sampling began
 * @time_ns: by CLOCK_BOOTTIME
 * @monotonic_offset_ns: as in &struct pmucnt_rec_header
 * @realtime_offset_ns: likewise
 */
struct pmucnt_stamp {
	u64 time_ns;
	s64 monotonic_offset_ns;
	s64 realtime_offset_ns;
};

/**
 * struct pmucnt_who - a reader's interest in owners; all zero is none
 * @flags: &enum pmucnt_who_flags
 * @cgroup: as in &struct pmucnt_ioc_who
 * @since: likewise
 * @kept: owners that go after this generation are kept for it; 0 for none. Read without a lock.
 * @periodic: it has deadlines, and so will be back for them
 * @last_size: of its last record
 * @last_room: the memory that this took
 * @held: the flags that it has charging run for
 * @node: among the holders, if it is one
 */
struct pmucnt_who {
	u32 flags;
	u64 cgroup;
	u64 since;
	u64 kept;
	bool periodic;
	size_t last_size;
	size_t last_room;
	u32 held;
	struct list_head node;
};

struct pmucnt_sub;

/*
 * Called by the sampler at each deadline, to pmucnt_sub_fill() a record and pass it on. It must not
 * wait for the reader. Returns false if the sample was lost.
 */
typedef bool pmucnt_deliver_fn(struct pmucnt_sub *sub, const struct pmucnt_stamp *stamp);

/**
 * struct pmucnt_sub - a subscription, embedded in that of its front end
 * @request: what to sample
 * @who: which owners, if any. Only @deliver changes it once started.
 * @interval_ns: how often; 0 if it only holds leases
 * @phase_ns: offset of the deadlines
 * @deliver: the front end's
 * @account: who is charged for it
 * @charge: how many bytes, or 0 if not charged
 * @node: in the sampler's list, once started
 * @tick: number of the next deadline; during @deliver, of this one
 * @lost: samples missed so far
 * @twin: during @deliver, this round's record of an equal request, or NULL
 * @latest: the record that @deliver has just filled, if it sets this for others to copy. It must stay
 *	as it is until the next delivery, in memory that no reader has mapped.
 *
 * The sampler's lock guards the last five. The rest is constant once started.
 */
struct pmucnt_sub {
	struct pmucnt_request request;
	struct pmucnt_who who;
	u64 interval_ns;
	u64 phase_ns;
	pmucnt_deliver_fn *deliver;
	u64 account;
	size_t charge;

	struct list_head node;
	u64 tick;
	u64 lost;
	const struct pmucnt_rec_header *twin;
	const struct pmucnt_rec_header *latest;
};

/* A function that takes @why may point it at the reason for a failure, for netlink to pass on. */

/* info.c */
void pmucnt_describe(const struct pmucnt_reader *reader, struct pmucnt_ioc_info *info);

/* access.c */
int pmucnt_access_init(int gid);
bool pmucnt_access_has_group(void);
bool pmucnt_access_file(const struct file *file, struct pmucnt_reader *reader);
bool pmucnt_access_sender(struct pmucnt_reader *reader);

/* quota.c */
int pmucnt_quota_charge(u64 account, size_t bytes, const char **why);
int pmucnt_quota_resize(u64 account, ssize_t bytes);
void pmucnt_quota_uncharge(u64 account, size_t bytes);
unsigned int pmucnt_quota_count(const struct pmucnt_reader *reader);

/* request.c */
int pmucnt_request_init(struct pmucnt_request *req, const struct pmucnt_reader *reader);
void pmucnt_request_clear(struct pmucnt_request *req);
void pmucnt_request_destroy(struct pmucnt_request *req);
int pmucnt_request_set_flags(struct pmucnt_request *req, u32 flags, const char **why);
int pmucnt_request_name_cpus(struct pmucnt_request *req, const char **why);
int pmucnt_request_add_id(struct pmucnt_request *req, u64 id, const char **why);
int pmucnt_request_add_desc(struct pmucnt_request *req, struct pmucnt_ev_desc *desc,
			    const char **why);
void pmucnt_request_finish(struct pmucnt_request *req);
bool pmucnt_request_equal(const struct pmucnt_request *a, const struct pmucnt_request *b);
const struct cpumask *pmucnt_request_lease_cpus(const struct pmucnt_request *req);

/* record.c */
extern u64 pmucnt_instance;

void pmucnt_instance_init(void);
unsigned int pmucnt_record_max_cpus(const struct pmucnt_request *req);
size_t pmucnt_record_max_size(const struct pmucnt_request *req);
void pmucnt_stamp_now(struct pmucnt_stamp *stamp);
void pmucnt_record_choose_cpus(const struct pmucnt_request *req, const struct pmucnt_stamp *stamp,
			       struct cpumask *cpus);
void pmucnt_record_sample(const struct cpumask *cpus);
void pmucnt_record_fill(const struct pmucnt_request *req, const struct pmucnt_stamp *stamp,
			struct pmucnt_rec_header *rec);
void pmucnt_record_sample_now(const struct pmucnt_request *req, struct cpumask *scratch,
			      struct pmucnt_stamp *stamp);
void pmucnt_record_fresh(const struct pmucnt_request *req, struct cpumask *scratch,
			 struct pmucnt_rec_header *rec);
struct pmucnt_rec_header *pmucnt_record_new(const struct pmucnt_request *req);

static inline const u64 *pmucnt_record_ids(const struct pmucnt_rec_header *rec)
{
	return (const void *)rec + rec->ids_offset;
}

static inline const struct pmucnt_rec_cpu *pmucnt_record_cpu(const struct pmucnt_rec_header *rec,
							     size_t index)
{
	return (const void *)rec + rec->cpus_offset + index * rec->cpu_stride;
}

static inline bool pmucnt_record_has_busy(const struct pmucnt_rec_header *rec)
{
	return rec->values_offset > sizeof(struct pmucnt_rec_cpu);
}

/* sampler.c */
int pmucnt_sampler_init(void);
void pmucnt_sampler_exit(void);
void pmucnt_sampler_add(struct pmucnt_sub *sub);
void pmucnt_sampler_remove(struct pmucnt_sub *sub);

/* subscription.c */
int pmucnt_sub_init(struct pmucnt_sub *sub, const struct pmucnt_reader *reader,
		    pmucnt_deliver_fn *deliver);
int pmucnt_sub_set_interval(struct pmucnt_sub *sub, u64 interval_ns, u64 phase_ns,
			    const char **why);
int pmucnt_sub_acquire(struct pmucnt_sub *sub, size_t bytes, const char **why);
void pmucnt_sub_destroy(struct pmucnt_sub *sub);
void pmucnt_sub_fill(const struct pmucnt_sub *sub, const struct pmucnt_stamp *stamp,
		     struct pmucnt_rec_header *rec);
struct pmucnt_own_header *pmucnt_sub_owners(struct pmucnt_sub *sub,
					    const struct pmucnt_stamp *stamp);

#endif /* PMUCNT_READER_H */
