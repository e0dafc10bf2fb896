pmucnt-events(7)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-events - the names of events

# DESCRIPTION

Commas separate events. Letter case and white space do not matter. *:u* after a
name counts user mode only, and *:k* kernel mode only.

Hardware
	cycles, instructions, branches, branch-misses, cache-references,
	cache-misses, ref-cycles, bus-cycles, stalled-cycles-frontend,
	stalled-cycles-backend.

Software
	cpu-clock, task-clock, context-switches (cs), cpu-migrations, page-faults,
	minor-faults, major-faults, alignment-faults, emulation-faults,
	cgroup-switches.

Cache
	L1-dcache, L1-icache, LLC, dTLB, iTLB, branch or node, then a hyphen and loads,
	stores, prefetches, load-misses, store-misses or prefetch-misses.

Raw
	*r* and a hexadecimal code, such as r1a8.

Class
	loads, stores, calls, returns and floating-point (fp). Each is the nearest
	event that the CPU has, or unsupported. *pmucnt list class* names them.

PMU
	_pmu_/_term_=_value_,.../ or _pmu_/_alias_/, as described in
	/sys/bus/event_source/devices. Every PMU also takes config=, config1=,
	config2= and name=. The PMU *cpu* means every core type.

Vendor
	libpfm4's names, such as MEM_INST_RETIRED:ALL_LOADS, if libpmucnt-extra is
	installed. A dot may stand for the colon.

An event that a CPU lacks is shown as unsupported there, and is no error. Groups,
other modifiers and tracepoints are refused.

Readers of the module who ask for the same event share one counter. Events of
other PMUs than a core's, and those that need config1 or config2, are counted
without the module.

# SEE ALSO

*pmucnt-list*(1), *pmucnt-stat*(1), *pmucnt_event*(3), and events.md in the manual.
