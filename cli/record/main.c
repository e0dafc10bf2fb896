// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt record: store a subscription in a file. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "record.h"

/* Waking costs far more than storing a sample does, so samples wait in the kernel for this long. */
#define BATCH_NS (100 * CLI_NS_PER_MS)

/* How many batches to take after a stop, from a subscription that goes on making them. */
#define LAST_BATCHES 16

#define PROGRESS_NS (250 * CLI_NS_PER_MS)
#define NEVER UINT64_MAX

struct session {
	struct record_options options;
	struct pmucnt_subscription *subscription;
	struct pmucnt_snapshot *previous;
	struct pmucnt_snapshot *current;
	struct pmucnt_rows *rows;
	struct cli_printer *printer;
	unsigned int batch;
	uint64_t nr_samples;
	uint64_t start_ns;
	bool done;
	/* The library may hold samples that its descriptor does not announce. */
	bool behind;
	/* By CLOCK_MONOTONIC, or NEVER: when to write the samples that are held, and the progress. */
	uint64_t flush_at;
	uint64_t progress_at;
	/* The time of the oldest sample that is held, by the source's clock; or NEVER. */
	uint64_t held_since;
};

static struct session the_session;

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * CLI_NS_PER_S + now.tv_nsec;
}

static uint64_t elapsed_ns(const struct session *session)
{
	if (!session->nr_samples)
		return 0;
	return pmucnt_snapshot_time_ns(session->previous) - session->start_ns;
}

static void describe(const struct session *session, char *text, size_t size)
{
	const uint64_t bytes = output_bytes(&session->options.output);
	const bool large = bytes >= 1 << 20;

	snprintf(text, size, "%" PRIu64 " samples in %.1f s, %" PRIu64 " lost, %.1f %s",
		 session->nr_samples, (double)elapsed_ns(session) / CLI_NS_PER_S,
		 pmucnt_snapshot_lost(session->previous),
		 (double)bytes / (large ? 1 << 20 : 1 << 10), large ? "MiB" : "KiB");
}

/* The cursor rests at the start of the line, where ^C has room and a message replaces it. */
static void show_progress(struct session *session, uint64_t now)
{
	char text[128];

	if (now < session->progress_at)
		return;
	describe(session, text, sizeof(text));
	fprintf(stderr, "\r    recording: %s\033[K\r", text);
	session->progress_at = now + PROGRESS_NS;
}

static bool is_lasting(enum pmucnt_state state)
{
	return state == PMUCNT_STATE_UNSUPPORTED || state == PMUCNT_STATE_EXCLUDED;
}

/* An event's best state on any CPU: ok, or else one that may pass. */
static enum pmucnt_state best_state(const struct pmucnt_snapshot *snapshot, unsigned int event)
{
	enum pmucnt_state best = pmucnt_snapshot_value(snapshot, 0, event, NULL, NULL);

	for (unsigned int i = 1; i < pmucnt_snapshot_nr_cpus(snapshot); i++) {
		const enum pmucnt_state state = pmucnt_snapshot_value(snapshot, i, event, NULL,
								      NULL);

		if (state == PMUCNT_STATE_OK || (is_lasting(best) && !is_lasting(state)))
			best = state;
	}
	return best;
}

/* Otherwise a recording without counts would be found out only when it was needed. */
static void check_events(const struct pmucnt_source *source, const struct pmucnt_snapshot *snapshot)
{
	const unsigned int nr_events = pmucnt_source_nr_events(source);
	unsigned int event = 0;

	while (event < nr_events && is_lasting(best_state(snapshot, event)))
		event++;
	if (event == nr_events)
		cli_die("nothing is being counted: %s", cli_state_advice(best_state(snapshot, 0)));

	for (event = 0; event < nr_events; event++) {
		const enum pmucnt_state state = best_state(snapshot, event);

		if (state != PMUCNT_STATE_OK)
			cli_warn("'%s' is %s: %s", pmucnt_source_event_name(source, event),
				 pmucnt_state_name(state), cli_state_advice(state));
	}
}

static bool is_done(const struct session *session)
{
	const struct record_options *options = &session->options;

	if (options->count && session->nr_samples > options->count)
		return true;
	/* The sample nearest to the end is the last, whichever side jitter puts it on. */
	return options->duration_ns && session->nr_samples > 1 &&
	       elapsed_ns(session) + options->source.interval_ns / 2 >= options->duration_ns;
}

/* The age at which a sample is written: a twentieth short of --flush, to leave time for that. */
static uint64_t hold_ns(const struct session *session)
{
	return session->options.flush_ns - session->options.flush_ns / 20;
}

static void flush(struct session *session)
{
	output_flush(&session->options.output);
	session->flush_at = NEVER;
	session->held_since = NEVER;
}

static void take_sample(struct session *session)
{
	struct record_options *options = &session->options;
	struct pmucnt_snapshot *sample = session->current;
	const uint64_t time_ns = pmucnt_snapshot_time_ns(sample);

	if (!session->nr_samples) {
		check_events(options->source.source, sample);
		output_open(&options->output, &options->source);
		session->start_ns = time_ns;
	}
	/* After a stall, samples come faster than the clock runs. */
	if (session->held_since != NEVER && time_ns - session->held_since >= hold_ns(session))
		flush(session);
	session->held_since = MIN(session->held_since, time_ns);
	output_add(&options->output, session->previous, sample);
	if (session->printer && session->nr_samples) {
		cli_check(pmucnt_rows_update(session->rows, session->previous, sample));
		cli_printer_rows(session->printer, session->rows, NULL);
	}
	session->current = session->previous;
	session->previous = sample;
	session->nr_samples++;
	session->done = is_done(session);
}

/* Take what waits, but not so much that a flush or a stop is put off. Return whether any did. */
static bool take_batch(struct session *session)
{
	const uint64_t before = session->nr_samples;

	session->behind = true;
	while (!session->done && session->nr_samples - before <= 2ULL * session->batch) {
		const int err = pmucnt_subscription_read(session->subscription, session->current,
							 0);

		if (err == -EAGAIN || err == -EINTR) {
			session->behind = false;
			break;
		}
		cli_check(err);
		take_sample(session);
	}
	return session->nr_samples != before;
}

/* If the next batch would come too late to join this block, nothing is gained by waiting. */
static void flush_in_time(struct session *session, bool fresh, uint64_t now)
{
	const uint64_t interval_ns = session->options.source.interval_ns;
	const uint64_t batch_ns = session->batch * interval_ns;

	if (fresh && session->flush_at == NEVER)
		session->flush_at = now + hold_ns(session) - (batch_ns - interval_ns);
	if (now + (fresh ? batch_ns : 0) >= session->flush_at)
		flush(session);
}

/* Samples may stop coming, as they do on netlink while the module is unloaded. */
static int timeout_ms(const struct session *session, uint64_t now)
{
	if (session->flush_at == NEVER)
		return -1;
	return (int)MIN((session->flush_at - now) / CLI_NS_PER_MS + 1, INT_MAX);
}

static void run(struct session *session)
{
	const int fd = pmucnt_subscription_fd(session->subscription);
	uint64_t now = now_ns();

	while (!session->done && !cli_stop_signal()) {
		bool fresh;

		if (!session->behind)
			cli_wait(fd, timeout_ms(session, now));
		fresh = take_batch(session);
		now = now_ns();
		flush_in_time(session, fresh, now);
		if (fresh && session->printer)
			cli_printer_flush(session->printer);
		if (fresh)
			show_progress(session, now);
	}
	for (unsigned int i = 0; i < LAST_BATCHES && (take_batch(session) || !i); i++)
		;
}

static unsigned int choose_batch(const struct record_options *options)
{
	const uint64_t span_ns = MIN(BATCH_NS, options->flush_ns / 10);
	const uint64_t batch = MAX(span_ns / options->source.interval_ns, 1);

	return options->count ? MIN(batch, options->count + 1) : batch;
}

static void start(struct session *session)
{
	struct record_options *options = &session->options;

	output_check(&options->output);
	cli_source_open(&options->source);
	cli_source_sets(&options->source);
	if (options->show) {
		session->rows = cli_rows_new(&options->source, options->print.level);
		session->printer = cli_printer_new(&options->print, options->source.source);
	}
	cli_check(pmucnt_snapshot_new(&session->previous));
	cli_check(pmucnt_snapshot_new(&session->current));

	session->flush_at = NEVER;
	session->held_since = NEVER;
	if (options->quiet || options->show || !isatty(STDERR_FILENO))
		session->progress_at = NEVER;
	/* A reader that goes away is then an error like a full disk, and not sudden death. */
	signal(SIGPIPE, SIG_IGN);
	cli_catch_stop();
	session->batch = choose_batch(options);
	session->subscription = cli_source_subscribe(&options->source, session->batch);
}

static void finish(struct session *session)
{
	struct record_options *options = &session->options;
	char text[128];

	if (!session->nr_samples)
		cli_die("stopped before the first sample; nothing was written");
	output_close(&options->output);
	if (session->progress_at != NEVER)
		fputs("\033[K", stderr);
	describe(session, text, sizeof(text));
	if (!options->quiet || pmucnt_snapshot_lost(session->previous))
		cli_warn("wrote %s: %s", output_name(&options->output), text);

	if (session->printer)
		cli_printer_close(session->printer);
	pmucnt_rows_free(session->rows);
	pmucnt_snapshot_free(session->previous);
	pmucnt_snapshot_free(session->current);
	pmucnt_subscription_close(session->subscription);
	cli_source_close(&options->source);
}

/* Samples that are held are saved even if we fail, as when the reader of --show goes away. */
static void rescue(void)
{
	pmucnt_recorder_close(the_session.options.output.recorder);
}

int main(int argc, char **argv)
{
	struct session *session = &the_session;

	cli_init("pmucnt record");
	atexit(rescue);
	record_parse_options(&session->options, argc, argv);
	start(session);
	run(session);
	finish(session);
	return EXIT_SUCCESS;
}
