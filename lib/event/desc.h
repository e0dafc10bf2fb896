/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Events as the module describes them, for the device and netlink sources. */
#ifndef PMUCNT_LIB_EVENT_DESC_H
#define PMUCNT_LIB_EVENT_DESC_H

#include <linux/pmucnt.h>
#include <pmucnt/event.h>

/* Fill all of @desc for a lease. Returns -EOPNOTSUPP unless the event is PMUCNT_EVENT_LEASABLE. */
int pmucnt_event_to_desc(const struct pmucnt_event *event, struct pmucnt_ev_desc *desc);

/* Append an event that the module described. Returns 0, -EINVAL, -E2BIG or -ENOMEM. */
int pmucnt_event_list_add_desc(struct pmucnt_event_list *list, const struct pmucnt_ev_desc *desc);

#endif /* PMUCNT_LIB_EVENT_DESC_H */
