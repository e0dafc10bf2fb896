// SPDX-License-Identifier: GPL-2.0-only
/*
 * Subscriptions that are sent to a netlink socket. They do not pin the module: one ends when it is
 * unsubscribed, when its socket closes, or when the module unloads and tells it so.
 */
#include <linux/fs.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <net/sock.h>

#include "netlink.h"
#include "who.h"

/* Samples leave this much of a receive buffer free, for replies and for the notice of the end. */
#define RESERVE_BYTES SZ_8K

/**
 * struct nl_sub - a socket's subscription
 * @sub: the common part
 * @node: in nl_subs; whoever takes it off owns it
 * @sk: the socket, held so that it is not mistaken for a later one with the same @portid
 * @portid: its address
 * @id: how the subscriber names it; never 0
 * @answered: the reply to the request has been sent, and samples may follow
 * @record: where the sampler puts a sample before it is encoded
 */
struct nl_sub {
	struct pmucnt_sub sub;
	struct list_head node;
	struct sock *sk;
	u32 portid;
	u32 id;
	bool answered;
	struct pmucnt_rec_header *record;
};

static const struct genl_family *nl_family __ro_after_init;

/* Guards the list. Closing any generic netlink socket takes it, so nothing waits under it. */
static DEFINE_MUTEX(nl_subs_lock);
static LIST_HEAD(nl_subs);
static atomic_t last_id;

/* The most of a receive buffer that a message with this many bytes of attributes takes. */
static size_t message_cost(size_t size)
{
	const size_t data = SKB_DATA_ALIGN(nlmsg_total_size(genlmsg_total_size(size))) +
			    SKB_DATA_ALIGN(sizeof(struct skb_shared_info));

	return max_t(size_t, roundup_pow_of_two(data), SZ_1K) +
	       SKB_DATA_ALIGN(sizeof(struct sk_buff));
}

static size_t sample_cost(unsigned int nr_cpus, size_t cpu_size)
{
	return pmucnt_nl_nr_parts(nr_cpus, cpu_size) *
	       message_cost(pmucnt_nl_part_size(nr_cpus, cpu_size, 0));
}

/* An empty buffer is always tried: it may be too small, but that reader must still hear of it. */
static bool has_room(const struct nl_sub *ns, size_t cost)
{
	const size_t used = atomic_read(&ns->sk->sk_rmem_alloc);

	return !used || used + cost + RESERVE_BYTES <= READ_ONCE(ns->sk->sk_rcvbuf);
}

static struct sk_buff *notification_new(size_t size, u8 cmd)
{
	/* Better to lose a sample than to keep every other subscriber waiting for reclaim. */
	struct sk_buff *const skb = genlmsg_new(size, GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);

	if (skb && !genlmsg_put(skb, 0, 0, nl_family, 0, cmd)) {
		nlmsg_free(skb);
		return NULL;
	}
	return skb;
}

/* A closing socket's port is free for reuse before it is marked dead, but after its file is put. */
static bool is_open(struct sock *sk)
{
	bool open;

	read_lock_bh(&sk->sk_callback_lock);
	open = sk->sk_socket && file_count(sk->sk_socket->file);
	read_unlock_bh(&sk->sk_callback_lock);

	return open;
}

/* Consumes @skb. */
static bool notification_send(const struct nl_sub *ns, struct sk_buff *skb, int err)
{
	if (err || !is_open(ns->sk)) {
		nlmsg_free(skb);
		return false;
	}
	nlmsg_end(skb, nlmsg_hdr(skb));
	return !genlmsg_unicast(&init_net, skb, ns->portid);
}

static bool send_part(const struct nl_sub *ns, const struct pmucnt_rec_header *rec,
		      unsigned int part)
{
	const size_t size = pmucnt_nl_part_size(rec->nr_cpus, pmucnt_nl_cpu_size_in(rec), part);
	struct sk_buff *skb;

	if (!has_room(ns, message_cost(size)))
		return false;

	skb = notification_new(size, PMUCNT_CMD_SAMPLE_NTF);
	return skb &&
	       notification_send(ns, skb,
				 pmucnt_nl_put_part(skb, rec, part, ns->id, ns->sub.who.flags));
}

static bool send_cpus(const struct nl_sub *ns, const struct pmucnt_rec_header *rec, size_t more)
{
	const size_t cpu_size = pmucnt_nl_cpu_size_in(rec);
	unsigned int part;

	if (!has_room(ns, sample_cost(rec->nr_cpus, cpu_size) + more))
		return false;

	for (part = 0; part < pmucnt_nl_nr_parts(rec->nr_cpus, cpu_size); part++) {
		if (!send_part(ns, rec, part))
			return false;
	}
	return true;
}

/* Owners that would not fit even an empty buffer are left out, for the reader to ask for. */
static bool send_with_owners(struct nl_sub *ns, const struct pmucnt_own_header *rec)
{
	const struct pmucnt_rec_header *const sample = pmucnt_owners_sample(rec);
	const size_t cpu_size = pmucnt_nl_cpu_size_in(sample);
	const size_t part_cost = message_cost(PMUCNT_NL_PART_SIZE);
	const size_t cost = pmucnt_nl_nr_owner_parts(rec) * part_cost;
	const bool omit = sample_cost(sample->nr_cpus, cpu_size) + cost + RESERVE_BYTES >
			  READ_ONCE(ns->sk->sk_rcvbuf);
	unsigned int part = pmucnt_nl_nr_parts(sample->nr_cpus, cpu_size);
	struct pmucnt_who *const who = &ns->sub.who;
	u32 offset = rec->owners_offset;

	if (!send_cpus(ns, sample, omit ? part_cost : cost))
		return false;
	do {
		struct sk_buff *const skb = notification_new(PMUCNT_NL_PART_SIZE,
							     PMUCNT_CMD_SAMPLE_NTF);

		if (!skb || !notification_send(ns, skb,
					       pmucnt_nl_put_owners(skb, rec, part++, ns->id,
								    &offset, omit)))
			return false;
	} while (offset < rec->size);

	WRITE_ONCE(who->kept, omit && who->since ? who->since : rec->generation);
	who->since = rec->generation;
	return true;
}

static bool nl_deliver(struct pmucnt_sub *sub, const struct pmucnt_stamp *stamp)
{
	struct nl_sub *const ns = container_of(sub, struct nl_sub, sub);
	struct pmucnt_own_header *rec;
	bool sent;

	/* Pairs with nl_sub_start(). A deadline before the reply is not the subscriber's to lose. */
	if (!smp_load_acquire(&ns->answered)) {
		sub->lost = 0;
		return true;
	}

	if (!sub->who.flags) {
		pmucnt_sub_fill(sub, stamp, ns->record);
		sub->latest = ns->record;
		return send_cpus(ns, ns->record, 0);
	}

	rec = has_room(ns, 0) ? pmucnt_sub_owners(sub, stamp) : NULL;
	sent = rec && send_with_owners(ns, rec);
	kvfree(rec);
	return sent;
}

static void send_end(const struct nl_sub *ns, enum pmucnt_end_reason reason)
{
	struct sk_buff *skb = notification_new(4 * nla_total_size(sizeof(u64)), PMUCNT_CMD_END_NTF);

	if (!skb)
		return;

	notification_send(ns, skb,
			  nla_put_u32(skb, PMUCNT_A_MSG_SUBSCRIPTION, ns->id) ||
				  pmucnt_nla_put_u64(skb, PMUCNT_A_MSG_INSTANCE, pmucnt_instance) ||
				  pmucnt_nla_put_u64(skb, PMUCNT_A_MSG_LOST, ns->sub.lost) ||
				  nla_put_u32(skb, PMUCNT_A_MSG_END_REASON, reason));
}

static void nl_sub_free(struct nl_sub *ns)
{
	pmucnt_sub_destroy(&ns->sub);
	sock_put(ns->sk);
	kvfree(ns->record);
	kfree(ns);
}

static int nl_sub_set_up(struct nl_sub *ns, const struct genl_info *info, const char **why)
{
	const struct nlattr *const interval = info->attrs[PMUCNT_A_MSG_INTERVAL_NS];
	const struct nlattr *const phase = info->attrs[PMUCNT_A_MSG_PHASE_NS];
	size_t size;
	int err;

	if (phase && !interval) {
		*why = "a phase needs an interval";
		return -EINVAL;
	}
	if (interval) {
		err = pmucnt_sub_set_interval(&ns->sub, nla_get_u64(interval),
					      phase ? nla_get_u64(phase) : 0, why);
		if (err)
			return err;
	}

	err = pmucnt_nl_parse_request(&ns->sub.request, info->nlhdr, true, why) ?:
		      pmucnt_nl_parse_who(&ns->sub.who, &ns->sub.request, info->nlhdr, why);
	if (err)
		return err;

	size = interval && !ns->sub.who.flags ? pmucnt_record_max_size(&ns->sub.request) : 0;
	err = pmucnt_sub_acquire(&ns->sub, size, why);
	if (err || !size)
		return err;

	ns->record = kvmalloc(size, GFP_KERNEL_ACCOUNT);
	return ns->record ? 0 : -ENOMEM;
}

static int put_subscribed(struct sk_buff *skb, const struct nl_sub *ns)
{
	const struct pmucnt_request *const req = &ns->sub.request;
	const size_t cpu_size = pmucnt_nl_cpu_size(req->nr_events, req->flags & PMUCNT_REQ_BUSY);
	const size_t cost = sample_cost(pmucnt_record_max_cpus(req), cpu_size) +
			    (ns->sub.who.flags ? message_cost(PMUCNT_NL_PART_SIZE) : 0);
	unsigned int i;

	if (nla_put_u32(skb, PMUCNT_A_MSG_SUBSCRIPTION, ns->id) ||
	    pmucnt_nla_put_u64(skb, PMUCNT_A_MSG_INSTANCE, pmucnt_instance) ||
	    nla_put_u32(skb, PMUCNT_A_MSG_BUFFER_SIZE, cost + RESERVE_BYTES))
		return -EMSGSIZE;

	for (i = 0; i < req->nr_events; i++) {
		if (pmucnt_nla_put_u64(skb, PMUCNT_A_MSG_EVENT_ID, req->events[i]->id))
			return -EMSGSIZE;
	}
	return 0;
}

static struct sk_buff *reply_new(const struct nl_sub *ns, struct genl_info *info)
{
	const size_t size = (3 + ns->sub.request.nr_events) * nla_total_size(sizeof(u64));
	struct sk_buff *const skb = genlmsg_new(size, GFP_KERNEL);
	void *header;

	if (!skb)
		return ERR_PTR(-ENOMEM);

	header = genlmsg_put_reply(skb, info, nl_family, 0, PMUCNT_CMD_SUBSCRIBE);
	if (!header || put_subscribed(skb, ns)) {
		nlmsg_free(skb);
		return ERR_PTR(-EMSGSIZE);
	}
	genlmsg_end(skb, header);
	return skb;
}

/* Whoever has seen the reply can unsubscribe, so replying and listing are one step, and the last. */
static int nl_sub_start(struct nl_sub *ns, struct genl_info *info)
{
	struct sk_buff *const reply = reply_new(ns, info);
	int err;

	if (IS_ERR(reply))
		return PTR_ERR(reply);
	if (ns->sub.interval_ns)
		pmucnt_sampler_add(&ns->sub);

	mutex_lock(&nl_subs_lock);
	err = genlmsg_reply(reply, info);
	if (!err) {
		list_add_tail(&ns->node, &nl_subs);
		/* Pairs with nl_deliver(): no sample overtakes the reply. */
		smp_store_release(&ns->answered, true);
	}
	mutex_unlock(&nl_subs_lock);

	return err;
}

/* The sender holds the socket's file throughout, so the socket cannot close under this. */
int pmucnt_nl_subscribe(struct sk_buff *skb, struct genl_info *info)
{
	struct pmucnt_reader reader;
	const char *why = NULL;
	struct nl_sub *ns;
	int err;

	err = pmucnt_nl_check_access(skb, &reader, info->extack);
	if (err)
		return err;

	ns = kzalloc(sizeof(*ns), GFP_KERNEL_ACCOUNT);
	if (!ns || pmucnt_sub_init(&ns->sub, &reader, nl_deliver)) {
		kfree(ns);
		return -ENOMEM;
	}
	ns->sk = NETLINK_CB(skb).sk;
	sock_hold(ns->sk);
	ns->portid = info->snd_portid;
	while (!ns->id)
		ns->id = atomic_inc_return(&last_id);

	err = nl_sub_set_up(ns, info, &why) ?: nl_sub_start(ns, info);
	if (err)
		nl_sub_free(ns);
	return pmucnt_nl_fail(info->extack, err, why);
}

static struct nl_sub *take_sub(const struct sock *sk, u32 id)
{
	struct nl_sub *ns, *found = NULL;

	mutex_lock(&nl_subs_lock);
	list_for_each_entry(ns, &nl_subs, node) {
		if (ns->sk == sk && ns->id == id) {
			list_del(&ns->node);
			found = ns;
			break;
		}
	}
	mutex_unlock(&nl_subs_lock);

	return found;
}

int pmucnt_nl_unsubscribe(struct sk_buff *skb, struct genl_info *info)
{
	const struct nlattr *const id = info->attrs[PMUCNT_A_MSG_SUBSCRIPTION];
	struct pmucnt_reader reader;
	const int err = pmucnt_nl_check_access(skb, &reader, info->extack);
	struct nl_sub *ns;

	if (err)
		return err;
	if (!id)
		return pmucnt_nl_fail(info->extack, -EINVAL, "name the subscription to end");

	ns = take_sub(NETLINK_CB(skb).sk, nla_get_u32(id));
	if (!ns)
		return pmucnt_nl_fail(info->extack, -ENOENT,
				      "this socket has no such subscription");

	nl_sub_free(ns);
	return 0;
}

/* A socket's subscriptions that only hold charging keep dead owners for its next snapshot. */
void pmucnt_nl_keep_owners(const struct sock *sk, u64 generation)
{
	struct nl_sub *ns;

	mutex_lock(&nl_subs_lock);
	list_for_each_entry(ns, &nl_subs, node) {
		if (ns->sk == sk && !ns->sub.interval_ns)
			WRITE_ONCE(ns->sub.who.kept, generation);
	}
	mutex_unlock(&nl_subs_lock);
}

static int socket_closed(struct notifier_block *block, unsigned long event, void *arg)
{
	const struct netlink_notify *const notify = arg;
	struct nl_sub *ns, *next;
	LIST_HEAD(closed);

	if (event != NETLINK_URELEASE || notify->protocol != NETLINK_GENERIC ||
	    !net_eq(notify->net, &init_net))
		return NOTIFY_DONE;

	mutex_lock(&nl_subs_lock);
	list_for_each_entry_safe(ns, next, &nl_subs, node) {
		if (ns->portid == notify->portid && sock_flag(ns->sk, SOCK_DEAD))
			list_move(&ns->node, &closed);
	}
	mutex_unlock(&nl_subs_lock);

	list_for_each_entry_safe(ns, next, &closed, node)
		nl_sub_free(ns);
	return NOTIFY_DONE;
}

static struct notifier_block closed_block = { .notifier_call = socket_closed };

int __init pmucnt_nl_subs_init(const struct genl_family *family)
{
	nl_family = family;
	return netlink_register_notifier(&closed_block);
}

void pmucnt_nl_subs_exit(void)
{
	struct nl_sub *ns, *next;

	/* This waits for a socket_closed() under way, so the list is ours alone after it. */
	netlink_unregister_notifier(&closed_block);

	list_for_each_entry_safe(ns, next, &nl_subs, node) {
		list_del(&ns->node);
		pmucnt_sampler_remove(&ns->sub);
		send_end(ns, PMUCNT_END_REASON_UNLOADED);
		nl_sub_free(ns);
	}
}
