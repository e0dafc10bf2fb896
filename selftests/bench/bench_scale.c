// SPDX-License-Identifier: GPL-2.0-only
/* The library's cost for each CPU as their number grows, on made-up snapshots and topologies. */
#include "bench.h"

static struct pmucnt_source *make_source(unsigned int nr_cpus)
{
	static const char *const events[] = { "cycles", "instructions" };
	struct pmucnt_source_desc desc = {
		.size = sizeof(desc),
		.name = "made-up",
		.event_names = events,
		.nr_events = 2,
	};
	struct pmucnt_source *source;

	must(pmucnt_topology_new(&desc.topology));
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++) {
		const struct pmucnt_cpu_place place = {
			.size = sizeof(place),
			.cpu = cpu,
			.core = (int)(cpu % (nr_cpus / 2)),
		};

		must(pmucnt_topology_add(desc.topology, &place));
	}
	must(pmucnt_source_new(&desc, &source));
	return source;
}

static struct pmucnt_snapshot *make_snapshot(unsigned int nr_cpus, uint64_t time_ns)
{
	const struct pmucnt_snapshot_desc desc = {
		.size = sizeof(desc),
		.nr_events = 2,
		.instance = 1,
		.time_ns = time_ns,
	};
	struct pmucnt_snapshot *const snapshot = new_snapshot();

	must(pmucnt_snapshot_begin(snapshot, &desc));
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++) {
		must(pmucnt_snapshot_add_cpu(snapshot, cpu, time_ns, 0));
		for (unsigned int event = 0; event < desc.nr_events; event++)
			must(pmucnt_snapshot_set_value(snapshot, cpu, event, PMUCNT_STATE_OK,
						       time_ns * (event + 2), time_ns));
	}
	return snapshot;
}

static void bench_rows(unsigned int nr_cpus, enum pmucnt_level level, const char *level_name)
{
	const struct pmucnt_rows_options options = { .size = sizeof(options), .level = level };
	struct pmucnt_snapshot *const from = make_snapshot(nr_cpus, TEST_SEC);
	struct pmucnt_snapshot *const to = make_snapshot(nr_cpus, 2 * TEST_SEC);
	struct pmucnt_source *const source = make_source(nr_cpus);
	struct pmucnt_rows *rows;
	char name[64];

	must(pmucnt_rows_new(source, &options, &rows));
	snprintf(name, sizeof(name), "%s-%u", level_name, nr_cpus);
	BENCH(name, 1, must(pmucnt_rows_update(rows, from, to)));

	pmucnt_rows_free(rows);
	pmucnt_source_close(source);
	pmucnt_snapshot_free(to);
	pmucnt_snapshot_free(from);
}

int main(void)
{
	static const unsigned int sizes[] = { 64, 1024, 8192 };

	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
		bench_rows(sizes[i], PMUCNT_LEVEL_CPU, "cpu");
		bench_rows(sizes[i], PMUCNT_LEVEL_CORE, "core");
	}
	return 0;
}
