// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeded properties of deltas and aggregation, on random machines with random states and totals up
 * to 2^64. The generator keeps its own account of what was counted, to compare with.
 *
 * guests: any
 */
#include <math.h>

#include <kselftest_harness.h>

#include "helpers.h"
#include "made_up.h"

#define NR_LEVELS (PMUCNT_LEVEL_MACHINE + 1)
#define NR_SETS 3
#define INTERVAL_NS 1000000

/* Counts and running times, with the bits beyond 64 as a flag. */
struct account {
	uint64_t count;
	uint64_t running_ns;
	bool overflowed;
};

struct cpu {
	unsigned int number;
	/* At each level; negative if unknown. Sets are disjoint here, and cover every CPU. */
	int group[NR_LEVELS];
	enum pmucnt_state state[NR_EVENTS];
	struct account total[NR_EVENTS];
	struct account counted[NR_EVENTS];
	double paired[NR_EVENTS];
};

struct machine {
	uint64_t *seed;
	unsigned int nr_cpus;
	struct cpu *cpus;
	/* The largest step of a count, and the chance in 8 that an event is not simply counted. */
	uint64_t step_mask;
	unsigned int trouble;
	uint64_t time_ns;
	uint64_t elapsed_ns;
	struct pmucnt_source *source;
	struct pmucnt_sets *sets;
};

static unsigned int below(const struct machine *m, unsigned int limit)
{
	return test_random(m->seed) % limit;
}

static void add(struct account *to, const struct account *more)
{
	to->overflowed |= more->overflowed;
	to->overflowed |= __builtin_add_overflow(to->count, more->count, &to->count);
	to->running_ns += more->running_ns;
}

static void place_cpu(const struct machine *m, struct cpu *cpu, struct pmucnt_topology *topology)
{
	struct pmucnt_cpu_place place = { .size = sizeof(place), .cpu = cpu->number };
	int *const group = cpu->group;

	for (int level = PMUCNT_LEVEL_CORE; level <= PMUCNT_LEVEL_NODE; level++)
		group[level] = (int)below(m, level == PMUCNT_LEVEL_CORE ? m->nr_cpus + 1 : 5) - 1;
	place.core = group[PMUCNT_LEVEL_CORE];
	place.llc = group[PMUCNT_LEVEL_LLC];
	place.die = group[PMUCNT_LEVEL_DIE];
	place.socket = group[PMUCNT_LEVEL_SOCKET];
	place.node = group[PMUCNT_LEVEL_NODE];
	/* Types are numbered as they are met, so the first CPU fixes which is 0. */
	group[PMUCNT_LEVEL_TYPE] = cpu == m->cpus ? 0 : (int)below(m, 2);
	place.type = group[PMUCNT_LEVEL_TYPE] ? "little" : "big";
	group[PMUCNT_LEVEL_CPU] = (int)cpu->number;
	group[PMUCNT_LEVEL_SET] = (int)below(m, NR_SETS);
	must(pmucnt_topology_add(topology, &place));
}

static void name_sets(struct machine *m)
{
	must(pmucnt_sets_new(&m->sets));
	for (int set = 0; set < NR_SETS; set++) {
		const char name[] = { (char)('a' + set), '\0' };
		struct pmucnt_cpuset *cpus;

		must(pmucnt_cpuset_new(&cpus));
		for (unsigned int i = 0; i < m->nr_cpus; i++) {
			if (m->cpus[i].group[PMUCNT_LEVEL_SET] == set)
				must(pmucnt_cpuset_add(cpus, m->cpus[i].number));
		}
		must(pmucnt_sets_define(m->sets, name, cpus));
		pmucnt_cpuset_free(cpus);
	}
}

static void make_machine(struct machine *m)
{
	struct pmucnt_topology *topology;
	unsigned int number = 0;

	must(pmucnt_topology_new(&topology));
	m->cpus = calloc(m->nr_cpus, sizeof(*m->cpus));
	for (struct cpu *cpu = m->cpus; cpu < m->cpus + m->nr_cpus; cpu++) {
		number += below(m, 4);
		cpu->number = number++;
		place_cpu(m, cpu, topology);
		for (int event = 0; event < NR_EVENTS; event++) {
			cpu->state[event] = PMUCNT_STATE_OK;
			cpu->total[event].running_ns = 1;
			cpu->total[event].count = below(m, 2) ? test_random(m->seed) :
								UINT64_MAX - below(m, 100);
		}
	}
	m->source = made_up_source(topology);
	name_sets(m);
}

static void advance_cpu(const struct machine *m, struct cpu *cpu)
{
	struct account steps[NR_EVENTS] = {};

	for (int event = 0; event < NR_EVENTS; event++) {
		struct account *const step = &steps[event];
		const bool troubled = below(m, 8) < m->trouble;

		cpu->state[event] = PMUCNT_STATE_OK + (troubled ? below(m, 5) : 0);
		step->running_ns = troubled ? below(m, 3) * (INTERVAL_NS / 4) : INTERVAL_NS;
		step->count = step->running_ns ? test_random(m->seed) & m->step_mask : 0;
		add(&cpu->total[event], step);
		add(&cpu->counted[event], step);
	}
	if (steps[CYCLES].running_ns == steps[INSTRUCTIONS].running_ns) {
		cpu->paired[CYCLES] += (double)steps[CYCLES].count;
		cpu->paired[INSTRUCTIONS] += (double)steps[INSTRUCTIONS].count;
	}
}

static void take_snapshot(const struct machine *m, struct pmucnt_snapshot *snapshot)
{
	made_up_begin(snapshot, 1, m->time_ns);
	for (unsigned int i = 0; i < m->nr_cpus; i++) {
		const struct cpu *const cpu = &m->cpus[i];

		must(pmucnt_snapshot_add_cpu(snapshot, cpu->number, m->time_ns, 0));
		for (int event = 0; event < NR_EVENTS; event++)
			must(pmucnt_snapshot_set_value(snapshot, i, event, cpu->state[event],
						       cpu->total[event].count,
						       cpu->total[event].running_ns));
	}
}

/* What a row should hold. */
struct expected {
	unsigned int cpus;
	unsigned int cpus_counted;
	struct account counted[NR_EVENTS];
	double paired[NR_EVENTS];
};

static void expect_cpu(struct expected *want, const struct cpu *cpu)
{
	want->cpus++;
	want->cpus_counted += cpu->counted[CYCLES].running_ns ||
			      cpu->counted[INSTRUCTIONS].running_ns;
	for (int event = 0; event < NR_EVENTS; event++) {
		add(&want->counted[event], &cpu->counted[event]);
		want->paired[event] += cpu->paired[event];
	}
}

static void check_row(struct __test_metadata *_metadata, const struct machine *m,
		      const struct pmucnt_row *row, const struct expected *want)
{
	const double ipc = pmucnt_row_ipc(row);

	ASSERT_EQ(want->cpus, pmucnt_row_cpus(row));
	ASSERT_EQ(want->cpus_counted, pmucnt_row_cpus_counted(row));
	ASSERT_EQ(m->elapsed_ns, pmucnt_row_duration_ns(row));
	for (int event = 0; event < NR_EVENTS; event++) {
		const struct account *const counted = &want->counted[event];
		const bool exists = counted->running_ns && !counted->overflowed;
		uint64_t count = 0;

		ASSERT_EQ(exists, pmucnt_row_count(row, event, &count));
		ASSERT_EQ(exists ? counted->count : 0, count);
		ASSERT_EQ(counted->running_ns, pmucnt_row_running_ns(row, event));
		ASSERT_EQ(exists && counted->running_ns == want->cpus * m->elapsed_ns,
			  pmucnt_row_event_state(row, event) == PMUCNT_STATE_OK);
	}
	if (want->paired[CYCLES] > 0) {
		ASSERT_TRUE(fabs(want->paired[INSTRUCTIONS] / want->paired[CYCLES] - ipc) <=
			    ipc * 1e-9);
	} else {
		ASSERT_TRUE(isnan(ipc));
	}
}

/* Each row holds exactly its own CPUs, and together they make the total. */
static void check_level(struct __test_metadata *_metadata, const struct machine *m,
			const struct pmucnt_rows *rows, enum pmucnt_level level)
{
	struct expected *const groups = calloc(4 * m->nr_cpus + 8, sizeof(*groups));
	struct expected total = {};
	unsigned int cpus = 0;

	for (unsigned int i = 0; i < m->nr_cpus; i++) {
		expect_cpu(&groups[m->cpus[i].group[level] + 1], &m->cpus[i]);
		expect_cpu(&total, &m->cpus[i]);
	}
	for (unsigned int i = 0; i < pmucnt_rows_count(rows); i++) {
		const struct pmucnt_row *const row = pmucnt_rows_get(rows, i);

		check_row(_metadata, m, row, &groups[pmucnt_row_id(row) + 1]);
		if (i)
			ASSERT_LT((unsigned int)pmucnt_row_id(pmucnt_rows_get(rows, i - 1)),
				  (unsigned int)pmucnt_row_id(row));
		cpus += pmucnt_row_cpus(row);
	}
	free(groups);
	ASSERT_EQ(m->nr_cpus, cpus);
	check_row(_metadata, m, pmucnt_rows_total(rows), &total);
}

static void run_machine(struct __test_metadata *_metadata, struct machine *m, int intervals)
{
	struct pmucnt_rows *rows[NR_LEVELS];
	struct pmucnt_snapshot *from, *to;

	make_machine(m);
	must(pmucnt_snapshot_new(&from));
	must(pmucnt_snapshot_new(&to));
	for (int level = 0; level < NR_LEVELS; level++)
		rows[level] = made_up_rows(m->source, level, m->sets);

	take_snapshot(m, to);
	while (intervals--) {
		must(pmucnt_snapshot_copy(from, to));
		m->time_ns += INTERVAL_NS;
		m->elapsed_ns += INTERVAL_NS;
		for (unsigned int i = 0; i < m->nr_cpus; i++)
			advance_cpu(m, &m->cpus[i]);
		take_snapshot(m, to);
		for (int level = 0; level < NR_LEVELS; level++) {
			must(pmucnt_rows_add(rows[level], from, to));
			check_level(_metadata, m, rows[level], level);
		}
	}

	for (int level = 0; level < NR_LEVELS; level++)
		pmucnt_rows_free(rows[level]);
	pmucnt_snapshot_free(to);
	pmucnt_snapshot_free(from);
	pmucnt_sets_free(m->sets);
	pmucnt_source_close(m->source);
	free(m->cpus);
}

TEST(parts_add_up_to_the_whole)
{
	uint64_t seed = test_seed();

	for (unsigned int round = 0; round < 120; round++) {
		static const uint64_t masks[] = { 3, UINT32_MAX, INT64_MAX >> 3, INT64_MAX };
		struct machine m = {
			.seed = &seed,
			.nr_cpus = 1 + test_random(&seed) % 24,
			.step_mask = masks[round % 4],
			.trouble = round % 9,
		};

		run_machine(_metadata, &m, 4);
	}
}

TEST(and_at_8192_cpus)
{
	uint64_t seed = test_seed();
	struct machine m = { .seed = &seed,
			     .nr_cpus = 8192,
			     .step_mask = UINT32_MAX,
			     .trouble = 1 };

	run_machine(_metadata, &m, 1);
}

TEST_HARNESS_MAIN
