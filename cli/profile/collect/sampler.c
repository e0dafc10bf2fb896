// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "array.h"
#include "profile/unwind/cursor.h"
#include "sampler.h"

#define TRACKING_BUFFER_SIZE (128 << 10)
/* Waiting until a ring is half full would leave only the other half for the time that tables take. */
#define COPIES_PER_WAKEUP 32
#define READ_FORMAT_LOST (1U << 4) /* PERF_FORMAT_LOST, which older headers lack */
#define ARM64_LINK_REGISTER 30

enum {
	BUILTIN_CYCLES,
	BUILTIN_CLOCK,
	BUILTIN_CLOCK_USER,
	BUILTIN_CLOCK_KERNEL
};
#define BUILTIN_EVENTS "cycles,cpu-clock,cpu-clock:u,cpu-clock:k"

/* attr.build_id stays off: on many kernels it corrupts the mappings that other profilers get. */
static struct perf_event_attr common_attr(const struct sampler_config *config)
{
	return (struct perf_event_attr){
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.read_format = READ_FORMAT_LOST,
		.disabled = 1,
		.inherit = config->threads[0] != -1,
		.enable_on_exec = config->on_exec,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

static struct perf_event_attr tracking_attr(const struct sampler_config *config)
{
	struct perf_event_attr attr = common_attr(config);

	attr.size = sizeof(attr);
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	attr.exclude_kernel = 1;
	attr.exclude_hv = 1;
	attr.mmap = 1;
	attr.mmap2 = 1;
	attr.comm = 1;
	attr.comm_exec = 1;
	attr.task = 1;
	attr.ksymbol = 1;
	attr.cgroup = 1;
	return attr;
}

static struct perf_event_attr sampling_attr(const struct sampler_config *config)
{
	struct perf_event_attr attr = common_attr(config);

	attr.sample_type |= PERF_SAMPLE_CGROUP;
	attr.sample_period = config->period ?: config->frequency;
	attr.freq = !config->period;
	/* With a fixed period, PERF_SAMPLE_PERIOD makes the kernel sample every software event. */
	if (attr.freq)
		attr.sample_type |= PERF_SAMPLE_PERIOD;
	if (config->walk == PROFILE_WALK_NONE)
		return attr;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (config->walk == PROFILE_WALK_TABLES) {
		attr.exclude_callchain_user = 1;
		attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr.sample_regs_user = CURSOR_REGISTERS;
		attr.sample_stack_user = config->copy_size;
		attr.wakeup_events = COPIES_PER_WAKEUP;
		return attr;
	}

	/* Frame pointers miss the caller of a frameless function, so also ask for hints. */
#if defined(__x86_64__)
	attr.sample_type |= PERF_SAMPLE_STACK_USER;
	attr.sample_stack_user = PROFILE_HINTS * sizeof(uint64_t);
#elif defined(__aarch64__)
	attr.sample_type |= PERF_SAMPLE_REGS_USER;
	attr.sample_regs_user = 1ULL << ARM64_LINK_REGISTER;
#endif
	return attr;
}

/* After a refusal, drop one attribute that an old kernel or a plain user may not have. */
static bool ask_for_less(struct stream *stream, int err)
{
	struct perf_event_attr *attr = &stream->attr;

	if (err == -EACCES && stream->in_kernel &&
	    (pmucnt_event_flags(stream->event) & PMUCNT_EVENT_USER)) {
		stream->in_kernel = false;
		attr->exclude_kernel = 1;
		return true;
	}
	if (err != -EINVAL && err != -EOPNOTSUPP)
		return false;
	if (attr->read_format) {
		attr->read_format = 0;
		return true;
	}
	if (attr->cgroup || (attr->sample_type & PERF_SAMPLE_CGROUP)) {
		attr->cgroup = 0;
		attr->sample_type &= ~(uint64_t)PERF_SAMPLE_CGROUP;
		return true;
	}
	return false;
}

static int try_open(const struct stream *stream, pid_t thread, int cpu)
{
	struct perf_event_attr attr = stream->attr;
	long fd;

	attr.exclude_callchain_kernel = !stream->in_kernel;
	if (stream->event)
		return pmucnt_event_open(stream->event, "", &attr, thread, cpu, -1, 0);
	fd = syscall(SYS_perf_event_open, &attr, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd < 0)
		return errno == EPERM ? -EACCES : -errno;
	return (int)fd;
}

/* Only a stream's first descriptor may drop attributes, as all share one layout of records. */
static int open_one(struct stream *stream, pid_t thread, int cpu)
{
	const struct stream before = *stream;
	int fd;

	do {
		fd = try_open(stream, thread, cpu);
	} while (fd < 0 && !stream->nr_fds && ask_for_less(stream, fd));

	if (fd < 0)
		*stream = before;
	else
		*array_push(stream->fds, stream->nr_fds) = fd;
	return fd;
}

static void map_rings(struct sampler *sampler)
{
	const int err = rings_map(&sampler->rings);

	if (err)
		cli_die("cannot map the buffers: %s; raise 'ulimit -l' or kernel.perf_event_mlock_kb",
			strerror(-err));
	for (size_t i = 0; i < sampler->nr_sharers; i++) {
		if (ioctl(sampler->sharers[i].fd, PERF_EVENT_IOC_SET_OUTPUT,
			  sampler->sharers[i].ring))
			cli_die("cannot share a buffer between threads: %s", strerror(errno));
	}
}

static int open_cpu(struct sampler *sampler, unsigned int index, int cpu,
		    const struct sampler_config *config)
{
	const uint64_t size = index == SAMPLER_TRACKING ? TRACKING_BUFFER_SIZE :
							  config->buffer_size;
	int ring = -ESRCH;

	for (size_t i = 0; i < config->nr_threads; i++) {
		const int fd = open_one(&sampler->streams[index], config->threads[i], cpu);

		if (fd == -ESRCH)
			continue;
		if (fd < 0)
			return fd;
		if (ring < 0) {
			rings_add(&sampler->rings, fd, cpu, index, size);
			ring = fd;
		} else {
			*array_push(sampler->sharers,
				    sampler->nr_sharers) = (struct sharer){ fd, ring };
		}
	}
	return ring < 0 ? ring : 0;
}

static bool is_unsupported(int err)
{
	return err == -EOPNOTSUPP || err == -EINVAL || err == -ENODEV;
}

/* An event that only some CPUs have is sampled on those. */
static int open_stream(struct sampler *sampler, unsigned int index,
		       const struct pmucnt_event *event, const struct sampler_config *config)
{
	struct stream *stream = &sampler->streams[index];
	unsigned int missing = 0;
	int cpu, err = 0;

	*stream = (struct stream){
		.event = event,
		.attr = event ? sampling_attr(config) : tracking_attr(config),
		.in_kernel = event && (pmucnt_event_flags(event) & PMUCNT_EVENT_KERNEL),
	};
	pmucnt_cpuset_for_each(cpu, config->cpus) {
		err = open_cpu(sampler, index, cpu, config);
		if (err && !is_unsupported(err))
			return err;
		missing += !!err;
	}
	if (!stream->nr_fds)
		return err;
	if (missing && event)
		cli_warn("%s cannot be sampled on %u of the CPUs, which are left out",
			 pmucnt_event_name(event), missing);
	return 0;
}

static CLI_NORETURN void open_failed(const char *name, int err, const struct sampler_config *config)
{
	if (err == -EACCES)
		cli_die("no permission to sample %s: run as root or with CAP_PERFMON, or set kernel.perf_event_paranoid to %d",
			config->threads[0] == -1 ? "whole CPUs" : "this process",
			config->threads[0] == -1 ? 0 : 1);
	if (err == -ESRCH)
		cli_die("the process ended before it could be sampled");
	if (err == -EMFILE)
		cli_die("too many threads for the limit on open files; raise it, or sample CPUs with -a");
	if (is_unsupported(err))
		cli_die("this machine cannot sample %s; cpu-clock works everywhere", name);
	cli_die("cannot sample %s: %s", name, strerror(-err));
}

static bool is_named(const struct pmucnt_event *event, const char *base)
{
	return pmucnt_event_modifiers(pmucnt_event_name(event), base);
}

static bool has_pmu(const struct sampler *sampler, const struct sampler_config *config)
{
	struct stream probe = {
		.event = pmucnt_event_list_get(sampler->builtin, BUILTIN_CYCLES),
		.attr = sampling_attr(config),
		.in_kernel = true,
	};
	int fd = -ESRCH;

	for (size_t i = 0; fd == -ESRCH && i < config->nr_threads; i++)
		fd = open_one(&probe, config->threads[i], pmucnt_cpuset_next(config->cpus, -1));
	if (fd >= 0)
		close(fd);
	free(probe.fds);
	return !is_unsupported(fd);
}

static const struct pmucnt_event *clock_for(const struct sampler *sampler,
					    const struct pmucnt_event *event)
{
	const unsigned int flags = pmucnt_event_flags(event);

	if (!(flags & PMUCNT_EVENT_KERNEL))
		return pmucnt_event_list_get(sampler->builtin, BUILTIN_CLOCK_USER);
	if (!(flags & PMUCNT_EVENT_USER))
		return pmucnt_event_list_get(sampler->builtin, BUILTIN_CLOCK_KERNEL);
	return pmucnt_event_list_get(sampler->builtin, BUILTIN_CLOCK);
}

static bool has_event(const struct sampler *sampler, const struct pmucnt_event *event)
{
	for (unsigned int i = 0; i < sampler->nr_events; i++)
		if (pmucnt_event_equal(sampler->streams[i].event, event))
			return true;
	return false;
}

static void add_event(struct sampler *sampler, const struct pmucnt_event *event,
		      const struct sampler_config *config)
{
	struct stream *stream = &sampler->streams[sampler->nr_events];
	int err;

	if ((is_named(event, "cycles") || is_named(event, "instructions")) &&
	    !has_pmu(sampler, config)) {
		cli_warn("no PMU here can sample %s: sampling time on cpu-clock instead",
			 pmucnt_event_name(event));
		event = clock_for(sampler, event);
	}
	if (has_event(sampler, event))
		return;
	err = open_stream(sampler, sampler->nr_events, event, config);
	if (err)
		open_failed(pmucnt_event_name(event), err, config);
	sampler->nr_events++;

	stream->is_clock = pmucnt_event_is_clock(pmucnt_event_name(event));
	snprintf(stream->name, sizeof(stream->name), "%s%s", pmucnt_event_name(event),
		 stream->attr.exclude_kernel ? ":u" : "");
	if (stream->attr.exclude_kernel)
		cli_warn("no permission to sample the kernel: sampling %s", stream->name);
}

void sampler_open(struct sampler *sampler, const struct sampler_config *config)
{
	const struct pmucnt_event_list *events = config->events;
	int err;

	cli_check(pmucnt_event_list_new(&sampler->builtin));
	cli_check(pmucnt_event_list_parse(sampler->builtin, BUILTIN_EVENTS));

	err = open_stream(sampler, SAMPLER_TRACKING, NULL, config);
	if (err)
		open_failed("processes", err, config);

	if (!events)
		add_event(sampler, pmucnt_event_list_get(sampler->builtin, BUILTIN_CYCLES), config);
	for (size_t i = 0; events && i < pmucnt_event_list_count(events); i++)
		add_event(sampler, pmucnt_event_list_get(events, i), config);
	map_rings(sampler);
}

void stream_enable(const struct stream *stream, bool enable)
{
	for (size_t i = 0; i < stream->nr_fds; i++)
		ioctl(stream->fds[i], enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

uint64_t stream_lost(const struct stream *stream)
{
	uint64_t total = 0;

	for (size_t i = 0; i < stream->nr_fds; i++) {
		struct {
			uint64_t count, lost;
		} values;

		if (read(stream->fds[i], &values, sizeof(values)) == sizeof(values))
			total += values.lost;
	}
	return total;
}

void sampler_close(struct sampler *sampler)
{
	rings_clear(&sampler->rings);
	free(sampler->sharers);
	for (size_t s = 0; s < ARRAY_SIZE(sampler->streams); s++) {
		for (size_t i = 0; i < sampler->streams[s].nr_fds; i++)
			close(sampler->streams[s].fds[i]);
		free(sampler->streams[s].fds);
	}
	pmucnt_event_list_free(sampler->builtin);
}
