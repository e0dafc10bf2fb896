// SPDX-License-Identifier: GPL-2.0-only
/*
 * Write a recording of the made-up machine to standard output:
 *
 *	make-recording CPUS INTERVAL_MS [jitter] STEP...
 *
 * A step is a number of samples, or one of: lose (five samples), reload, offline (the last CPU),
 * online, back (the clock, by an hour).
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "helpers.h"
#include "made_up.h"

static struct made_up machine;

static void add_samples(struct pmucnt_recorder *recorder, unsigned long count)
{
	while (count--) {
		made_up_check(pmucnt_recorder_add(recorder, made_up_next(&machine)));
		if (machine.tick * machine.interval_ns % TEST_SEC == 0)
			made_up_check(pmucnt_recorder_flush(recorder));
	}
}

static void take_step(struct pmucnt_recorder *recorder, const char *step)
{
	if (!strcmp(step, "jitter")) {
		machine.seed = 1;
	} else if (!strcmp(step, "lose")) {
		machine.tick += 5;
		machine.lost += 5;
	} else if (!strcmp(step, "reload")) {
		machine.instance++;
	} else if (!strcmp(step, "offline") || !strcmp(step, "online")) {
		machine.cpus[machine.nr_cpus - 1].offline = !strcmp(step, "offline");
	} else if (!strcmp(step, "back")) {
		machine.realtime_offset_ns -= 3600 * (int64_t)TEST_SEC;
	} else {
		add_samples(recorder, strtoul(step, NULL, 10));
	}
}

int main(int argc, char **argv)
{
	struct pmucnt_recorder_options options = { .size = sizeof(options) };
	struct pmucnt_recorder *recorder;

	if (argc > 3) {
		machine.nr_cpus = strtoul(argv[1], NULL, 10);
		machine.interval_ns = strtoul(argv[2], NULL, 10) * TEST_MSEC;
	}
	if (!machine.nr_cpus || machine.nr_cpus > MADE_UP_MAX_CPUS || !machine.interval_ns) {
		fprintf(stderr, "usage: make-recording CPUS INTERVAL_MS STEP...\n");
		return 2;
	}
	made_up_open(&machine);
	options.interval_ns = machine.interval_ns;
	made_up_check(pmucnt_recorder_open(STDOUT_FILENO, machine.source, &options, &recorder));
	for (int i = 3; i < argc; i++)
		take_step(recorder, argv[i]);
	made_up_check(pmucnt_recorder_close(recorder));
	made_up_close(&machine);
	return 0;
}
