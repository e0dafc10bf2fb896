pmucnt-doctor(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-doctor - find out why counting does not work

# SYNOPSIS

*pmucnt doctor*

# DESCRIPTION

Checks that this machine and this user can count, and follows each warning and failure with a remedy.
It changes nothing. Run it as the user who has the problem.

*module*
	Whether it is loaded, or installed for this kernel.

*signing*
	Whether Secure Boot, lockdown or *module.sig_enforce* would refuse it.

*access*
	Whether this user can read the device and netlink, or without the module use
	*perf_event_open*(2).

*machine*
	Whether this is a virtual machine.

*pmu*
	Whether cycles and instructions are supported.

*counters*
	Which CPUs are starved, excluded or offline, and which processes use perf.

*watchdog*
	Whether the NMI watchdog may hold a counter.

*exposure*
	Whether any user can read the PMU's registers, and with them the module's counts.

*known loop*
	Whether 20 million instructions, run on one CPU of each core type, are counted as such.

# OPTIONS

*-h*, *--help*
	Show a summary.

# ENVIRONMENT

*NO_COLOR*
	If not empty, use no colour on a terminal.

# EXIT STATUS

0 if no check failed, even with warnings; 1 if any did; 2 for wrong usage.

# SEE ALSO

*pmucnt*(1), *pmucnt-list*(1), *mokutil*(1)
