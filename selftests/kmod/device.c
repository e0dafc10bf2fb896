// SPDX-License-Identifier: GPL-2.0-only
/* Thin wrappers for the ioctls of /dev/pmucnt. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "reader.h"

int device_open(void)
{
	const int fd = open(DEVICE_PATH, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int device_ioctl(int fd, unsigned long cmd, void *arg)
{
	const int ret = ioctl(fd, cmd, arg);

	return ret < 0 ? -errno : ret;
}

int device_info(int fd, struct pmucnt_ioc_info *info)
{
	*info = (struct pmucnt_ioc_info){ .size = sizeof(*info) };
	return device_ioctl(fd, PMUCNT_IOC_INFO, info);
}

int device_cpu(int fd, uint32_t cpu, struct pmucnt_ioc_cpu *out)
{
	*out = (struct pmucnt_ioc_cpu){ .size = sizeof(*out), .cpu = cpu };
	return device_ioctl(fd, PMUCNT_IOC_NEXT_CPU, out);
}

int64_t device_nr_subscriptions(int fd)
{
	struct pmucnt_ioc_info info;
	const int err = device_info(fd, &info);

	return err ? err : (int64_t)info.nr_subscriptions;
}

int64_t device_nr_samples(int fd, uint32_t cpu)
{
	struct pmucnt_ioc_cpu arg;
	const int err = device_cpu(fd, cpu, &arg);

	return err ? err : (int64_t)arg.nr_samples;
}

struct pmucnt_ev_desc event_desc(const char *name, uint32_t type, uint64_t config)
{
	struct pmucnt_ev_desc desc = {
		.nr_encodings = 1,
		.encodings = { { .type = type, .config = config } },
	};

	snprintf(desc.name, sizeof(desc.name), "%s", name);
	return desc;
}

static struct pmucnt_ioc_cpus choose_cpus(const uint64_t *mask)
{
	return (struct pmucnt_ioc_cpus){ *mask ? USER_POINTER(mask) : 0, !!*mask, 0 };
}

int64_t device_lease(int fd, const struct pmucnt_ev_desc *desc, uint64_t cpus)
{
	struct pmucnt_ioc_lease arg = { .size = sizeof(arg),
					.cpus = choose_cpus(&cpus),
					.desc = *desc };
	const int err = device_ioctl(fd, PMUCNT_IOC_LEASE, &arg);

	return err ? err : (int64_t)arg.id;
}

int device_release(int fd, uint64_t id)
{
	struct pmucnt_ioc_release arg = { .size = sizeof(arg), .id = id };

	return device_ioctl(fd, PMUCNT_IOC_RELEASE, &arg);
}

static struct pmucnt_ioc_request make_request(const struct want *want)
{
	return (struct pmucnt_ioc_request){
		.flags = want->flags,
		.nr_events = want->nr_ids,
		.event_ids = want->nr_ids ? USER_POINTER(want->ids) : 0,
		.cpus = choose_cpus(&want->cpus),
	};
}

int device_snapshot(int fd, const struct want *want, struct sample *sample)
{
	uint64_t record[sizeof(*sample) / sizeof(uint64_t)];
	struct pmucnt_ioc_snapshot arg = { sizeof(arg), sizeof(record), USER_POINTER(record),
					   make_request(want) };
	const int err = device_ioctl(fd, PMUCNT_IOC_SNAPSHOT, &arg);

	return err ? err : sample_from_record(sample, record, sizeof(record));
}

int device_subscribe(int fd, unsigned long cmd, const struct want *want,
		     struct pmucnt_ioc_subscribe *arg)
{
	*arg = (struct pmucnt_ioc_subscribe){
		.size = sizeof(*arg),
		.interval_ns = want->interval_ns ?: 10 * TEST_MSEC,
		.phase_ns = want->phase_ns,
		.request = make_request(want),
	};
	if (cmd == PMUCNT_IOC_STREAM) {
		arg->ring_records = want->ring_records;
		arg->wakeup_records = want->wakeup_records;
	}
	return device_ioctl(fd, cmd, arg);
}

bool device_text_has(const char *part)
{
	char text[16384];

	return test_read_file(DEVICE_PATH, text, sizeof(text)) > 0 && strstr(text, part);
}
