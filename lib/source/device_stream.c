// SPDX-License-Identifier: LGPL-2.1-or-later
/* Subscriptions to the device, which are stream descriptors. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device.h"

/* A batch that is larger than this takes several reads. */
#define MAX_BUFFER_SIZE (1024 * 1024)
/* The default ring holds at least this many batches, so that a late reader loses nothing. */
#define RING_BATCHES 4
#define MIN_RING_RECORDS 256
#define MAX_RING_SIZE (16 * 1024 * 1024)

struct stream {
	const struct device *device;
	int fd;
	bool batched;
	char *buffer;
	size_t size;
	size_t length;
	size_t offset;
	/* The last read emptied the ring, so another would only break up the next batch. */
	bool drained;
};

static uint32_t ring_records(const struct device *device,
			     const struct pmucnt_subscription_options *options)
{
	const uint64_t affordable = MAX_RING_SIZE / device->record_size;
	uint64_t records = (uint64_t)options->batch * RING_BATCHES;

	if (options->backlog || options->batch == 1)
		return options->backlog;
	if (records < MIN_RING_RECORDS)
		records = MIN_RING_RECORDS;
	if (records > affordable)
		records = affordable;
	return records > options->batch ? records : options->batch;
}

/* There is room for two batches and one record more, which shows that a read got everything. */
static int make_buffer(struct stream *stream, unsigned int batch)
{
	const size_t record_size = stream->device->record_size;
	const uint64_t wanted = 2 * (uint64_t)batch + 1, most = MAX_BUFFER_SIZE / record_size + 1;

	stream->size = (wanted < most ? wanted : most) * record_size;
	stream->buffer = malloc(stream->size);
	return stream->buffer ? 0 : pmucnt_no_memory();
}

void pmucnt_stream_close(void *cursor)
{
	struct stream *const stream = cursor;

	if (stream->fd >= 0)
		close(stream->fd);
	free(stream->buffer);
	free(stream);
}

static int start(struct stream *stream, const struct pmucnt_subscription_options *options)
{
	const struct device *const device = stream->device;
	struct pmucnt_ioc_subscribe call = {
		.size = sizeof(call),
		.interval_ns = options->interval_ns,
		.phase_ns = options->phase_ns,
		.request = device->request,
		.ring_records = ring_records(device, options),
		.wakeup_records = options->batch,
	};

	stream->fd = ioctl(device->fd, PMUCNT_IOC_STREAM, &call);
	if (stream->fd < 0)
		return pmucnt_module_refused(device->source, -errno, "subscribe");
	if (fcntl(stream->fd, F_SETFL, O_NONBLOCK) < 0)
		return pmucnt_fail_errno("cannot subscribe");
	stream->batched = options->batch > 1;
	return make_buffer(stream, options->batch);
}

int pmucnt_stream_open(void *data, const struct pmucnt_subscription_options *options, void **cursor,
		       int *fd)
{
	struct stream *const stream = calloc(1, sizeof(*stream));
	int err;

	if (!stream)
		return pmucnt_no_memory();
	stream->device = data;
	err = start(stream, options);
	if (err) {
		pmucnt_stream_close(stream);
		return err;
	}
	*cursor = stream;
	*fd = stream->fd;
	return 0;
}

ssize_t pmucnt_stream_read(int fd, void *buffer, size_t size)
{
	const ssize_t length = read(fd, buffer, size);

	if (length > 0)
		return length;
	if (!length)
		return pmucnt_fail(-EPIPE, "the module ended the subscription");
	return errno == EAGAIN || errno == EINTR ? -errno :
						   pmucnt_fail_errno("cannot read a sample");
}

/* The end of a batch is known without a read already. */
bool pmucnt_stream_is_drained(const void *cursor)
{
	const struct stream *const stream = cursor;

	return !stream->batched && stream->offset == stream->length;
}

int pmucnt_stream_next(void *cursor, struct pmucnt_snapshot *snapshot)
{
	struct stream *const stream = cursor;
	const struct pmucnt_rec_header *record;
	int err;

	if (stream->offset == stream->length) {
		ssize_t length;

		if (stream->drained) {
			stream->drained = false;
			return -EAGAIN;
		}
		length = pmucnt_stream_read(stream->fd, stream->buffer, stream->size);
		if (length < 0)
			return (int)length;
		stream->offset = 0;
		stream->length = length;
		stream->drained = stream->batched &&
				  stream->size - length >= stream->device->record_size;
	}

	record = (const void *)(stream->buffer + stream->offset);
	err = pmucnt_snapshot_load(snapshot, record);
	if (err)
		return err;
	stream->offset += record->size;
	module_finish(&stream->device->binding, snapshot->record);
	return 0;
}
