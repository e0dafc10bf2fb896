// SPDX-License-Identifier: GPL-2.0-only
/*
 * Isolated CPUs are left alone. The guests boot with nohz_full=2 isolcpus=3.
 * guests: isolated ppc64le-isolated arm64-isolated
 */
#include "fixtures.h"

#define FIRST_ISOLATED 2
#define GUEST_CPUS 4
#define NR_READS 20
#define QUIET_TRIES 10
#define COUNT_ALL TEST_GID_PARAM " cpus=0-3"
#define WANT_NAMED WANT(.cpus = CPU_BIT(2) | CPU_BIT(3))

/* The interrupts that other CPUs have sent to the isolated ones. */
static long cross_calls(void)
{
	char text[16384], *rest = text;
	long total = 0, two, three;

	test_read_file("/proc/interrupts", text, sizeof(text));
	for (char *line; (line = strsep(&rest, "\n"));) {
		if ((strstr(line, "Function call") || strstr(line, "IPI") ||
		     strstr(line, "Doorbell")) &&
		    sscanf(line, "%*s %*d %*d %ld %ld", &two, &three) == 2)
			total += two + three;
	}
	return total;
}

static int64_t isolated_samples(int fd)
{
	return device_nr_samples(fd, 2) + device_nr_samples(fd, 3);
}

static int read_often(enum via via, const struct want *want, struct sample *sample)
{
	struct reader reader;
	int err = reader_open(&reader, via, want);

	for (int i = 0; !err && i < NR_READS; i++)
		err = reader_next(&reader, sample);
	reader_close(&reader);
	return err;
}

FIXTURE(isolated)
{
	char cmdline[4096];
};

FIXTURE_SETUP(isolated)
{
	SKIP_UNLESS_DISRUPTIVE();
	test_read_file("/proc/cmdline", self->cmdline, sizeof(self->cmdline));
	if (test_nr_cpus() != GUEST_CPUS || !strstr(self->cmdline, "nohz_full=2 isolcpus=3"))
		SKIP(return, "needs four CPUs and nohz_full=2 isolcpus=3");
	/* nohz_full= alone lets this process run there, and be woken there. */
	ASSERT_EQ(0, test_pin(0));
}

FIXTURE_TEARDOWN_PARENT(isolated)
{
	EXPECT_EQ(0, machine_reset());
}

TEST_F(isolated, get_no_counter_by_default)
{
	const struct pmucnt_ev_desc desc = event_desc("faults", PERF_TYPE_SOFTWARE,
						      PERF_COUNT_SW_PAGE_FAULTS);
	struct want want = { .nr_ids = 2, .ids = { PMUCNT_EV_ID_CYCLES } };
	struct pmucnt_ioc_cpu info;
	struct sample sample;
	int fd;

	ASSERT_EQ(0, machine_load(""));
	fd = device_open();
	want.ids[1] = device_lease(fd, &desc, 0);
	ASSERT_EQ(0, device_snapshot(fd, &want, &sample));
	for (int cpu = 0; cpu < GUEST_CPUS; cpu++) {
		const bool isolated = cpu >= FIRST_ISOLATED;

		ASSERT_EQ(0, device_cpu(fd, cpu, &info));
		EXPECT_EQ(isolated ? PMUCNT_CPUINFO_ISOLATED : PMUCNT_CPUINFO_COUNTED,
			  info.flags & (PMUCNT_CPUINFO_ISOLATED | PMUCNT_CPUINFO_COUNTED));
		for (int event = 0; event < 2; event++)
			EXPECT_EQ(isolated ? PMUCNT_CTR_STATE_EXCLUDED : PMUCNT_CTR_STATE_OK,
				  sample.cpus[cpu].values[event].state);
	}
	if (machine_is_simulated())
		EXPECT_EQ(2 * FIRST_ISOLATED, test_sim_get("events"));
}

TEST_F(isolated, are_not_interrupted_for_all_cpus)
{
	struct sample sample;
	int64_t samples;
	int fd;

	ASSERT_EQ(0, machine_load(COUNT_ALL));
	fd = device_open();
	samples = isolated_samples(fd);
	for (enum via via = 0; via < NR_VIAS; via++) {
		long calls = 1;

		/* The rest of the kernel sends its own now and then; the module would each time. */
		for (int try = 0; calls && try < QUIET_TRIES; try++) {
			calls = cross_calls();
			ASSERT_EQ(0, read_often(via, WANT_DEFAULTS, &sample));
			calls = cross_calls() - calls;
			if (calls)
				TH_LOG("interface %d: %ld cross-calls", via, calls);
		}
		EXPECT_EQ(0, calls);
		for (int cpu = FIRST_ISOLATED; via != VIA_TEXT && cpu < GUEST_CPUS; cpu++) {
			EXPECT_EQ(PMUCNT_REC_CPU_ISOLATED, sample.cpus[cpu].flags);
			EXPECT_GT(sample.head.time_ns, sample.cpus[cpu].time_ns);
		}
	}
	EXPECT_EQ(samples, isolated_samples(fd));
}

TEST_F(isolated, are_read_when_root_names_them)
{
	struct sample sample;

	ASSERT_EQ(0, machine_load(COUNT_ALL));
	ASSERT_LT(0, machine_start_busy(3));
	for (enum via via = VIA_IOCTL; via < NR_VIAS; via++) {
		const long calls = cross_calls();

		ASSERT_EQ(0, read_often(via, WANT_NAMED, &sample));
		for (int i = 0; i < 2; i++) {
			EXPECT_EQ(0, sample.cpus[i].flags);
			EXPECT_LE(sample.head.time_ns, sample.cpus[i].time_ns);
			EXPECT_EQ(PMUCNT_CTR_STATE_OK, sample.cpus[i].values[CYCLES].state);
		}
		/* This shows that the other tests would notice an interruption. */
		EXPECT_LE(NR_READS / 2, cross_calls() - calls);
	}
}

TEST_F(isolated, are_not_interrupted_when_the_group_names_them)
{
	struct sample sample;
	int64_t samples;
	int fd;

	ASSERT_EQ(0, machine_load(COUNT_ALL));
	fd = device_open();
	samples = isolated_samples(fd);
	ASSERT_EQ(0, act_as_reader());
	for (enum via via = VIA_IOCTL; via < NR_VIAS; via++) {
		ASSERT_EQ(0, read_once(via, WANT_NAMED, &sample));
		EXPECT_EQ(PMUCNT_REC_CPU_ISOLATED, sample.cpus[0].flags);
	}
	EXPECT_EQ(samples, isolated_samples(fd));
}

TEST_F(isolated, are_not_interrupted_for_a_lease_on_all_cpus)
{
	const struct pmucnt_ev_desc desc = event_desc("branches", PERF_TYPE_HARDWARE,
						      PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
	struct sample sample;
	int64_t id;
	int fd;

	ASSERT_EQ(0, machine_load(COUNT_ALL));
	fd = device_open();
	id = device_lease(fd, &desc, 0);
	ASSERT_EQ(0, device_snapshot(fd, WANT(.nr_ids = 1, .ids = { id }), &sample));
	EXPECT_EQ(PMUCNT_CTR_STATE_EXCLUDED, sample.cpus[3].values[0].state);
}

KMOD_TEST_MAIN
