// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt profile: sample which code runs, into a file for pmucnt report. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "collector.h"
#include "names.h"
#include "output.h"
#include "target.h"

/* Rings are read at least this often, so that a mapped file is identified before it goes. */
#define DRAIN_INTERVAL_MS 100

/* Blocks are written this often, so that a kill -9 loses less than a second of samples. */
#define FLUSH_INTERVAL_NS (500 * NS_PER_MS)

struct session {
	struct options options;
	struct target target;
	struct sampler sampler;
	struct collector collector;
	struct cli_outfile file;
	const char *loss; /* as cli_outfile_loss() */
	int epoll;
};

/* Edge-triggered, since a ring whose first thread has ended reports a hang-up for ever. */
static void watch(const struct session *session, int fd)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };

	if (epoll_ctl(session->epoll, EPOLL_CTL_ADD, fd, &event))
		cli_die("cannot wait for samples: %s", strerror(errno));
}

static void prepare(struct session *session, const void *main_caller)
{
	struct sampler_config *config = &session->options.sampling;
	const int signals = cli_signals_catch();

	target_open(&session->target, &session->options);
	output_reserve(&session->file, session->options.output, session->options.force);
	cli_raise_file_limit();
	/* Let write() fail instead. The command is forked already, so it does not inherit this. */
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);

	config->cpus = session->target.cpus;
	config->threads = session->target.threads;
	config->nr_threads = session->target.nr_threads;
	config->on_exec = session->target.is_command;
	sampler_open(&session->sampler, config);
	collector_init(&session->collector, &session->sampler);
	session->collector.machine.processes.objects.keep = !session->options.no_names ||
							    config->walk == PROFILE_WALK_TABLES;
	stacks_init(&session->collector.stacks, &session->collector.machine, config->walk,
		    main_caller);

	session->epoll = epoll_create1(EPOLL_CLOEXEC);
	if (session->epoll < 0)
		cli_die("cannot wait for samples: %s", strerror(errno));
	watch(session, signals);
	for (size_t i = 0; i < session->sampler.rings.count; i++)
		watch(session, session->sampler.rings.rings[i].fd);
}

/* Ask for records of forks and mappings before reading /proc, so that no change is missed. */
static void attach(struct session *session)
{
	struct processes *processes = &session->collector.machine.processes;

	stream_enable(&session->sampler.streams[SAMPLER_TRACKING], true);
	if (session->options.all_cpus)
		processes_load_all(processes);
	for (unsigned int i = 0; i < session->target.pids.count; i++)
		processes_get(processes, session->target.pids.ids[i]);
	collector_set_origin(&session->collector);
	for (unsigned int i = 0; i < session->sampler.nr_events; i++)
		stream_enable(&session->sampler.streams[i], true);
}

static void start(struct session *session)
{
	struct pmucnt_block_writer *writer;

	if (session->target.is_command)
		collector_set_origin(&session->collector);
	else
		attach(session);
	if (session->target.child)
		cli_child_release(session->options.command[0]);
	session->collector.error = output_start(&session->file, &writer);
	if (!session->collector.error)
		collector_start(&session->collector, writer);
}

/* With a command, a signal to stop is passed on to it, and sampling lasts until it ends. */
static bool is_over(struct session *session)
{
	return session->collector.error || target_ended(&session->target) ||
	       (cli_stop_asked() && !session->target.child);
}

static void collect(struct session *session)
{
	struct collector *col = &session->collector;
	const uint64_t duration_ns = session->options.duration_ns ?: INT64_MAX;
	uint64_t flushed_ns = 0;

	while (!is_over(session)) {
		const uint64_t elapsed_ns = clock_ns(CLOCK_MONOTONIC) - col->start_ns;
		struct epoll_event events[64];
		uint64_t wait_ms;

		if (elapsed_ns >= duration_ns)
			return;
		if (elapsed_ns - flushed_ns >= FLUSH_INTERVAL_NS) {
			session->loss = session->loss ?: cli_outfile_loss(&session->file);
			collector_flush(col);
			flushed_ns = elapsed_ns;
		}
		wait_ms = (duration_ns - elapsed_ns) / NS_PER_MS + 1;
		epoll_wait(session->epoll, events, ARRAY_SIZE(events),
			   MIN(wait_ms, DRAIN_INTERVAL_MS));
		cli_signals_acknowledge();
		collector_drain(col);
	}
}

static void summarise(const struct session *session)
{
	const struct tally *tallies = session->collector.tallies;

	for (unsigned int i = 0; i < session->sampler.nr_events; i++) {
		if (!session->options.quiet || tallies[i].lost)
			cli_warn("wrote %" PRIu64 " samples of %s to %s, %" PRIu64 " lost%s",
				 tallies[i].samples, session->sampler.streams[i].name,
				 cli_outfile_name(&session->file), tallies[i].lost,
				 tallies[i].lost ?
					 "; try a lower --frequency or a larger --buffer" :
					 "");
		if (tallies[i].throttles)
			cli_warn("the kernel paused sampling %" PRIu64 " times; try a lower rate",
				 tallies[i].throttles);
	}
}

/* Returns whether the profile is on the disk. */
static bool complete_file(struct session *session)
{
	struct collector *const col = &session->collector;
	struct objects *const objects = &col->machine.processes.objects;
	int err = col->error;

	if (!err && !session->options.no_names)
		err = names_store(objects, col->writer);
	err = err ?: cli_outfile_sync(&session->file);
	objects_clear(objects);
	pmucnt_block_writer_close(col->writer);
	session->loss = session->loss ?: cli_outfile_loss(&session->file);
	if (session->loss)
		cli_warn("%s was %s while it was being written", session->file.path, session->loss);
	else if (!err)
		summarise(session);
	if (close(session->file.fd) && !err)
		err = -errno;
	if (err)
		cli_warn("cannot write %s: %s", session->file.path, strerror(-err));
	return !err && !session->loss;
}

/* After a failure to write the profile, the command is still left to finish its work. */
static int finish(struct session *session)
{
	struct target *target = &session->target;
	bool written;

	session->loss = session->loss ?: cli_outfile_loss(&session->file);
	collector_finish(&session->collector);
	sampler_close(&session->sampler);
	close(session->epoll);
	if (target->child && !session->collector.error)
		cli_child_terminate();
	written = complete_file(session);

	if (target->child)
		cli_child_reap(&target->status, NULL, true);
	if (target->status > 0)
		return target->status;
	return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	static struct session session;
	int status;

	cli_init("pmucnt profile");
	options_parse(&session.options, argc, argv);
	prepare(&session, __builtin_return_address(0));
	start(&session);
	collect(&session);
	status = finish(&session);
	target_close(&session.target);
	cli_source_close(&session.options.select);
	return status;
}
