// SPDX-License-Identifier: GPL-2.0-only
/*
 * A simulated GPU. Each open file is a DRM client, whose fdinfo has the keys that identify it and
 * then the usage statistics that were last written to it. Never installed.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/string.h>

struct client {
	struct mutex lock; /* for @statistics */
	char *statistics;
	int id;
};

static int gpu_open(struct inode *inode, struct file *file)
{
	static atomic_t last_id;
	struct client *client = kzalloc(sizeof(*client), GFP_KERNEL);

	if (!client)
		return -ENOMEM;
	mutex_init(&client->lock);
	client->id = atomic_inc_return(&last_id);
	file->private_data = client;
	return 0;
}

static int gpu_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	kfree(client->statistics);
	kfree(client);
	return 0;
}

static ssize_t gpu_write(struct file *file, const char __user *from, size_t size, loff_t *position)
{
	struct client *client = file->private_data;
	char *text;

	if (size > PAGE_SIZE)
		return -E2BIG;
	text = memdup_user_nul(from, size);
	if (IS_ERR(text))
		return PTR_ERR(text);
	mutex_lock(&client->lock);
	swap(client->statistics, text);
	mutex_unlock(&client->lock);
	kfree(text);
	return size;
}

static void gpu_show_fdinfo(struct seq_file *out, struct file *file)
{
	struct client *client = file->private_data;

	mutex_lock(&client->lock);
	seq_printf(out, "drm-driver:\tpmucnt_gpu\ndrm-client-id:\t%d\n%s", client->id,
		   client->statistics ?: "");
	mutex_unlock(&client->lock);
}

static const struct file_operations gpu_operations = {
	.owner = THIS_MODULE,
	.open = gpu_open,
	.release = gpu_release,
	.write = gpu_write,
	.show_fdinfo = gpu_show_fdinfo,
};

static struct miscdevice gpu = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "pmucnt_gpu",
	.fops = &gpu_operations,
};

module_misc_device(gpu);
MODULE_DESCRIPTION("Simulated DRM usage statistics for pmucnt's tests");
MODULE_LICENSE("GPL");
