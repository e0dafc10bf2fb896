// SPDX-License-Identifier: GPL-2.0-only
/*
 * Topologies, from made-up copies of sysfs.
 *
 * guests: any
 */
#include <errno.h>
#include <ftw.h>
#include <stdarg.h>
#include <sys/stat.h>

#include <kselftest_harness.h>
#include <pmucnt.h>

#define CPUS "devices/system/cpu/"

static char root[64];

static void __attribute__((format(printf, 2, 3))) put(const char *text, const char *format, ...)
{
	char path[256];
	const int length = snprintf(path, sizeof(path), "%s/", root);
	va_list args;
	FILE *file;

	va_start(args, format);
	vsnprintf(path + length, sizeof(path) - length, format, args);
	va_end(args);
	for (char *slash = path + length; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	file = fopen(path, "w");
	if (!file)
		abort();
	fprintf(file, "%s\n", text);
	fclose(file);
}

static void put_cpu(int cpu, const char *core, const char *package, const char *package_id)
{
	put("1", CPUS "cpu%d/online", cpu);
	put("0", CPUS "cpu%d/topology/core_id", cpu);
	put(core, CPUS "cpu%d/topology/thread_siblings_list", cpu);
	put(package, CPUS "cpu%d/topology/core_siblings_list", cpu);
	put(package_id, CPUS "cpu%d/topology/physical_package_id", cpu);
}

static void put_cache(int cpu, int index, const char *level, const char *cpus)
{
	put(level, CPUS "cpu%d/cache/index%d/level", cpu, index);
	put(cpus, CPUS "cpu%d/cache/index%d/shared_cpu_list", cpu, index);
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *status,
			__attribute__((unused)) int type, __attribute__((unused)) struct FTW *walk)
{
	return remove(path);
}

static void remove_tree(const char *name)
{
	char path[256];

	snprintf(path, sizeof(path), "%s/%s", root, name);
	nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* The ids of all present CPUs, with '?' for an unknown one. */
static const char *ids(struct pmucnt_topology *topology, enum pmucnt_level level)
{
	const struct pmucnt_cpuset *const cpus = pmucnt_topology_cpus(topology);
	static char text[32];
	int cpu, length = 0;

	pmucnt_cpuset_for_each(cpu, cpus) {
		const int id = pmucnt_topology_id(topology, cpu, level);

		text[length++] = (char)(id < 0 ? '?' : '0' + id);
	}
	text[length] = '\0';
	return text;
}

FIXTURE(sysfs)
{
	struct pmucnt_topology *topology;
};

FIXTURE_SETUP(sysfs)
{
	snprintf(root, sizeof(root), "/tmp/pmucnt-sysfs-XXXXXX");
	ASSERT_NE(NULL, mkdtemp(root));
	ASSERT_EQ(0, pmucnt_topology_open(root, &self->topology));
}

FIXTURE_TEARDOWN(sysfs)
{
	pmucnt_topology_free(self->topology);
	remove_tree("");
}

TEST_F(sysfs, sparse_numbers_and_recurring_core_ids)
{
	static const struct {
		int cpu;
		const char *core, *package, *id;
	} cpus[] = {
		{ 0, "0,64", "0-1,64", "0" },	   { 1, "1", "0-1,64", "0" },
		{ 8, "8,9000", "8,9000", "3" },	   { 64, "0,64", "0-1,64", "0" },
		{ 9000, "8,9000", "8,9000", "3" },
	};
	int id;

	put("0-1,8,64,9000", CPUS "present");
	for (int i = 0; i < 5; i++) {
		put_cpu(cpus[i].cpu, cpus[i].core, cpus[i].package, cpus[i].id);
		put_cache(cpus[i].cpu, 0, "1", cpus[i].core);
		put_cache(cpus[i].cpu, 1, "3", cpus[i].package);
		put("", CPUS "cpu%d/node%d/x", cpus[i].cpu, i == 1 ? 2 : 5);
	}

	/* Numbers do not depend on which CPU is asked for first. */
	EXPECT_EQ(2, pmucnt_topology_id(self->topology, 9000, PMUCNT_LEVEL_CORE));
	EXPECT_STREQ("01202", ids(self->topology, PMUCNT_LEVEL_CORE));
	EXPECT_STREQ("00101", ids(self->topology, PMUCNT_LEVEL_LLC));
	EXPECT_STREQ("00101", ids(self->topology, PMUCNT_LEVEL_DIE));
	EXPECT_STREQ("00303", ids(self->topology, PMUCNT_LEVEL_SOCKET));
	EXPECT_STREQ("52555", ids(self->topology, PMUCNT_LEVEL_NODE));
	EXPECT_STREQ("?????", ids(self->topology, PMUCNT_LEVEL_TYPE));
	EXPECT_EQ(-ENOENT, pmucnt_topology_id(self->topology, 2, PMUCNT_LEVEL_CORE));
	EXPECT_EQ(0, pmucnt_topology_kernel_id(self->topology, 8, PMUCNT_LEVEL_CORE, &id));
	EXPECT_EQ(0, id);
	EXPECT_EQ(-ENOENT, pmucnt_topology_kernel_id(self->topology, 8, PMUCNT_LEVEL_DIE, &id));
}

TEST_F(sysfs, sockets_without_numbers_and_no_caches_or_numa)
{
	put("0-1", CPUS "present");
	put_cpu(0, "0", "0", "-1");
	put_cpu(1, "1", "1", "-1");
	EXPECT_STREQ("01", ids(self->topology, PMUCNT_LEVEL_SOCKET));
	EXPECT_STREQ("??", ids(self->topology, PMUCNT_LEVEL_LLC));
	EXPECT_STREQ("00", ids(self->topology, PMUCNT_LEVEL_NODE));
}

TEST_F(sysfs, dies)
{
	put("0-1", CPUS "present");
	for (int cpu = 0; cpu < 2; cpu++) {
		put_cpu(cpu, cpu ? "1" : "0", "0-1", "0");
		put(cpu ? "1" : "0", CPUS "cpu%d/topology/die_id", cpu);
		put(cpu ? "1" : "0", CPUS "cpu%d/topology/die_cpus_list", cpu);
	}
	EXPECT_STREQ("01", ids(self->topology, PMUCNT_LEVEL_DIE));
}

TEST_F(sysfs, offline_cpus_are_remembered_and_learnt)
{
	put("0-2", CPUS "present");
	put_cpu(0, "0", "0,2", "0");
	put("0", CPUS "cpu1/online");
	put_cpu(2, "2", "0,2", "0");
	EXPECT_STREQ("0?1", ids(self->topology, PMUCNT_LEVEL_CORE));

	remove_tree(CPUS "cpu2/topology");
	put("0", CPUS "cpu2/online");
	put_cpu(1, "0-1", "0-1", "0");
	EXPECT_STREQ("001", ids(self->topology, PMUCNT_LEVEL_CORE));
}

TEST_F(sysfs, core_types_and_isolation)
{
	put("0-3", CPUS "present");
	put("3", CPUS "isolated");
	put("   (null)", CPUS "nohz_full");
	put("2-3", "bus/event_source/devices/cpu_atom/cpus");
	put("0-1", "bus/event_source/devices/cpu_core/cpus");
	put("0", "bus/event_source/devices/uncore/cpumask");
	EXPECT_STREQ("0011", ids(self->topology, PMUCNT_LEVEL_TYPE));
	EXPECT_STREQ("cpu_core", pmucnt_topology_type(self->topology, 1));
	EXPECT_STREQ("cpu_atom", pmucnt_topology_type(self->topology, 2));
	EXPECT_FALSE(pmucnt_topology_isolated(self->topology, 2));
	EXPECT_TRUE(pmucnt_topology_isolated(self->topology, 3));
}

TEST(by_hand)
{
	struct pmucnt_cpu_place place = {
		.size = sizeof(place),
		.cpu = 5,
		.core = 2,
		.llc = -1,
		.type = "big",
		.isolated = true,
	};
	struct pmucnt_topology *topology;

	ASSERT_EQ(0, pmucnt_topology_new(&topology));
	EXPECT_EQ(0, pmucnt_topology_add(topology, &place));
	EXPECT_STREQ("2", ids(topology, PMUCNT_LEVEL_CORE));
	EXPECT_STREQ("?", ids(topology, PMUCNT_LEVEL_LLC));
	EXPECT_STREQ("big", pmucnt_topology_type(topology, 5));
	EXPECT_TRUE(pmucnt_topology_isolated(topology, 5));

	place.isolated = false;
	EXPECT_EQ(0, pmucnt_topology_add(topology, &place));
	EXPECT_FALSE(pmucnt_topology_isolated(topology, 5));
	place.cpu = PMUCNT_MAX_CPUS;
	EXPECT_EQ(-ERANGE, pmucnt_topology_add(topology, &place));
	pmucnt_topology_free(topology);
}

TEST_HARNESS_MAIN
