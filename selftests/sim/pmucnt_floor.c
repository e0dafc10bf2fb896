// SPDX-License-Identifier: GPL-2.0-only
/* The benchmarks' floor: any ioctl on /dev/pmucnt_floor interrupts every CPU, which does nothing. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/smp.h>

static void do_nothing(void *unused)
{
}

static long floor_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	on_each_cpu(do_nothing, NULL, true);
	return 0;
}

static const struct file_operations floor_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = floor_ioctl,
};

static struct miscdevice floor_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &floor_fops,
};

module_misc_device(floor_device);
MODULE_DESCRIPTION("An empty cross-call for pmucnt's benchmarks");
MODULE_LICENSE("GPL");
