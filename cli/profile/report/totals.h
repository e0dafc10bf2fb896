/* SPDX-License-Identifier: GPL-2.0-only */
/* What is known of all the samples together, and the figures that are worked out from it. */
#ifndef PROFILE_TOTALS_H
#define PROFILE_TOTALS_H

#include "cli.h"
#include "profile/format/format.h"

/* A sample stands for a period of its event, which varies when sampling at a frequency. */
struct weight {
	uint64_t samples;
	uint64_t period;
};

static inline void weight_add(struct weight *weight, uint64_t period)
{
	weight->samples++;
	weight->period = add_saturating(weight->period, period);
}

struct totals {
	const char *event;
	bool is_clock;
	struct weight all;
	struct weight selected;
	uint64_t with_callers; /* selected samples for which callers were looked for */
	/* Those, by PROFILE_WALK_POINTERS or _TABLES and their end. */
	uint64_t ends[2][PROFILE_ENDS];
	struct profile_loss loss;

	/* Instructions if the event is cycles, or the other way round; NULL if there is none. */
	const char *partner;
	uint64_t partner_samples;
	struct profile_loss partner_loss;
};

/* Whether @other is the partner of @event, in the same modes. */
bool events_are_partners(const char *event, const char *other);

void totals_print_title(const struct totals *totals, FILE *out);
/* Warn of whatever may bias the shares, and say what to do about it. */
void totals_warn(const struct totals *totals);
void totals_put_share(const struct totals *totals, struct pmucnt_table *table, uint64_t period);

/* Cycles, instructions and their ratio. Without a partner these two do nothing. */
void totals_add_ipc_columns(const struct totals *totals, struct pmucnt_table *table);
void totals_put_ipc(const struct totals *totals, struct pmucnt_table *table,
		    const struct weight *own, const struct weight *partners);

#endif /* PROFILE_TOTALS_H */
