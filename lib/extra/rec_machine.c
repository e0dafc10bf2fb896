// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The machine block is a series of fields, each a type, a length and that many bytes. A reader
 * skips unknown types and whatever follows the part of a field that it knows.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/utsname.h>

#include "rec_machine.h"

#define CPU_ISOLATED 0x1

static void put_field(struct rec_output *out, enum rec_field type, struct rec_output *field)
{
	pmucnt_rec_put_number(out, type);
	pmucnt_rec_put_number(out, field->size);
	pmucnt_rec_put_bytes(out, field->data, field->size);
	out->failed |= field->failed;
	field->size = 0;
}

static void put_strings(struct rec_output *out, struct rec_output *field,
			const struct pmucnt_source *source)
{
	struct utsname names = {};
	const char *const strings[REC_NR_STRINGS] = {
		[REC_FIELD_HOST] = names.nodename,
		[REC_FIELD_KERNEL] = names.release,
		[REC_FIELD_ARCH] = names.machine,
		[REC_FIELD_SOURCE] = pmucnt_source_name(source),
		[REC_FIELD_VERSION] = pmucnt_version(),
	};

	uname(&names);
	for (unsigned int i = 0; i < REC_NR_STRINGS; i++) {
		pmucnt_rec_put_string(field, strings[i]);
		put_field(out, i, field);
	}
}

static void put_cpu(struct rec_output *field, struct pmucnt_topology *topology, unsigned int cpu)
{
	static const enum pmucnt_level levels[] = {
		PMUCNT_LEVEL_CORE,   PMUCNT_LEVEL_LLC,	PMUCNT_LEVEL_DIE,
		PMUCNT_LEVEL_SOCKET, PMUCNT_LEVEL_NODE,
	};
	const char *type = pmucnt_topology_type(topology, cpu);

	pmucnt_rec_put_number(field, cpu);
	for (size_t i = 0; i < sizeof(levels) / sizeof(levels[0]); i++) {
		const int id = pmucnt_topology_id(topology, cpu, levels[i]);

		pmucnt_rec_put_number(field, id < 0 ? 0 : (uint64_t)id + 1);
	}
	pmucnt_rec_put_number(field, pmucnt_topology_isolated(topology, cpu) ? CPU_ISOLATED : 0);
	pmucnt_rec_put_string(field, type ? type : "");
}

void pmucnt_rec_machine_put(struct rec_output *out, struct pmucnt_source *source,
			    const struct pmucnt_sets *sets, const unsigned int *cpus,
			    unsigned int nr_cpus)
{
	struct pmucnt_topology *topology = pmucnt_source_topology(source);
	const struct pmucnt_cpuset *present = pmucnt_topology_cpus(topology);
	struct rec_output field = {};
	int cpu;

	put_strings(out, &field, source);
	pmucnt_cpuset_for_each(cpu, present) {
		put_cpu(&field, topology, cpu);
		put_field(out, REC_FIELD_CPU, &field);
	}
	for (unsigned int i = 0; i < nr_cpus; i++) {
		if (pmucnt_cpuset_has(present, cpus[i]))
			continue;
		put_cpu(&field, topology, cpus[i]);
		put_field(out, REC_FIELD_CPU, &field);
	}
	for (unsigned int i = 0; i < pmucnt_sets_count(sets); i++) {
		pmucnt_rec_put_string(&field, pmucnt_sets_name(sets, i));
		pmucnt_rec_put_cpus(&field, pmucnt_sets_cpus(sets, i));
		put_field(out, REC_FIELD_SET, &field);
	}
	free(field.data);
}

static int get_id(struct rec_input *field)
{
	return (int)((int64_t)pmucnt_rec_get_number(field, (uint64_t)INT_MAX + 1) - 1);
}

static int get_cpu(struct rec_input *field, struct pmucnt_topology *topology)
{
	struct pmucnt_cpu_place place = { .size = sizeof(place) };
	char type[REC_STRING_SIZE];

	place.cpu = pmucnt_rec_get_number(field, PMUCNT_MAX_CPUS - 1);
	place.core = get_id(field);
	place.llc = get_id(field);
	place.die = get_id(field);
	place.socket = get_id(field);
	place.node = get_id(field);
	place.isolated = pmucnt_rec_get_number(field, UINT64_MAX) & CPU_ISOLATED;
	pmucnt_rec_get_string(field, type);
	place.type = type[0] ? type : NULL;
	return field->failed ? -EBADMSG : pmucnt_topology_add(topology, &place);
}

static int get_set(struct rec_input *field, struct pmucnt_sets *sets)
{
	struct pmucnt_cpuset *cpus;
	char name[REC_STRING_SIZE];
	int err;

	pmucnt_rec_get_string(field, name);
	err = pmucnt_rec_get_cpus(field, &cpus);
	if (err)
		return err;
	err = pmucnt_sets_define(sets, name, cpus);
	pmucnt_cpuset_free(cpus);
	return err;
}

static int get_field(struct rec_input *field, uint64_t type, const struct rec_machine *machine)
{
	if (type == REC_FIELD_CPU && machine->topology)
		return get_cpu(field, machine->topology);
	if (type == REC_FIELD_SET && machine->sets)
		return get_set(field, machine->sets);
	if (type < REC_NR_STRINGS && machine->strings)
		pmucnt_rec_get_string(field, machine->strings[type]);
	return field->failed ? -EBADMSG : 0;
}

int pmucnt_rec_machine_get(const struct pmucnt_block *block, const struct rec_machine *machine)
{
	struct rec_input in = { .data = block->data, .size = block->size };

	while (in.size) {
		const uint64_t type = pmucnt_rec_get_number(&in, UINT64_MAX);
		const size_t size = pmucnt_rec_get_number(&in, PMUCNT_BLOCK_MAX);
		struct rec_input field = pmucnt_rec_get_bytes(&in, size);
		const int err = get_field(&field, type, machine);

		if (err)
			return err == -ENOMEM ? err : -EBADMSG;
	}
	return 0;
}
