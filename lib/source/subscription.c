// SPDX-License-Identifier: LGPL-2.1-or-later
/* Subscriptions to any source: checking their options, and waiting. */
#include <poll.h>
#include <stdlib.h>

#include "source.h"

struct pmucnt_subscription {
	const struct pmucnt_source *source;
	void *cursor;
	int fd;
};

int pmucnt_source_check_interval(const struct pmucnt_source *source, uint64_t interval_ns,
				 uint64_t phase_ns)
{
	const uint64_t slot_ns = source->min_interval_ns;
	const uint64_t phase_step_ns = MIN(slot_ns, SOURCE_SLOT_NS);

	if (interval_ns < SOURCE_MIN_INTERVAL_NS || interval_ns > SOURCE_MAX_INTERVAL_NS)
		return pmucnt_fail(-ERANGE, "the interval must be from 1 ms to 24 hours");
	if (phase_ns >= interval_ns)
		return pmucnt_fail(-EINVAL, "the phase must be less than the interval");
	if (slot_ns > SOURCE_MIN_INTERVAL_NS && (interval_ns % slot_ns || phase_ns % phase_step_ns))
		return pmucnt_fail(-EACCES,
				   "without CAP_PERFMON, the %s must be a multiple of %u ms",
				   interval_ns % slot_ns ? "interval" : "phase",
				   (unsigned int)((interval_ns % slot_ns ? slot_ns :
									   phase_step_ns) /
						  NS_PER_MS));
	return 0;
}

static int check_options(const struct pmucnt_source *source,
			 const struct pmucnt_subscription_options *options)
{
	if (!source->ops.subscribe)
		return pmucnt_fail(-EOPNOTSUPP, "the source '%s' has no subscriptions",
				   source->name);
	if (source->kind == PMUCNT_SOURCE_CUSTOM)
		return 0;
	if (options->backlog && options->batch > options->backlog)
		return pmucnt_fail(-EINVAL, "a batch of %u does not fit a backlog of %u",
				   options->batch, options->backlog);
	return pmucnt_source_check_interval(source, options->interval_ns, options->phase_ns);
}

int pmucnt_subscription_open(struct pmucnt_source *source,
			     const struct pmucnt_subscription_options *options,
			     struct pmucnt_subscription **subscription)
{
	struct pmucnt_subscription_options opts;
	struct pmucnt_subscription *new;
	int err;

	err = sized_copy(&opts, sizeof(opts), options);
	if (!err)
		err = check_options(source, &opts);
	if (err)
		return err;
	opts.size = sizeof(opts);
	opts.batch = opts.batch ?: 1;

	new = malloc(sizeof(*new));
	if (!new)
		return pmucnt_no_memory();
	*new = (struct pmucnt_subscription){ source, source->data, -1 };
	err = source->ops.subscribe(source->data, &opts, &new->cursor, &new->fd);
	if (err) {
		free(new);
		return err;
	}
	*subscription = new;
	return 0;
}

void pmucnt_subscription_close(struct pmucnt_subscription *subscription)
{
	if (subscription && subscription->source->ops.unsubscribe)
		subscription->source->ops.unsubscribe(subscription->cursor);
	free(subscription);
}

int pmucnt_subscription_fd(const struct pmucnt_subscription *subscription)
{
	return subscription->fd;
}

/* Wait until @fd is readable or the time is @deadline_ns, which is 0 for never. */
static int wait_readable(int fd, uint64_t deadline_ns)
{
	struct pollfd waiter = { .fd = fd, .events = POLLIN };
	int timeout_ms = -1, ready;

	if (deadline_ns) {
		const uint64_t now = clock_ns(CLOCK_BOOTTIME);

		if (now >= deadline_ns)
			return -EAGAIN;
		timeout_ms = (int)((deadline_ns - now + NS_PER_MS - 1) / NS_PER_MS);
	}
	ready = poll(&waiter, 1, timeout_ms);
	if (ready < 0)
		return errno == EINTR ? -EINTR : pmucnt_fail_errno("cannot wait for a sample");
	return ready ? 0 : -EAGAIN;
}

int pmucnt_subscription_read(struct pmucnt_subscription *subscription,
			     struct pmucnt_snapshot *snapshot, int timeout_ms)
{
	const uint64_t deadline_ns = timeout_ms > 0 ?
					     clock_ns(CLOCK_BOOTTIME) + timeout_ms * NS_PER_MS :
					     0;
	const struct pmucnt_source *const source = subscription->source;
	int err = -EAGAIN;

	if (timeout_ms >= 0 || !source->is_drained || !source->is_drained(subscription->cursor))
		err = source->ops.next(subscription->cursor, snapshot);
	while (err == -EAGAIN && timeout_ms && subscription->fd >= 0) {
		err = wait_readable(subscription->fd, deadline_ns);
		if (err)
			break;
		err = source->ops.next(subscription->cursor, snapshot);
	}
	return err;
}
