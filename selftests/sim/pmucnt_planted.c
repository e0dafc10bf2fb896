// SPDX-License-Identifier: GPL-2.0-only
/* Faults made on purpose, to show that the debug guest catches them. Never installed. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

static char *fault = "";
module_param(fault, charp, 0);
MODULE_PARM_DESC(fault, "use-after-free or leak");

static int __init planted_init(void)
{
	/* Several, since a stale pointer on some stack can hide any one from kmemleak. */
	for (int i = 0; i < 16; i++) {
		char *object = kzalloc(64, GFP_KERNEL);

		if (!object)
			return -ENOMEM;
		OPTIMIZER_HIDE_VAR(object);
		if (strcmp(fault, "leak"))
			kfree(object);
		if (!strcmp(fault, "use-after-free"))
			READ_ONCE(*object);
	}
	return 0;
}

static void __exit planted_exit(void)
{
}

module_init(planted_init);
module_exit(planted_exit);
MODULE_DESCRIPTION("Planted faults for pmucnt's test rig");
MODULE_LICENSE("GPL");
