// SPDX-License-Identifier: GPL-2.0-only
/* A subscription that is read from a file, through a ring of whole records. */
#include <linux/anon_inodes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "device.h"

#define DEFAULT_RING_BYTES SZ_128K
#define DEFAULT_RING_MIN 4
#define DEFAULT_RING_MAX 64

/**
 * struct stream - the state behind a stream's file
 * @sub: the subscription
 * @ring: @nr_slots slots of @slot_size, each with one record at its start
 * @slot_size: the largest record
 * @nr_slots: the size of the ring
 * @wakeup: how many records are worth a wake-up
 * @head: records ever added; only the sampler writes it
 * @tail: records ever taken; written under @read_lock
 * @read_lock: makes readers take turns. The sampler never waits for it.
 * @wait: readers
 */
struct stream {
	struct pmucnt_sub sub;
	void *ring;
	size_t slot_size;
	size_t nr_slots;
	size_t wakeup;
	size_t head;
	size_t tail;
	struct mutex read_lock; /* Held across copy_to_user(). */
	wait_queue_head_t wait;
};

static struct pmucnt_rec_header *slot(const struct stream *stream, size_t position)
{
	return stream->ring + position % stream->nr_slots * stream->slot_size;
}

static size_t nr_queued(const struct stream *stream)
{
	/* Pairs with the release in take_records(): a slot is reused only after it was copied. */
	const size_t tail = smp_load_acquire(&stream->tail);

	/* Pairs with the release in stream_deliver(): a record is whole before it is seen. */
	return smp_load_acquire(&stream->head) - tail;
}

static bool is_ready(const struct stream *stream)
{
	return nr_queued(stream) >= stream->wakeup;
}

static bool stream_deliver(struct pmucnt_sub *sub, const struct pmucnt_stamp *stamp)
{
	struct stream *const stream = container_of(sub, struct stream, sub);
	struct pmucnt_rec_header *const rec = slot(stream, stream->head);

	if (nr_queued(stream) == stream->nr_slots)
		return false;

	pmucnt_sub_fill(sub, stamp, rec);
	sub->latest = rec;
	/* Pairs with nr_queued(). */
	smp_store_release(&stream->head, stream->head + 1);

	if (is_ready(stream))
		wake_up_interruptible_poll(&stream->wait, EPOLLIN | EPOLLRDNORM);
	return true;
}

/* A record that could not be copied stays in the ring. */
static ssize_t take_records(struct stream *stream, char __user *buf, size_t room)
{
	size_t nr = nr_queued(stream);
	ssize_t done = 0;

	while (nr--) {
		const struct pmucnt_rec_header *const rec = slot(stream, stream->tail);

		if (rec->size > room - done)
			break;
		if (copy_to_user(buf + done, rec, rec->size))
			return done ?: -EFAULT;

		done += rec->size;
		/* Pairs with nr_queued(). */
		smp_store_release(&stream->tail, stream->tail + 1);
	}
	return done;
}

static ssize_t stream_read(struct file *file, char __user *buf, size_t room, loff_t *pos)
{
	struct stream *const stream = file->private_data;
	const bool blocking = !(file->f_flags & O_NONBLOCK);
	ssize_t done;

	if (room < stream->slot_size)
		return -EINVAL;

	/* Another reader of the same file may get there first. */
	do {
		if (blocking && wait_event_interruptible(stream->wait, is_ready(stream)))
			return -ERESTARTSYS;
		if (mutex_lock_interruptible(&stream->read_lock))
			return -ERESTARTSYS;
		done = take_records(stream, buf, room);
		mutex_unlock(&stream->read_lock);
	} while (!done && blocking);

	return done ?: -EAGAIN;
}

static __poll_t stream_poll(struct file *file, poll_table *table)
{
	struct stream *const stream = file->private_data;

	poll_wait(file, &stream->wait, table);
	return is_ready(stream) ? EPOLLIN | EPOLLRDNORM : 0;
}

static void stream_free(struct stream *stream)
{
	pmucnt_sub_destroy(&stream->sub);
	mutex_destroy(&stream->read_lock);
	kvfree(stream->ring);
	kfree(stream);
}

static int stream_release(struct inode *inode, struct file *file)
{
	stream_free(file->private_data);
	return 0;
}

static const struct file_operations stream_fops = {
	.owner = THIS_MODULE,
	.read = stream_read,
	.poll = stream_poll,
	.release = stream_release,
};

static int stream_set_up(struct stream *stream, struct pmucnt_ioc_subscribe *arg)
{
	const char *why;
	size_t bytes;
	int err;

	err = pmucnt_arg_subscribe(&stream->sub, arg);
	if (err)
		return err;

	stream->slot_size = arg->record_size;
	stream->wakeup = arg->wakeup_records ?: 1;
	stream->nr_slots = arg->ring_records;
	if (!stream->nr_slots) {
		const size_t fit = DEFAULT_RING_BYTES / stream->slot_size;

		stream->nr_slots = clamp_t(size_t, fit, DEFAULT_RING_MIN, DEFAULT_RING_MAX);
		stream->nr_slots = max(stream->nr_slots, 2 * stream->wakeup);
	}
	if (stream->wakeup > stream->nr_slots)
		return -EINVAL;

	/* At most 2^33 slots of under 2^31 bytes, which cannot overflow. */
	bytes = stream->nr_slots * stream->slot_size;
	err = pmucnt_sub_acquire(&stream->sub, bytes, &why);
	if (err)
		return err;

	arg->ring_records = stream->nr_slots;
	stream->ring = kvmalloc(bytes, GFP_KERNEL_ACCOUNT);
	return stream->ring ? 0 : -ENOMEM;
}

struct file *pmucnt_stream_create(const struct pmucnt_reader *reader,
				  struct pmucnt_ioc_subscribe *arg)
{
	struct stream *const stream = kzalloc(sizeof(*stream), GFP_KERNEL_ACCOUNT);
	struct file *file;
	int err;

	if (!stream || pmucnt_sub_init(&stream->sub, reader, stream_deliver)) {
		kfree(stream);
		return ERR_PTR(-ENOMEM);
	}
	mutex_init(&stream->read_lock);
	init_waitqueue_head(&stream->wait);

	err = stream_set_up(stream, arg);
	file = err ? ERR_PTR(err) :
		     anon_inode_getfile("[pmucnt-stream]", &stream_fops, stream, O_RDONLY);
	if (IS_ERR(file))
		stream_free(stream);
	else
		pmucnt_sampler_add(&stream->sub);
	return file;
}
