// SPDX-License-Identifier: GPL-2.0-only
/* Preloaded, this empties "hotspots" just as a report is about to read its symbols. */
#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <string.h>
#include <unistd.h>

int dwfl_module_getsymtab(Dwfl_Module *module)
{
	int (*const real)(void *module) = dlsym(RTLD_NEXT, "dwfl_module_getsymtab");
	const char *path = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

	if (!strcmp(basename(path), "hotspots") && truncate(path, 0))
		return -1;
	return real(module);
}
