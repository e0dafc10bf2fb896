// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt doctor: find out why counting does not work, and say what to do about it. */
#include "doctor.h"

/* clang-format off */
static const char help[] =
	"Usage: pmucnt doctor\n"
	"Check that this machine and this user can count, and give a remedy for each\n"
	"problem. Nothing is changed. The exit status is 1 if any check fails.\n"
	"\n"
	"  -h, --help             show this help\n";
/* clang-format on */

int main(int argc, char **argv)
{
	static const struct option longs[] = { { "help", no_argument, NULL, 'h' }, { 0 } };
	struct machine machine = { 0 };

	cli_init("pmucnt doctor");
	if (cli_getopt(argc, argv, "h", longs) == 'h')
		cli_help(help);
	cli_no_arguments(argc, argv);

	check_module(&machine);
	check_signing(&machine);
	check_access(&machine);
	check_hypervisor(&machine);
	check_pmu(&machine);
	check_counters(&machine);
	check_watchdog(&machine);
	check_exposure();
	check_loop(&machine);

	pmucnt_snapshot_free(machine.snapshot);
	pmucnt_source_close(machine.source);
	return conclude();
}
