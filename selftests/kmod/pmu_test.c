// SPDX-License-Identifier: GPL-2.0-only
/*
 * Known rates, two core types, missing events and parameters, on the simulated PMU.
 * guests: x86_64 x86_64@6.12 debug-sim
 */
#include "fixtures.h"

static unsigned int raw_rate_of_two_types(unsigned int cpu)
{
	return (cpu < (test_nr_cpus() + 1) / 2 ? 0x11 : 0x22) * (cpu % 4 + 1);
}

SIMULATED_FIXTURE(pmu);

TEST_F(pmu, known_rates_come_back_through_every_interface)
{
	struct reader reader;

	ASSERT_EQ(0, machine_load_simulated("", ""));
	for (enum via via = VIA_IOCTL; via < NR_VIAS; via++) {
		ASSERT_EQ(0, reader_open(&reader, via, WANT_DEFAULTS));
		EXPECT_TRUE(reader_sees_rate(&reader, CYCLES, test_sim_cycles));
		EXPECT_TRUE(reader_sees_rate(&reader, INSTRUCTIONS, test_sim_instructions));
		reader_close(&reader);
	}
	EXPECT_EQ(2 * self->nr_cpus, test_sim_get("in_use"));
}

TEST_F(pmu, two_core_types_are_counted_and_labelled)
{
	struct pmucnt_ioc_cpu info;
	struct reader reader;

	ASSERT_EQ(0, machine_load_simulated("hybrid=1", ""));
	ASSERT_EQ(0, reader_open(&reader, VIA_IOCTL, WANT_DEFAULTS));
	EXPECT_TRUE(reader_sees_rate(&reader, CYCLES, test_sim_cycles));
	EXPECT_TRUE(reader_sees_rate(&reader, INSTRUCTIONS, test_sim_instructions));
	for (unsigned int cpu = 0; cpu < self->nr_cpus; cpu++) {
		ASSERT_EQ(0, device_cpu(reader.fd, cpu, &info));
		EXPECT_STREQ(cpu < (self->nr_cpus + 1) / 2 ? "cpu_core" : "cpu_atom",
			     info.core_type);
		EXPECT_TRUE(info.flags & PMUCNT_CPUINFO_COUNTED);
	}
}

TEST_F(pmu, each_core_type_gets_its_own_encoding)
{
	struct pmucnt_ev_desc desc = event_desc("mixed", PERF_TYPE_RAW, 0x11);
	struct want want = { .nr_ids = 1 };
	struct sample sample;
	struct reader reader;
	int fd;

	SKIP_UNLESS_CPUS(2);
	ASSERT_EQ(0, machine_load_simulated("hybrid=1", ""));
	fd = device_open();
	desc.encodings[desc.nr_encodings++] = (struct pmucnt_ev_encoding){ "cpu_atom",
									   PERF_TYPE_RAW, 0, 0x22 };
	want.ids[0] = device_lease(fd, &desc, 0);
	ASSERT_EQ(0, reader_open(&reader, VIA_IOCTL, &want));
	EXPECT_TRUE(reader_sees_rate(&reader, 0, raw_rate_of_two_types));

	desc = event_desc("big-only", PERF_TYPE_RAW, 0x33);
	strcpy(desc.encodings[0].core_type, "cpu_core");
	want.ids[0] = device_lease(fd, &desc, 0);
	ASSERT_EQ(0, device_snapshot(fd, &want, &sample));
	EXPECT_EQ(PMUCNT_CTR_STATE_OK, sample.cpus[0].values[0].state);
	EXPECT_EQ(PMUCNT_CTR_STATE_UNSUPPORTED, sample.cpus[self->nr_cpus - 1].values[0].state);
}

/* A wrap that was missed would take away 2^32, which is most of the count. */
TEST_F(pmu, totals_survive_a_wrap_while_nobody_reads)
{
	struct sample before, after;

	ASSERT_EQ(0, machine_load_simulated("width=32 cycles=2000", ""));
	ASSERT_EQ(0, read_once(VIA_IOCTL, WANT_DEFAULTS, &before));
	test_sleep_ns(2500 * TEST_MSEC);
	ASSERT_EQ(0, read_once(VIA_IOCTL, WANT_DEFAULTS, &after));
	ASSERT_TRUE(sample_continues(&before, &after));
	for (unsigned int i = 0; i < self->nr_cpus; i++) {
		EXPECT_LT(1ULL << 32,
			  after.cpus[i].values[CYCLES].count - before.cpus[i].values[CYCLES].count);
		EXPECT_GT(2200, (int)sample_rate(&before.cpus[i], &after.cpus[i], CYCLES));
	}
}

/* The simulated PMU adds 2^40 to a counter that is left enabled. */
TEST_F_TIMEOUT(pmu, load_as_a_suspend_begins_keeps_no_counter_through_it, 120)
{
	pid_t suspender, loader;
	struct sample sample;

	if (access("/sys/power/pm_test", W_OK))
		SKIP(return, "needs CONFIG_PM_DEBUG");
	ASSERT_EQ(0, test_module_load("pmucnt_sim", "hold=2"));
	suspender = machine_fork();
	if (!suspender)
		_exit(!!test_suspend());
	ASSERT_TRUE(WAIT_FOR(test_sim_get("held") == 1));
	loader = machine_fork();
	if (!loader)
		_exit(!!test_module_load("pmucnt", ""));
	ASSERT_TRUE(WAIT_FOR(machine_has_module()));
	test_sleep_ns(500 * TEST_MSEC);
	ASSERT_EQ(0, test_sim_set("hold", 0));
	ASSERT_TRUE(test_child_succeeded(suspender) && test_child_succeeded(loader));

	ASSERT_EQ(0, read_once(VIA_IOCTL, WANT_DEFAULTS, &sample));
	EXPECT_EQ(PMUCNT_CTR_STATE_OK, sample.cpus[0].values[INSTRUCTIONS].state);
	EXPECT_GT(1ULL << 40, sample.cpus[0].values[INSTRUCTIONS].count);
}

TEST_F(pmu, without_one_the_module_loads_and_says_so)
{
	struct pmucnt_ioc_cpu info;
	struct sample sample;

	if (machine_counts(PERF_COUNT_HW_CPU_CYCLES))
		SKIP(return, "this machine has a PMU");
	ASSERT_EQ(0, test_module_load("pmucnt", "events=context-switches"));
	for (enum via via = 0; via < NR_VIAS; via++) {
		ASSERT_EQ(0, read_once(via, WANT_DEFAULTS, &sample));
		EXPECT_TRUE(sample_never_counted(&sample, CYCLES, PMUCNT_CTR_STATE_UNSUPPORTED));
		EXPECT_TRUE(sample_never_counted(&sample, INSTRUCTIONS,
						 PMUCNT_CTR_STATE_UNSUPPORTED));
		EXPECT_LT(0, sample.cpus[0].values[FIRST_EXTRA].running_ns);
	}
	EXPECT_EQ(PMUCNT_CTR_STATE_OK, sample.cpus[0].values[FIRST_EXTRA].state);
	EXPECT_TRUE(device_text_has("\n0 unsupported "));
	EXPECT_TRUE(device_text_has(" - - "));
	ASSERT_EQ(0, device_cpu(device_open(), 0, &info));
	EXPECT_STREQ("", info.core_type);
}

TEST_F(pmu, cycles_alone_are_counted)
{
	struct sample sample;
	struct reader reader;

	ASSERT_EQ(0, machine_load_simulated("cycles_only=1", ""));
	ASSERT_EQ(0, reader_open(&reader, VIA_IOCTL, WANT_DEFAULTS));
	EXPECT_TRUE(reader_sees_rate(&reader, CYCLES, test_sim_cycles));
	for (enum via via = 0; via < NR_VIAS; via++) {
		ASSERT_EQ(0, read_once(via, WANT_DEFAULTS, &sample));
		EXPECT_LT(0, sample.cpus[0].values[CYCLES].count);
		EXPECT_TRUE(sample_never_counted(&sample, INSTRUCTIONS,
						 PMUCNT_CTR_STATE_UNSUPPORTED));
	}
}

TEST_F(pmu, cpus_outside_the_parameter_get_no_counter)
{
	struct pmucnt_ioc_cpu info;
	struct sample sample;

	SKIP_UNLESS_CPUS(2);
	ASSERT_EQ(0, machine_load_simulated("", "cpus=1"));
	EXPECT_EQ(2, test_sim_get("events"));
	ASSERT_EQ(0, read_once(VIA_IOCTL, WANT(.cpus = CPU_BIT(0)), &sample));
	EXPECT_TRUE(sample_never_counted(&sample, CYCLES, PMUCNT_CTR_STATE_EXCLUDED));
	EXPECT_TRUE(device_text_has("\n0 excluded "));
	EXPECT_TRUE(device_text_has("\n1 ok "));
	ASSERT_EQ(0, device_cpu(device_open(), 0, &info));
	EXPECT_FALSE(info.flags & PMUCNT_CPUINFO_COUNTED);
}

TEST_F(pmu, events_named_at_load_are_for_every_reader)
{
	struct reader reader;

	ASSERT_EQ(0,
		  machine_load_simulated("", TEST_GID_PARAM " events=context-switches,branches"));
	ASSERT_EQ(0, act_as_reader());
	EXPECT_TRUE(device_text_has(
		"cpu state time_ns cycles instructions context-switches branches\n"));
	ASSERT_EQ(0, reader_open(&reader, VIA_STREAM, WANT(.nr_ids = 1, .ids = { 4 })));
	EXPECT_TRUE(reader_sees_rate(&reader, 0, test_sim_branches));
}

TEST_F(pmu, bad_parameters_are_refused)
{
	static const char *const bad[] = { "cpus=x",	 "cpus=3-1",	    "events=nonesuch",
					   "gid=staff",	 "events=cycles:x", "gid=-2",
					   "cpus=100000" };
	char many[256] = "events=r1";

	ASSERT_EQ(0, test_module_load("pmucnt_sim", ""));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(-EINVAL, test_module_load("pmucnt", bad[i]))
		TH_LOG("%s", bad[i]);
		EXPECT_EQ(-ENOENT, test_module_unload("pmucnt"));
	}
	for (int code = 2; code <= 31; code++)
		snprintf(many + strlen(many), sizeof(many) - strlen(many), ",r%x", code);
	EXPECT_EQ(-ENOSPC, test_module_load("pmucnt", many));
	EXPECT_EQ(0, test_sim_get("events"));
}

static unsigned int user_miss_rate(unsigned int cpu)
{
	return 15;
}

static unsigned int kernel_cycle_rate(unsigned int cpu)
{
	return test_sim_cycles(cpu) / 4;
}

TEST_F(pmu, events_named_at_load_take_caches_modes_and_any_case)
{
	struct reader reader;

	SKIP_UNLESS_CPUS(4);
	ASSERT_EQ(0, machine_load_simulated("", "events=\"l1-DCACHE-load-misses:U, cycles : k,\""));
	EXPECT_TRUE(device_text_has(" instructions L1-dcache-load-misses:u cycles:k\n"));
	ASSERT_EQ(0, reader_open(&reader, VIA_IOCTL, WANT(.cpus = CPU_BIT(3))));
	EXPECT_TRUE(reader_sees_rate(&reader, FIRST_EXTRA, user_miss_rate));
	EXPECT_TRUE(reader_sees_rate(&reader, FIRST_EXTRA + 1, kernel_cycle_rate));
}

/* As on Apple's PMU, the first attempt is refused. */
TEST_F(pmu, one_that_cannot_count_guests_is_asked_again_without)
{
	struct pmucnt_ioc_cpu info;
	struct reader reader;

	ASSERT_EQ(0, machine_load_simulated("no_guests=1", ""));
	ASSERT_EQ(0, reader_open(&reader, VIA_IOCTL, WANT_DEFAULTS));
	EXPECT_TRUE(reader_sees_rate(&reader, CYCLES, test_sim_cycles));
	ASSERT_EQ(0, device_cpu(reader.fd, 0, &info));
	EXPECT_EQ(PMUCNT_CPUINFO_COUNTED,
		  info.flags & (PMUCNT_CPUINFO_COUNTED | PMUCNT_CPUINFO_GUESTS));
}

TEST_F(pmu, without_gid_no_group_can_read)
{
	struct sample sample;

	ASSERT_EQ(0, test_module_load("pmucnt", ""));
	ASSERT_EQ(0, act_as(TEST_UID, 0));
	EXPECT_EQ(-EACCES, device_open());
	EXPECT_EQ(-EPERM, read_once(VIA_DUMP, WANT_DEFAULTS, &sample));
}

KMOD_TEST_MAIN
