// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <unistd.h>

#include "options.h"
#include "profile/unwind/cursor.h"
#include "util/file.h"

/* Just off a round number, so that samples do not fall in step with timers. */
#define DEFAULT_FREQUENCY 999
#define DEFAULT_BUFFER_KIB 256
/* With copies of stacks, a quarter of a second for each CPU, up to a total for the machine. */
#define DEFAULT_COPIES 256
#define DEFAULT_COPY_BUFFERS_KIB (256 << 10)
#define DEFAULT_COPY_SIZE 16384
#define BUFFER_KIB_MAX (1 << 20)
#define MAX_SAMPLE_RATE "/proc/sys/kernel/perf_event_max_sample_rate"

static void take_pids(void *data, const char *value)
{
	struct options *options = data;

	if (options->pid_list)
		cli_usage_error("give --pid once, with commas between the processes");
	options->pid_list = value;
}

/* fp, dwarf or dwarf,BYTES, as perf has them. */
static void parse_call_graph(struct sampler_config *sampling, const char *text)
{
	static const char *const
		modes[] = { [PROFILE_WALK_POINTERS] = "fp", [PROFILE_WALK_TABLES] = "dwarf", NULL };
	const char *const size = strchr(text, ',');
	char *const mode = cli_check_alloc(strndup(text, strcspn(text, ",")));

	sampling->walk = cli_parse_choice("--call-graph", mode, modes);
	free(mode);
	if (size && sampling->walk != PROFILE_WALK_TABLES)
		cli_usage_error("--call-graph: only dwarf takes a size");
	if (sampling->walk == PROFILE_WALK_TABLES && !CURSOR_REGISTERS)
		cli_die("--call-graph dwarf needs x86-64, ARM64 or ppc64le");
	sampling->copy_size = sampling->walk == PROFILE_WALK_TABLES ? DEFAULT_COPY_SIZE : 0;
	if (size)
		sampling->copy_size = roundup(cli_parse_number("--call-graph dwarf", size + 1, 1,
							       PROFILE_COPY_MAX),
					      8);
}

static void take_options(struct options *o, int argc, char **argv)
{
	static const struct cli_command command = {
		.usage =
			"Usage: pmucnt profile [OPTION]... [--] COMMAND [ARGUMENT]...\n"
			"       pmucnt profile [OPTION]... -p PIDS | -a | -C CPUS\n"
			"Sample which code is running, for pmucnt report. Samples are taken on cycles,\n"
			"or on the clock where there is no PMU.\n",
		.epilogue = "With -p, -a or -C, a command only says how long to sample.\n",
		.operands = CLI_RUNS_COMMAND,
	};
	const char *call_graph = NULL;
	uint64_t buffer_kib = 0;
	bool no_stacks = false;
	const struct cli_option table[] = {
		{ 'p', "pid", "PIDS", "these processes, and what they start from now on",
		  .take = take_pids, .data = o },
		{ 'a', "all-cpus", NULL, "everything, on all CPUs that are not isolated",
		  .flag = &o->all_cpus },
		CLI_SELECT_OPTIONS(&o->select),
		{ 'F', "frequency", "HZ", "samples for each second that a CPU is busy (999)",
		  .number = &o->sampling.frequency, .min = 1, .max = INT32_MAX },
		{ 'c', "period", "N", "one sample for each N events instead",
		  .number = &o->sampling.period, .min = 1 },
		{ 0, "call-graph", "MODE",
		  "find callers by fp, the frame pointers (the default), or by\ndwarf, the unwind tables; dwarf,BYTES looks that deep (16384)",
		  .text = &call_graph },
		{ 0, "no-stacks", NULL, "do not sample callers", .flag = &no_stacks },
		{ 0, "no-names", NULL,
		  "do not store the names of sampled code, nor hold its files open",
		  .flag = &o->no_names },
		{ 0, "buffer", "KIB",
		  "the kernel's buffer for each CPU and event (256; dwarf 256 copies)",
		  .number = &buffer_kib, .min = 4, .max = BUFFER_KIB_MAX },
		{ 'd', "duration", "TIME", "stop after this long, such as 30s",
		  .duration = &o->duration_ns },
		{ 'o', "output", "FILE", "write to FILE, not to " PROFILE_DEFAULT_FILE,
		  .text = &o->output },
		{ 'f', "force", NULL, "overwrite the file", .flag = &o->force },
		{ 'q', "quiet", NULL, "no summary, unless samples were lost", .flag = &o->quiet },
		{},
	};
	char **const operands = cli_parse(&command, table, argc, argv);

	o->command = *operands ? operands : NULL;
	if (call_graph && no_stacks)
		cli_usage_error("--call-graph and --no-stacks cannot be combined");
	if (call_graph)
		parse_call_graph(&o->sampling, call_graph);
	if (no_stacks)
		o->sampling.walk = PROFILE_WALK_NONE;
	o->sampling.buffer_size = buffer_kib << 10;
}

static void settle_buffer(struct sampler_config *sampling)
{
	const uint64_t share_kib = DEFAULT_COPY_BUFFERS_KIB / sysconf(_SC_NPROCESSORS_ONLN);
	const uint64_t copies_kib = (uint64_t)DEFAULT_COPIES * sampling->copy_size >> 10;
	const uint64_t kib = MAX(MIN(share_kib, copies_kib), DEFAULT_BUFFER_KIB);

	sampling->buffer_size = sampling->buffer_size ?: kib << 10;
	if (sampling->buffer_size / 2 < sampling->copy_size)
		cli_usage_error("--buffer must hold two copies of a stack, of %u bytes each",
				sampling->copy_size);
}

static void settle_rate(struct sampler_config *sampling)
{
	/* The kernel lowers this limit by itself when its interrupts take too long. */
	const uint64_t limit = pmucnt_read_number(MAX_SAMPLE_RATE, 0) ?: INT64_MAX;

	if (sampling->frequency && sampling->period)
		cli_usage_error("--frequency and --period cannot be combined");
	if (sampling->frequency > limit)
		cli_warn(
			"sampling at %llu Hz, the most that kernel.perf_event_max_sample_rate allows",
			(unsigned long long)limit);
	sampling->frequency = MIN(sampling->frequency ?: DEFAULT_FREQUENCY, limit);
}

void options_parse(struct options *options, int argc, char **argv)
{
	const struct pmucnt_event_list *events;

	*options = (struct options){ .output = PROFILE_DEFAULT_FILE };
	take_options(options, argc, argv);
	if (options->pid_list && options->all_cpus)
		cli_usage_error("--pid and --all-cpus cannot be combined");
	if (!options->pid_list && options->select.cpu_list)
		options->all_cpus = true;
	if (!options->command && !options->pid_list && !options->all_cpus)
		cli_usage_error("nothing to sample: give a command, --pid, --all-cpus or --cpu");
	events = cli_source_events(&options->select);
	if (events && pmucnt_event_list_count(events) > SAMPLER_EVENTS_MAX)
		cli_usage_error("at most %d events can be sampled at once", SAMPLER_EVENTS_MAX);
	for (size_t i = 0; events && i < pmucnt_event_list_count(events); i++) {
		if (pmucnt_event_list_leader(events, i) != i)
			cli_usage_error("-e: events are sampled one by one; remove the braces");
	}
	options->sampling.events = events;
	settle_buffer(&options->sampling);
	settle_rate(&options->sampling);
}
