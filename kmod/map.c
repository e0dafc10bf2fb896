// SPDX-License-Identifier: GPL-2.0-only
/*
 * A subscription whose latest sample is mapped into the reader. The sampler can be preempted while
 * it writes, so there are two records, and readers always have a whole one to copy.
 */
#include <linux/anon_inodes.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "device.h"

/* Keeps the sequence count and each record on cache lines of their own, on every architecture. */
#define MAP_ALIGN 128

/**
 * struct map - the state behind a mapping's file, which each mapping pins
 * @sub: the subscription
 * @shared: what is mapped. The kernel never reads it back.
 * @slot_size: from one record to the other
 * @seq: the kernel's copy of &pmucnt_map_header.seq; only the sampler writes it
 */
struct map {
	struct pmucnt_sub sub;
	struct pmucnt_map_header *shared;
	size_t slot_size;
	u32 seq;
};

static size_t slot_offset(const struct map *map, u32 seq)
{
	return MAP_ALIGN + (seq & 1) * map->slot_size;
}

static bool map_deliver(struct pmucnt_sub *sub, const struct pmucnt_stamp *stamp)
{
	struct map *const map = container_of(sub, struct map, sub);

	map->seq++;
	/* A reader still on this record must see the last change of seq before any of this. */
	smp_wmb();
	pmucnt_sub_fill(sub, stamp, (void *)map->shared + slot_offset(map, map->seq));
	/* Pairs with the reader's acquire. */
	smp_store_release(&map->shared->seq, map->seq);
	return true;
}

static int map_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct map *const map = file->private_data;

	if (vma->vm_flags & (VM_WRITE | VM_EXEC))
		return -EACCES;
	if (vma->vm_pgoff)
		return -EINVAL;

	vm_flags_clear(vma, VM_MAYWRITE | VM_MAYEXEC);
	return remap_vmalloc_range(vma, map->shared, 0);
}

static void map_free(struct map *map)
{
	pmucnt_sub_destroy(&map->sub);
	vfree(map->shared);
	kfree(map);
}

static int map_release(struct inode *inode, struct file *file)
{
	map_free(file->private_data);
	return 0;
}

static const struct file_operations map_fops = {
	.owner = THIS_MODULE,
	.mmap = map_mmap,
	.release = map_release,
};

static int publish_first(struct map *map, u32 record_size)
{
	struct pmucnt_rec_header *const rec = pmucnt_record_new(&map->sub.request);

	if (!rec)
		return -ENOMEM;

	map->shared->record_size = record_size;
	map->shared->record_offset[0] = slot_offset(map, 0);
	map->shared->record_offset[1] = slot_offset(map, 1);
	memcpy((void *)map->shared + slot_offset(map, 0), rec, rec->size);
	kvfree(rec);
	return 0;
}

static int map_set_up(struct map *map, struct pmucnt_ioc_subscribe *arg)
{
	const char *why;
	int err;

	if (arg->ring_records || arg->wakeup_records)
		return -EINVAL;

	err = pmucnt_arg_subscribe(&map->sub, arg);
	if (err)
		return err;

	map->slot_size = ALIGN(arg->record_size, MAP_ALIGN);
	arg->map_size = PAGE_ALIGN(MAP_ALIGN + 2 * map->slot_size);
	err = pmucnt_sub_acquire(&map->sub, arg->map_size, &why);
	if (err)
		return err;

	map->shared = vmalloc_user(arg->map_size);
	return map->shared ? publish_first(map, arg->record_size) : -ENOMEM;
}

struct file *pmucnt_map_create(const struct pmucnt_reader *reader, struct pmucnt_ioc_subscribe *arg)
{
	struct map *const map = kzalloc(sizeof(*map), GFP_KERNEL_ACCOUNT);
	struct file *file;
	int err;

	if (!map || pmucnt_sub_init(&map->sub, reader, map_deliver)) {
		kfree(map);
		return ERR_PTR(-ENOMEM);
	}

	err = map_set_up(map, arg);
	file = err ? ERR_PTR(err) : anon_inode_getfile("[pmucnt-map]", &map_fops, map, O_RDONLY);
	if (IS_ERR(file))
		map_free(map);
	else
		pmucnt_sampler_add(&map->sub);
	return file;
}
