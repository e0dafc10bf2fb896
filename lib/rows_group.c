// SPDX-License-Identifier: LGPL-2.1-or-later
/* Sorting CPUs into rows. This runs only when the CPUs change. */
#include <stdio.h>
#include <stdlib.h>

#include "rows.h"

static struct cpu_sum *seen(const struct pmucnt_rows *rows, unsigned int cpu)
{
	if (cpu >= rows->nr_sums || !rows->sums[cpu] || !rows->sums[cpu]->intervals)
		return NULL;
	return rows->sums[cpu];
}

static void forget_groups(struct pmucnt_rows *rows)
{
	for (unsigned int cpu = 0; cpu < rows->nr_sums; cpu++) {
		if (rows->sums[cpu]) {
			rows->sums[cpu]->grouped = false;
			rows->sums[cpu]->group = -1;
		}
	}
	free(rows->members);
	free(rows->list);
	rows->members = NULL;
	rows->list = NULL;
	rows->count = 0;
	rows->total.nr_cpus = 0;
}

/* List the CPUs of one set at @members, or only count them if that is NULL. */
static unsigned int list_set(const struct pmucnt_rows *rows, unsigned int set,
			     struct cpu_sum **members)
{
	const struct pmucnt_cpuset *const cpus = pmucnt_sets_cpus(rows->sets, set);
	unsigned int count = 0;
	int cpu;

	pmucnt_cpuset_for_each(cpu, cpus) {
		struct cpu_sum *const sum = seen(rows, cpu);

		if ((unsigned int)cpu >= rows->nr_sums)
			break;
		if (!sum)
			continue;
		sum->group = (int)set;
		if (members)
			members[count] = sum;
		count++;
	}
	return count;
}

static struct pmucnt_row *add_row(struct pmucnt_rows *rows, int id, struct cpu_sum *const *cpus,
				  unsigned int nr_cpus)
{
	struct pmucnt_row *const row = &rows->list[rows->count++];

	*row = (struct pmucnt_row){ .rows = rows, .cpus = cpus, .nr_cpus = nr_cpus, .id = id };
	return row;
}

static void group_by_set(struct pmucnt_rows *rows, struct cpu_sum **members)
{
	for (unsigned int set = 0; set < pmucnt_sets_count(rows->sets); set++) {
		const unsigned int count = list_set(rows, set, members);

		if (count)
			snprintf(add_row(rows, (int)set, members, count)->name,
				 PMUCNT_SET_NAME_SIZE, "%s", pmucnt_sets_name(rows->sets, set));
		members += count;
	}
}

static void name_row(const struct pmucnt_rows *rows, struct pmucnt_row *row)
{
	const char *const level = pmucnt_level_name(rows->level);

	if (row->id < 0)
		snprintf(row->name, sizeof(row->name), "%s-unknown", level);
	else if (rows->level == PMUCNT_LEVEL_MACHINE)
		snprintf(row->name, sizeof(row->name), "%s", level);
	else if (rows->level == PMUCNT_LEVEL_TYPE)
		snprintf(row->name, sizeof(row->name), "%s",
			 pmucnt_topology_type(rows->topology, row->cpus[0]->cpu));
	else
		snprintf(row->name, sizeof(row->name), "%s%d", level, row->id);
}

/* As an unsigned number, the unknown group sorts last. */
static int by_group(const void *left, const void *right)
{
	const struct cpu_sum *const a = *(struct cpu_sum *const *)left;
	const struct cpu_sum *const b = *(struct cpu_sum *const *)right;

	if (a->group != b->group)
		return (unsigned int)a->group < (unsigned int)b->group ? -1 : 1;
	return a->cpu < b->cpu ? -1 : a->cpu > b->cpu;
}

static void group_by_topology(struct pmucnt_rows *rows, struct cpu_sum **members)
{
	unsigned int count = 0;

	for (unsigned int cpu = 0; cpu < rows->nr_sums; cpu++) {
		struct cpu_sum *const sum = seen(rows, cpu);
		int id;

		if (!sum)
			continue;
		id = pmucnt_topology_id(rows->topology, cpu, rows->level);
		sum->group = id < 0 ? -1 : id;
		members[count++] = sum;
	}
	qsort(members, count, sizeof(struct cpu_sum *), by_group);

	for (unsigned int first = 0, end = 0; first < count; first = end) {
		while (end < count && members[end]->group == members[first]->group)
			end++;
		name_row(rows, add_row(rows, members[first]->group, members + first, end - first));
	}
}

static void make_total(struct pmucnt_rows *rows)
{
	rows->total.cpus = rows->members;
	for (unsigned int cpu = 0; cpu < rows->nr_sums; cpu++) {
		struct cpu_sum *const sum = seen(rows, cpu);

		if (!sum)
			continue;
		sum->grouped = true;
		if (rows->level != PMUCNT_LEVEL_SET || sum->group >= 0)
			rows->members[rows->total.nr_cpus++] = sum;
	}
}

int pmucnt_rows_group(struct pmucnt_rows *rows)
{
	const bool by_set = rows->level == PMUCNT_LEVEL_SET;
	size_t nr_cpus = 0, nr_members = 0, max_rows;

	forget_groups(rows);
	for (unsigned int cpu = 0; cpu < rows->nr_sums; cpu++)
		nr_cpus += !!seen(rows, cpu);
	max_rows = by_set ? pmucnt_sets_count(rows->sets) : nr_cpus;
	if (!nr_cpus || !max_rows)
		return 0;
	for (size_t i = 0; i < max_rows; i++)
		nr_members += by_set ? list_set(rows, i, NULL) : 1;

	rows->members = calloc(nr_cpus + nr_members, sizeof(struct cpu_sum *));
	rows->list = calloc(max_rows, sizeof(*rows->list));
	if (!rows->members || !rows->list)
		return pmucnt_no_memory();

	if (by_set)
		group_by_set(rows, rows->members + nr_cpus);
	else
		group_by_topology(rows, rows->members + nr_cpus);
	make_total(rows);
	return 0;
}
