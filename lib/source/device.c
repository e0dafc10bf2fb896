// SPDX-License-Identifier: LGPL-2.1-or-later
/* The device source: opening /dev/pmucnt, leases and fresh snapshots. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"
#include "event/desc.h"

#define DEVICE_PATH "/dev/pmucnt"

static int open_node(struct device *device)
{
	device->fd = open(DEVICE_PATH, O_RDONLY | O_CLOEXEC);
	if (device->fd >= 0)
		return 0;

	switch (errno) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		if (access("/sys/module/pmucnt", F_OK) == 0)
			return pmucnt_fail(-ENOENT, "the module is loaded, but %s is missing here",
					   DEVICE_PATH);
		return pmucnt_fail(-ENOENT, MODULE_NOT_LOADED);
	case EACCES:
	case EPERM:
		return pmucnt_fail(-EACCES, MODULE_DENIED);
	default:
		return pmucnt_fail_errno("cannot open " DEVICE_PATH);
	}
}

static int list_defaults(void *link, const struct pmucnt_ioc_info *info,
			 struct pmucnt_event_list *list)
{
	const struct device *const device = link;
	int err = 0;

	for (uint64_t id = pmucnt_event_list_count(list) + 1; !err && id <= info->nr_default_events;
	     id++) {
		struct pmucnt_ioc_event event = { .size = sizeof(event), .id = id };

		if (ioctl(device->fd, PMUCNT_IOC_NEXT_EVENT, &event) < 0)
			return pmucnt_fail_errno("cannot list the module's events");
		err = pmucnt_module_add_default(list, info, event.id, &event.desc);
	}
	return err;
}

static int lease_event(struct device *device, unsigned int index)
{
	const struct pmucnt_event *const event = pmucnt_event_list_get(device->source->events,
								       index);
	struct pmucnt_ioc_lease lease = { .size = sizeof(lease), .cpus = device->request.cpus };
	int err = pmucnt_event_to_desc(event, &lease.desc);

	if (!err && ioctl(device->fd, PMUCNT_IOC_LEASE, &lease) < 0)
		err = -errno;
	if (err == -EOPNOTSUPP)
		return pmucnt_fail(err, "the module cannot count '%s'", pmucnt_event_name(event));
	if (err)
		return pmucnt_module_refused(device->source, err, "lease an event");
	device->binding.ids[index] = lease.id;
	return 0;
}

static int make_request(struct device *device)
{
	const struct pmucnt_source *const source = device->source;
	struct pmucnt_ioc_request *const request = &device->request;
	int err = 0;

	request->flags = device->binding.flags;
	if (source->cpus) {
		request->cpus.mask = (uintptr_t)source->cpus->words;
		request->cpus.nr_words = source->cpus->nr_words;
	}
	/* The module has less to look up if it chooses. */
	if (source->default_events)
		return 0;

	request->nr_events = device->binding.count;
	request->event_ids = (uintptr_t)device->binding.ids;
	for (unsigned int i = 0; !err && i < device->binding.count; i++) {
		if (device->binding.ids[i] == MODULE_ID_TO_LEASE)
			err = lease_event(device, i);
	}
	return err;
}

/* With no room for a record, the module checks the request and gives the size, and wakes no CPU. */
static int measure_record(struct device *device)
{
	struct pmucnt_ioc_snapshot call = { .size = sizeof(call), .request = device->request };

	if (ioctl(device->fd, PMUCNT_IOC_SNAPSHOT, &call) < 0 && errno != EMSGSIZE)
		return pmucnt_module_refused(device->source, -errno, "take a snapshot");
	device->record_size = call.record_size;
	return 0;
}

static int device_read(void *data, struct pmucnt_snapshot *snapshot)
{
	const struct device *const device = data;
	struct pmucnt_ioc_snapshot call = {
		.size = sizeof(call),
		.record_size = device->record_size,
		.request = device->request,
	};

	if (snapshot->capacity < device->record_size &&
	    pmucnt_snapshot_reserve(snapshot, device->record_size))
		return -ENOMEM;
	call.record = (uintptr_t)snapshot->record;
	if (ioctl(device->fd, PMUCNT_IOC_SNAPSHOT, &call) < 0) {
		pmucnt_snapshot_clear(snapshot);
		return pmucnt_module_refused(device->source, -errno, "take a snapshot");
	}
	module_finish(&device->binding, snapshot->record);
	return 0;
}

static void device_close(void *data)
{
	struct device *const device = data;

	if (device->fd >= 0)
		close(device->fd);
	pmucnt_tracker_free(&device->tracker);
	free(device->owners);
	free(device);
}

int pmucnt_device_open(struct pmucnt_source *source)
{
	struct device *const device = calloc(1, sizeof(*device));
	struct pmucnt_ioc_info info = { .size = sizeof(info) };
	int err;

	if (!device)
		return pmucnt_no_memory();
	device->source = source;
	source->data = device;
	source->ops = (struct pmucnt_source_ops){
		.read = device_read,
		.subscribe = pmucnt_stream_open,
		.next = pmucnt_stream_next,
		.unsubscribe = pmucnt_stream_close,
		.close = device_close,
	};

	err = open_node(device);
	if (err)
		return err;
	if (ioctl(device->fd, PMUCNT_IOC_INFO, &info) < 0)
		return pmucnt_fail_errno(DEVICE_PATH " is not the module's device");
	err = pmucnt_module_bind(source, &info, list_defaults, device, &device->binding);
	if (!err)
		err = make_request(device);
	if (err)
		return err;
	if (module_who(source))
		return pmucnt_device_charge(device);
	source->is_drained = pmucnt_stream_is_drained;
	return measure_record(device);
}
