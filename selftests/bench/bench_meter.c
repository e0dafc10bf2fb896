// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints the instructions that the whole machine executes while a command runs, and so includes
 * interrupts, timers and workers. With BENCH_ICOUNT=1 it reads one CPU, which there counts for all.
 */
#include <inttypes.h>
#include <spawn.h>
#include <sys/wait.h>

#include "bench.h"

#define SETTLE_NS (200 * TEST_MSEC)

static uint64_t read_all(const int *fds, unsigned int nr)
{
	uint64_t sum = 0, count;

	for (unsigned int i = 0; i < nr; i++) {
		if (read(fds[i], &count, sizeof(count)) != sizeof(count))
			errx(1, "no counter is free");
		sum += count;
	}
	return sum;
}

static void run_quietly(char **argv)
{
	posix_spawn_file_actions_t actions;
	int status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	if (posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ) ||
	    waitpid(pid, &status, 0) != pid || status)
		errx(1, "%s failed", argv[0]);
	posix_spawn_file_actions_destroy(&actions);
}

int main(int argc, char **argv)
{
	const unsigned int nr = getenv("BENCH_ICOUNT") ? 1 : test_nr_cpus();
	/* A 64-bit counter on ARM64; x86 would take the bit for part of another event. */
#ifdef __aarch64__
	const struct perf_event_attr attr = { .pinned = 1, .config1 = 1 };
#else
	const struct perf_event_attr attr = { .pinned = 1 };
#endif
	int fds[nr];
	uint64_t start;

	if (argc < 2)
		errx(2, "usage: bench_meter COMMAND...");

	for (unsigned int cpu = 0; cpu < nr; cpu++)
		fds[cpu] = open_hardware(attr, PERF_COUNT_HW_INSTRUCTIONS, -1, cpu, -1);

	/* What the last command has left for RCU and workers to free is not this one's. */
	test_sleep_ns(SETTLE_NS);
	start = read_all(fds, nr);
	bench_mark();
	run_quietly(argv + 1);
	bench_mark();
	printf("%" PRIu64 "\n", read_all(fds, nr) - start);
	return 0;
}
