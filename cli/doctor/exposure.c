// SPDX-License-Identifier: GPL-2.0-only
/* Whether any user can read the PMU's registers, and so the module's counts. Found by trying. */
#include <grp.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "doctor.h"

#define NOBODY 65534
#define HYBRID_RDPMC "/sys/devices/cpu_core/rdpmc"

/* The child's exit status. */
enum outcome {
	CLOSED,
	OPEN,
	UNTRIED
};

static void read_register(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__asm__ volatile("rdpmc" : : "c"(0) : "eax", "edx");
#elif defined(__aarch64__)
	__asm__ volatile("mrs x0, pmccntr_el0" : : : "x0");
#elif defined(__powerpc__)
	__asm__ volatile("mfspr 0, 776" : : : "r0"); /* PMC6 */
#else
	_exit(UNTRIED);
#endif
}

static void advise(void)
{
#if defined(__x86_64__) || defined(__i386__)
	remedy("If not all are trusted: echo 0 | sudo tee %s",
	       exists(HYBRID_RDPMC) ? HYBRID_RDPMC : "/sys/devices/cpu/rdpmc");
#elif defined(__aarch64__)
	remedy("If not all are trusted: sudo sysctl kernel.perf_user_access=0");
#else
	remedy("No setting prevents it. Keep untrusted users on CPUs outside cpus=.");
	return;
#endif
	remedy("That kills programs that read them: first restart those with\n"
	       "regions under PMUCNT_RDPMC=0.");
}

static void refused(int signo)
{
	_exit(CLOSED);
}

static bool give_up_privileges(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};

	if (!geteuid() && (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY)))
		return false;
	return !syscall(SYS_capset, &header, none);
}

/* On x86 and ARM64, an event of one's own opens all the registers. */
static void map_own_event(void)
{
	struct pmucnt_core_types types;
	struct pmucnt_event_list *list;

	if (pmucnt_event_list_new(&list) || pmucnt_event_list_parse(list, "cycles:u"))
		_exit(UNTRIED);
	pmucnt_core_types_read(&types);
	for (unsigned int i = 0; i < types.count; i++) {
		struct perf_event_attr attr = {};
		const int fd = pmucnt_event_open(pmucnt_event_list_get(list, 0), types.names[i],
						 &attr, 0, -1, -1, PMUCNT_EVENT_OPEN_USER_READ);

		if (fd >= 0 &&
		    mmap(NULL, sysconf(_SC_PAGESIZE), PROT_READ, MAP_SHARED, fd, 0) == MAP_FAILED)
			_exit(UNTRIED);
	}
}

static enum outcome try_as_any_user(void)
{
	const pid_t child = fork();
	int status;

	if (!child) {
		if (!give_up_privileges())
			_exit(UNTRIED);
		map_own_event();
		signal(SIGSEGV, refused);
		signal(SIGILL, refused);
		read_register();
		_exit(OPEN);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFEXITED(status))
		return UNTRIED;
	return WEXITSTATUS(status);
}

/* This is most distributions' default, and does not harm counting, so it is no warning. */
void check_exposure(void)
{
	switch (try_as_any_user()) {
	case CLOSED:
		finding(VERDICT_OK, "exposure", "ordinary users cannot read the PMU's registers");
		break;
	case OPEN:
		finding(VERDICT_NOTE, "exposure",
			"any local user can read the PMU's registers, and with them\n"
			"the module's counts on the CPU where that user runs");
		advise();
		break;
	default:
		finding(VERDICT_SKIP, "exposure", "could not be tried as an ordinary user");
	}
}
