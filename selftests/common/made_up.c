// SPDX-License-Identifier: GPL-2.0-only
/* A made-up machine for tests of recordings. */
#include <stdio.h>
#include <stdlib.h>

#include "helpers.h"
#include "made_up.h"

/* The machine has been up for a month, so that its totals are as long as real ones. */
#define UPTIME_NS (30ULL * 86400 * TEST_SEC)

int made_up_check(int result)
{
	if (result < 0) {
		fprintf(stderr, "# made-up machine: %s\n", pmucnt_last_error());
		abort();
	}
	return result;
}

static int socket_of(const struct made_up *machine, unsigned int cpu)
{
	return 2 * cpu >= machine->nr_cpus;
}

void made_up_open(struct made_up *machine)
{
	static const char *const names[] = { "cycles", "instructions" };
	struct pmucnt_source_desc desc = {
		.size = sizeof(desc),
		.name = "made-up",
		.event_names = names,
		.nr_events = 2,
	};

	made_up_check(pmucnt_topology_new(&desc.topology));
	for (unsigned int cpu = 0; cpu < machine->nr_cpus; cpu++) {
		const int socket = socket_of(machine, cpu);
		const struct pmucnt_cpu_place place = {
			sizeof(place), cpu,    (int)cpu / 2, socket, socket,
			socket,	       socket, "cpu",	     false,
		};

		made_up_check(pmucnt_topology_add(desc.topology, &place));
		machine->cpus[cpu].time_ns = 10 * TEST_SEC;
	}
	made_up_check(pmucnt_source_new(&desc, &machine->source));
	made_up_check(pmucnt_snapshot_new(&machine->snapshot));
	machine->instance = 0x1122334455667788;
	machine->tick = UPTIME_NS / machine->interval_ns - 1;
	machine->realtime_offset_ns = MADE_UP_START_NS - (int64_t)UPTIME_NS;
}

static uint64_t jitter(struct made_up *machine, uint64_t range)
{
	return machine->seed && range ? test_random(&machine->seed) % range : 0;
}

/* Jitter is up to 5 us in the time, 1% in the cycles and a further 10% in the instructions. */
static void next_cpu(struct made_up *machine, unsigned int number, uint64_t now_ns)
{
	struct made_up_cpu *cpu = &machine->cpus[number];
	const uint64_t time_ns = now_ns + jitter(machine, 5 * TEST_USEC);
	const uint64_t step_ns = cpu->offline ? 0 : time_ns - cpu->time_ns;
	uint64_t cycles = step_ns * (number % 4 + 1), instructions;

	cycles -= jitter(machine, cycles / 100);
	instructions = socket_of(machine, number) ? cycles / 2 : cycles * 2;
	instructions -= jitter(machine, instructions / 10);

	cpu->time_ns = time_ns;
	cpu->running_ns += step_ns;
	cpu->counts[0] += cycles;
	cpu->counts[1] += instructions;
	made_up_check(pmucnt_snapshot_add_cpu(machine->snapshot, number, time_ns, 0));
	for (unsigned int event = 0; event < 2; event++)
		pmucnt_snapshot_set_value(machine->snapshot, number, event,
					  cpu->offline ? PMUCNT_STATE_OFFLINE : PMUCNT_STATE_OK,
					  cpu->counts[event], cpu->running_ns);
}

const struct pmucnt_snapshot *made_up_next(struct made_up *machine)
{
	const uint64_t tick = ++machine->tick;
	const uint64_t now_ns = tick * machine->interval_ns + jitter(machine, 50 * TEST_USEC);
	const struct pmucnt_snapshot_desc desc = {
		.size = sizeof(desc),
		.nr_events = 2,
		.instance = machine->instance,
		.tick = tick,
		.lost = machine->lost,
		.time_ns = now_ns,
		.monotonic_ns = now_ns,
		.realtime_ns = (int64_t)now_ns + machine->realtime_offset_ns,
	};

	made_up_check(pmucnt_snapshot_begin(machine->snapshot, &desc));
	for (unsigned int cpu = 0; cpu < machine->nr_cpus; cpu++)
		next_cpu(machine, cpu, now_ns);
	return machine->snapshot;
}

void made_up_record(struct made_up *machine, int fd, unsigned int count, unsigned int per_block)
{
	const struct pmucnt_recorder_options options = {
		.size = sizeof(options),
		.interval_ns = machine->interval_ns,
	};
	struct pmucnt_recorder *recorder;

	made_up_check(pmucnt_recorder_open(fd, machine->source, &options, &recorder));
	for (unsigned int i = 1; i <= count; i++) {
		made_up_check(pmucnt_recorder_add(recorder, made_up_next(machine)));
		if (i % per_block == 0)
			made_up_check(pmucnt_recorder_flush(recorder));
	}
	made_up_check(pmucnt_recorder_close(recorder));
}

void made_up_close(struct made_up *machine)
{
	pmucnt_snapshot_free(machine->snapshot);
	pmucnt_source_close(machine->source);
}
