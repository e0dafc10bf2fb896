// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "array.h"
#include "derived.h"
#include "metrics.h"
#include "syntax.h"

struct page {
	struct cli_buffer *out;
	const struct reader *reader;
	struct pmucnt_source *source;
	const struct pmucnt_snapshot *snapshot;
	unsigned int nr_cpus;
	unsigned int nr_events;
	struct cli_buffer *event_labels;
};

/* Start a sample, leaving its labels open. Inline, so that the length of a literal is known. */
static ALWAYS_INLINE void begin_cpu(const struct page *page, const char *name, unsigned int index)
{
	cli_put(page->out, name);
	cli_put(page->out, "{cpu=\"");
	cli_put_number(page->out, pmucnt_snapshot_cpu(page->snapshot, index));
	cli_put(page->out, "\"");
}

/* For a value that is one of our own words, and so needs no escapes. */
static ALWAYS_INLINE void write_word_label(const struct page *page, const char *name,
					   const char *word)
{
	cli_put(page->out, ",");
	cli_put(page->out, name);
	cli_put(page->out, "=\"");
	cli_put(page->out, word);
	cli_put(page->out, "\"");
}

static void write_event_label(const struct page *page, unsigned int event)
{
	cli_put_buffer(page->out, &page->event_labels[event]);
}

/* The CPU's index in the baseline, or -1. */
static int find_base(const struct page *page, unsigned int index)
{
	const struct pmucnt_snapshot *const baseline = page->reader->baseline;

	return baseline ?
		       pmucnt_snapshot_find(baseline, pmucnt_snapshot_cpu(page->snapshot, index)) :
		       -1;
}

/* A total that is not advancing would read as a rate of zero, so it is left out. */
static bool get_total(const struct page *page, unsigned int index, unsigned int event,
		      uint64_t *count, uint64_t *running_ns)
{
	const int base = find_base(page, index);
	uint64_t base_count = 0, base_ns = 0;

	pmucnt_snapshot_value(page->snapshot, index, event, count, running_ns);
	if (reader_state(page->reader, index, event) != PMUCNT_STATE_OK || !*running_ns)
		return false;
	if (base >= 0)
		pmucnt_snapshot_value(page->reader->baseline, base, event, &base_count, &base_ns);
	/* A leased event starts again with its lease. */
	if (*running_ns < base_ns || *count < base_count)
		return true;
	*count -= base_count;
	*running_ns -= base_ns;
	return true;
}

static void write_counts(const struct page *page, const char *name, unsigned int event)
{
	uint64_t count, running_ns;

	for (unsigned int i = 0; i < page->nr_cpus; i++) {
		if (!get_total(page, i, event, &count, &running_ns))
			continue;
		begin_cpu(page, name, i);
		if (event >= FIRST_EXTRA)
			write_event_label(page, event);
		end_count(page->out, count);
	}
}

static void write_pair(const struct page *page, const char *cycles, const char *instructions)
{
	write_family(page->out, cycles, "counter", "Cycles since counting began.");
	write_counts(page, cycles, CYCLES);
	write_family(page->out, instructions, "counter", "Instructions since counting began.");
	write_counts(page, instructions, INSTRUCTIONS);
}

static void write_extra_events(const struct page *page)
{
	static const char name[] = "pmucnt_events_total";

	if (page->nr_events > FIRST_EXTRA)
		write_family(page->out, name, "counter", "Counts of further events.");
	for (unsigned int event = FIRST_EXTRA; event < page->nr_events; event++)
		write_counts(page, name, event);
}

static void write_running_times(const struct page *page)
{
	static const char name[] = "pmucnt_running_seconds_total";
	uint64_t count, running_ns;

	write_family(page->out, name, "counter", "The time over which an event was counted.");
	for (unsigned int i = 0; i < page->nr_cpus; i++) {
		for (unsigned int event = 0; event < page->nr_events; event++) {
			if (!get_total(page, i, event, &count, &running_ns))
				continue;
			begin_cpu(page, name, i);
			write_event_label(page, event);
			end_seconds(page->out, running_ns);
		}
	}
}

static void write_states(const struct page *page)
{
	static const char name[] = "pmucnt_event_state";

	write_family(page->out, name, "gauge", "Whether an event is being counted, or why not.");
	for (unsigned int i = 0; i < page->nr_cpus; i++) {
		for (unsigned int event = 0; event < page->nr_events; event++) {
			begin_cpu(page, name, i);
			write_event_label(page, event);
			write_word_label(page, "state",
					 pmucnt_state_name(reader_state(page->reader, i, event)));
			cli_put(page->out, "} 1\n");
		}
	}
}

/* Busy time is measured, and so advances, wherever some event has a counter or waits for one. */
static const char *get_busy(const struct page *page, unsigned int index, struct pmucnt_busy *busy)
{
	const enum pmucnt_busy_source source = pmucnt_snapshot_busy(page->snapshot, index, busy);
	const int base = find_base(page, index);
	struct pmucnt_busy before;

	if (pmucnt_snapshot_cpu_flags(page->snapshot, index))
		return NULL;
	if (base >= 0 && pmucnt_snapshot_busy(page->reader->baseline, base, &before)) {
		busy->busy_ns -= before.busy_ns;
		busy->clock_ns -= before.clock_ns;
		busy->cycles -= before.cycles;
	}
	for (unsigned int event = 0; event < page->nr_events; event++) {
		const enum pmucnt_state state = reader_state(page->reader, index, event);

		if (state == PMUCNT_STATE_OK || state == PMUCNT_STATE_STARVED)
			return pmucnt_busy_source_name(source);
	}
	return NULL;
}

static void write_busy_times(const struct page *page)
{
	static const char name[] = "pmucnt_busy_seconds_total";
	struct pmucnt_busy busy;

	write_family(page->out, name, "counter", "The time in which a CPU was not idle.");
	for (unsigned int i = 0; i < page->nr_cpus; i++) {
		const char *const source = get_busy(page, i, &busy);

		if (!source)
			continue;
		begin_cpu(page, name, i);
		write_word_label(page, "source", source);
		end_seconds(page->out, busy.busy_ns);
	}
}

static void write_clocks(const struct page *page)
{
	static const char cycles[] = "pmucnt_clock_cycles_total";
	static const char seconds[] = "pmucnt_clock_seconds_total";
	struct pmucnt_busy busy;

	write_family(page->out, cycles, "counter", "Cycles of a CPU's clock while it was busy.");
	for (unsigned int i = 0; i < page->nr_cpus; i++) {
		if (!get_busy(page, i, &busy) || !busy.clock_ns)
			continue;
		begin_cpu(page, cycles, i);
		end_count(page->out, busy.cycles);
	}
	write_family(page->out, seconds, "counter",
		     "The time in which the clock made those cycles.");
	for (unsigned int i = 0; i < page->nr_cpus; i++) {
		if (!get_busy(page, i, &busy) || !busy.clock_ns)
			continue;
		begin_cpu(page, seconds, i);
		end_seconds(page->out, busy.clock_ns);
	}
}

static void write_topology(const struct page *page)
{
	static const char name[] = "pmucnt_cpu_info";
	struct pmucnt_topology *topology = pmucnt_source_topology(page->source);

	write_family(page->out, name, "gauge", "Where a CPU sits in the machine.");
	for (unsigned int i = 0; i < page->nr_cpus; i++) {
		const unsigned int cpu = pmucnt_snapshot_cpu(page->snapshot, i);
		const char *type = pmucnt_topology_type(topology, cpu);

		begin_cpu(page, name, i);
		for (enum pmucnt_level level = PMUCNT_LEVEL_CORE; level <= PMUCNT_LEVEL_NODE;
		     level++) {
			const int id = pmucnt_topology_id(topology, cpu, level);

			if (id < 0)
				continue;
			cli_put(page->out, ",");
			/* Kubernetes set-ups put the machine's name in a label called "node". */
			cli_put(page->out, level == PMUCNT_LEVEL_NODE ? "numa_node" :
									pmucnt_level_name(level));
			cli_put(page->out, "=\"");
			cli_put_number(page->out, id);
			cli_put(page->out, "\"");
		}
		if (type)
			write_label(page->out, "type", type);
		cli_put(page->out, "} 1\n");
	}
}

static void write_sets(const struct page *page, const struct pmucnt_sets *sets)
{
	static const char name[] = "pmucnt_cpu_set_info";

	if (pmucnt_sets_count(sets))
		write_family(page->out, name, "gauge", "A named set that a CPU belongs to.");
	for (unsigned int set = 0; set < pmucnt_sets_count(sets); set++) {
		for (unsigned int i = 0; i < page->nr_cpus; i++) {
			if (!pmucnt_cpuset_has(pmucnt_sets_cpus(sets, set),
					       pmucnt_snapshot_cpu(page->snapshot, i)))
				continue;
			begin_cpu(page, name, i);
			write_label(page->out, "set", pmucnt_sets_name(sets, set));
			cli_put(page->out, "} 1\n");
		}
	}
}

static void write_sample_time(const struct page *page)
{
	static const char name[] = "pmucnt_sample_timestamp_seconds";

	write_family(page->out, name, "gauge", "When the totals were read, since the epoch.");
	cli_put(page->out, name);
	cli_put(page->out, " ");
	cli_put_seconds(page->out, pmucnt_snapshot_realtime_ns(page->snapshot), 0);
	cli_put(page->out, "\n");
}

static void write_cpu_counts(const struct page *page)
{
	static const enum pmucnt_state states[] = {
		PMUCNT_STATE_OK,      PMUCNT_STATE_OFFLINE,	PMUCNT_STATE_EXCLUDED,
		PMUCNT_STATE_STARVED, PMUCNT_STATE_UNSUPPORTED, PMUCNT_STATE_WAITING,
		PMUCNT_STATE_STALE,   PMUCNT_STATE_UNKNOWN,
	};
	static const char name[] = "pmucnt_cpus";

	write_family(page->out, name, "gauge", "The CPUs on which an event is in a state.");
	for (unsigned int event = 0; event < page->nr_events; event++) {
		unsigned int left = page->nr_cpus;

		for (size_t i = 0; left && i < ARRAY_SIZE(states); i++) {
			const unsigned int count = reader_count_cpus(page->reader, event,
								     states[i]);

			left -= count;
			if (!count)
				continue;
			cli_put_format(page->out, "%s{state=\"%s\"", name,
				       pmucnt_state_name(states[i]));
			write_event_label(page, event);
			end_count(page->out, count);
		}
	}
}

static void write_cpus(const struct page *page, bool node_names)
{
	write_pair(page, "pmucnt_cycles_total", "pmucnt_instructions_total");
	if (node_names)
		write_pair(page, "node_perf_cpucycles_total", "node_perf_instructions_total");
	write_extra_events(page);
	write_running_times(page);
	write_states(page);
	write_busy_times(page);
	write_clocks(page);
	write_topology(page);
	write_sets(page, page->reader->feed.cli->sets);
}

static void write_snapshot(struct cli_buffer *out, const struct reader *reader, bool node_names)
{
	static const char source[] = "pmucnt_exporter_source_info";
	struct page page = {
		.out = out,
		.reader = reader,
		.source = reader->feed.cli->source,
		.snapshot = reader->intervals.to,
		.nr_cpus = pmucnt_snapshot_nr_cpus(reader->intervals.to),
		.nr_events = pmucnt_snapshot_nr_events(reader->intervals.to),
	};

	page.event_labels = array_new(page.event_labels, page.nr_events);
	for (unsigned int event = 0; event < page.nr_events; event++)
		write_label(&page.event_labels[event], "event",
			    pmucnt_source_event_name(page.source, event));
	if (reader->groups)
		groups_write(out, reader->groups);
	else
		write_cpus(&page, node_names);
	write_cpu_counts(&page);
	write_sample_time(&page);
	write_family(out, source, "gauge", "Where the counts come from.");
	cli_put_format(out, "%s{source=\"%s\"} 1\n", source, pmucnt_source_name(page.source));
	for (unsigned int event = 0; event < page.nr_events; event++)
		free(page.event_labels[event].data);
	free(page.event_labels);
}

static void write_number(struct cli_buffer *out, const char *name, const char *type,
			 const char *help, uint64_t value)
{
	write_family(out, name, type, help);
	cli_put(out, name);
	cli_put(out, " ");
	cli_put_number(out, value);
	cli_put(out, "\n");
}

static void write_health(struct cli_buffer *out, const struct reader *reader)
{
	static const char build[] = "pmucnt_exporter_build_info";

	write_number(out, "pmucnt_up", "gauge", "Whether the last read worked.", reader->up);
	write_number(out, "pmucnt_exporter_reads_total", "counter", "Attempts to read the counts.",
		     reader->reads);
	write_number(out, "pmucnt_exporter_read_errors_total", "counter", "Attempts that failed.",
		     reader->errors);
	write_number(out, "pmucnt_exporter_module_reloads_total", "counter",
		     "Times that the module was found reloaded, which restarts the totals.",
		     reader->reloads);
	write_family(out, build, "gauge", "The version of the exporter.");
	cli_put_format(out, "%s{version=\"%s\"} 1\n", build, PMUCNT_VERSION);
}

void metrics_write(struct cli_buffer *out, const struct reader *reader, bool node_names)
{
	if (reader->up)
		write_snapshot(out, reader, node_names);
	if (reader->rows)
		derived_write_cpus(out, reader->feed.cli->metrics, reader->rows);
	if (reader->workloads)
		workloads_write(out, reader->workloads);
	write_health(out, reader);
}
