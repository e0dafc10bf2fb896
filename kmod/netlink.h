/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the generic netlink family. */
#ifndef PMUCNT_NETLINK_H
#define PMUCNT_NETLINK_H

#include <linux/pmucnt_netlink.h>
#include <net/genetlink.h>

#include "reader.h"

/* With no padding attribute, so that the size of a message is known in advance. */
static inline int pmucnt_nla_put_u64(struct sk_buff *skb, int type, u64 value)
{
	return nla_put(skb, type, sizeof(value), &value);
}

/* netlink.c */
extern struct genl_family pmucnt_family;

int pmucnt_netlink_init(void);
void pmucnt_netlink_loaded(int err);
void pmucnt_netlink_exit(void);

/* netlink_encode.c. A subscription of 0 means a snapshot. */
unsigned int pmucnt_nl_nr_parts(unsigned int nr_cpus, unsigned int nr_events);
size_t pmucnt_nl_part_size(unsigned int nr_cpus, unsigned int nr_events, unsigned int part);
int pmucnt_nl_put_part(struct sk_buff *skb, const struct pmucnt_rec_header *rec, unsigned int part,
		       u32 subscription);

/* netlink_request.c */
extern const struct nla_policy pmucnt_nl_snapshot_policy[PMUCNT_A_MSG_EVENT + 1];
extern const struct nla_policy pmucnt_nl_subscribe_policy[PMUCNT_A_MSG_PHASE_NS + 1];

int pmucnt_nl_check_access(const struct sk_buff *skb, struct pmucnt_reader *reader,
			   struct netlink_ext_ack *extack);
int pmucnt_nl_parse_request(struct pmucnt_request *req, const struct nlmsghdr *nlh, bool may_lease,
			    const char **why);
int pmucnt_nl_fail(struct netlink_ext_ack *extack, int err, const char *why);

/* netlink_sub.c */
int pmucnt_nl_subscribe(struct sk_buff *skb, struct genl_info *info);
int pmucnt_nl_unsubscribe(struct sk_buff *skb, struct genl_info *info);
int pmucnt_nl_subs_init(void);
void pmucnt_nl_subs_exit(void);

#endif /* PMUCNT_NETLINK_H */
