// SPDX-License-Identifier: GPL-2.0-only
/* Loading modules with the kernel's exact errno, and driving the simulated PMU. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "helpers.h"

#define SIM_PARAMS "/sys/module/pmucnt_sim/parameters/"

static int open_in(const char *dir, const char *file)
{
	char path[2 * PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/%s", file[0] == '/' ? "" : dir, file);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

static int open_installed(const char *file)
{
	char dir[128], line[PATH_MAX];
	struct utsname host;
	int fd = -ENOENT;
	FILE *deps;

	uname(&host);
	snprintf(dir, sizeof(dir), "/lib/modules/%s", host.release);
	snprintf(line, sizeof(line), "%s/modules.dep", dir);
	deps = fopen(line, "re");
	if (!deps)
		return -errno;
	while (fd < 0 && fgets(line, sizeof(line), deps)) {
		line[strcspn(line, ":")] = '\0';
		if (!strcmp(basename(line), file))
			fd = open_in(dir, line);
	}
	fclose(deps);
	return fd;
}

int test_module_open(const char *name)
{
	const char *dir = getenv("PMUCNT_TEST_MODULES");
	char file[NAME_MAX];

	snprintf(file, sizeof(file), "%s.ko", name);
	return dir ? open_in(dir, file) : open_installed(file);
}

int test_module_load(const char *name, const char *params)
{
	const int fd = test_module_open(name);
	int err;

	if (fd < 0)
		return fd;
	err = syscall(SYS_finit_module, fd, params ? params : "", 0) ? -errno : 0;
	close(fd);
	if (!err && !strcmp(name, "pmucnt") && !WAIT_FOR(!access("/dev/pmucnt", F_OK)))
		return -ENODEV;
	return err;
}

int test_module_unload(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? -errno : 0;
}

static int unload_when_unused(const char *name)
{
	int err;

	WAIT_FOR((err = test_module_unload(name)) != -EAGAIN);
	return err == -ENOENT ? 0 : err;
}

int test_modules_unload(void)
{
	const int err = unload_when_unused("pmucnt");

	return err ? err : unload_when_unused("pmucnt_sim");
}

bool test_has_pmu(void)
{
	glob_t found;

	if (!access(SIM_PARAMS, F_OK) ||
	    glob("/sys/bus/event_source/devices/{cpu,*/cpus}", GLOB_BRACE, NULL, &found))
		return false;
	globfree(&found);
	return true;
}

long test_sim_get(const char *param)
{
	char path[128];

	snprintf(path, sizeof(path), SIM_PARAMS "%s", param);
	return test_read_number(path);
}

int test_sim_set(const char *param, long value)
{
	char path[128], text[32];

	snprintf(path, sizeof(path), SIM_PARAMS "%s", param);
	snprintf(text, sizeof(text), "%ld", value);
	return test_write_file(path, text);
}

unsigned int test_sim_cycles(unsigned int cpu)
{
	return 1000 * (cpu % 4 + 1);
}

unsigned int test_sim_instructions(unsigned int cpu)
{
	return 500 * (cpu % 4 + 1) * (cpu % 4 + 1);
}

unsigned int test_sim_branches(unsigned int cpu)
{
	return 100 * (cpu % 4 + 1);
}
