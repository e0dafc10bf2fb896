// SPDX-License-Identifier: GPL-2.0-only
/* Linked with the exporter's own code, this gives it a made-up machine in place of the module. */
#include <stdio.h>
#include <stdlib.h>

#include <pmucnt.h>

#include "made_up.h"
#include "util/clock.h"

#define MACHINE_CPUS 256
#define NR_PODS 1000
#define ROOT_ID 1
#define PODS_ID 2

static char paths[NR_PODS][64], names[NR_PODS][32];

static void add_owner(struct pmucnt_snapshot *snapshot, struct pmucnt_owner owner, uint64_t tick,
		      uint64_t time_ns)
{
	const uint64_t counts[] = { 3 * time_ns, 4 * time_ns }, times[] = { time_ns, time_ns };

	owner.size = sizeof(owner);
	owner.generation = tick;
	owner.time_ns = time_ns;
	must(pmucnt_snapshot_add_owner(snapshot, &owner, counts, times));
}

/* Every pod runs in every interval, and together they leave the machine half idle. */
static void add_owners(struct pmucnt_snapshot *snapshot, uint64_t tick, uint64_t time_ns)
{
	const struct pmucnt_owners head = { .size = sizeof(head), .epoch = 1, .generation = tick };
	const struct pmucnt_owner idle = { .kind = PMUCNT_OWNER_IDLE, .name = "[idle]" };
	struct pmucnt_owner owner = { .kind = PMUCNT_OWNER_CGROUP, .id = ROOT_ID, .name = "/" };
	const uint64_t each_ns = time_ns * MACHINE_CPUS / 2 / NR_PODS;

	must(pmucnt_snapshot_begin_owners(snapshot, &head));
	add_owner(snapshot, owner, tick, each_ns * NR_PODS);
	owner.id = PODS_ID;
	owner.parent = ROOT_ID;
	owner.name = "/kubepods";
	add_owner(snapshot, owner, tick, each_ns * NR_PODS);
	owner.parent = PODS_ID;
	owner.pod_namespace = "production";
	for (int i = 0; i < NR_PODS; i++) {
		owner.id++;
		owner.name = paths[i];
		owner.pod = names[i];
		add_owner(snapshot, owner, tick, each_ns);
	}
	add_owner(snapshot, idle, tick, time_ns * MACHINE_CPUS - each_ns * NR_PODS);
}

static int read_machine(void *unused, struct pmucnt_snapshot *snapshot)
{
	static uint64_t tick = 1000000;
	const uint64_t time_ns = ++tick * NS_PER_S;
	const struct pmucnt_busy busy = { time_ns, time_ns / 2, time_ns / 2, time_ns };
	const struct pmucnt_snapshot_desc desc = { .size = sizeof(desc),
						   .nr_events = NR_EVENTS,
						   .instance = 1,
						   .time_ns = time_ns,
						   .flags = PMUCNT_SOURCE_BUSY };

	must(pmucnt_snapshot_begin(snapshot, &desc));
	for (int cpu = 0; cpu < MACHINE_CPUS; cpu++) {
		must(pmucnt_snapshot_add_cpu(snapshot, cpu, time_ns, 0));
		for (int event = 0; event < NR_EVENTS; event++)
			must(pmucnt_snapshot_set_value(snapshot, cpu, event, PMUCNT_STATE_OK,
						       (3 + event) * time_ns, time_ns));
		must(pmucnt_snapshot_set_busy(snapshot, cpu, PMUCNT_BUSY_APERF, &busy));
	}
	add_owners(snapshot, tick, time_ns);
	return 0;
}

int open_machine(const struct pmucnt_source_options *options,
		 struct pmucnt_source **source) __asm__("__wrap_pmucnt_source_open");

int open_machine(const struct pmucnt_source_options *options, struct pmucnt_source **source)
{
	static const struct pmucnt_source_ops ops = { .size = sizeof(ops), .read = read_machine };
	static const char *const events[] = { "cycles", "instructions" };
	struct pmucnt_source_desc desc = { .size = sizeof(desc),
					   .name = "made-up",
					   .ops = &ops,
					   .event_names = events,
					   .nr_events = NR_EVENTS,
					   .owners = PMUCNT_SOURCE_CGROUPS,
					   .has_busy = 1 };

	for (int i = 0; i < NR_PODS; i++) {
		snprintf(paths[i], sizeof(paths[i]),
			 "/kubepods/pod%08x-2222-3333-4444-555555555555", i);
		snprintf(names[i], sizeof(names[i]), "checkout-7d9f8b6c5d-%05d", i);
	}
	must(pmucnt_topology_new(&desc.topology));
	for (int cpu = 0; cpu < MACHINE_CPUS; cpu++) {
		const struct pmucnt_cpu_place place = { .size = sizeof(place),
							.cpu = cpu,
							.core = cpu / 2,
							.llc = cpu / 16,
							.die = cpu / 128,
							.socket = cpu / 128,
							.node = cpu / 128 };

		must(pmucnt_topology_add(desc.topology, &place));
	}
	return pmucnt_source_new(&desc, source);
}
