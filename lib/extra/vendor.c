// SPDX-License-Identifier: LGPL-2.1-or-later
/* Vendors' event names, from libpfm4. */
#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include <pmucnt/vendor.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static bool initialized;

static void initialize(void)
{
	initialized = pfm_initialize() == PFM_SUCCESS;
}

static bool is_ready(void)
{
	pthread_once(&once, initialize);
	return initialized;
}

/* libpfm4 has its own tables of perf's generic events and of tracepoints, which are no vendor's. */
static bool is_vendors(int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

	return pfm_get_event_info(index, PFM_OS_NONE, &event) == PFM_SUCCESS &&
	       pfm_get_pmu_info(event.pmu, &pmu) == PFM_SUCCESS &&
	       pmu.type != PFM_PMU_TYPE_OS_GENERIC;
}

int pmucnt_vendor_encode(const char *name, struct perf_event_attr *attr)
{
	struct perf_event_attr own = { 0 };
	pfm_perf_encode_arg_t request = { .attr = &own, .size = sizeof(request) };
	int err;

	if (!is_ready())
		return -ENOENT;
	err = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request);
	if (err == PFM_ERR_NOTFOUND || err == PFM_ERR_INVAL || (!err && !is_vendors(request.idx)))
		return -ENOENT;
	if (err)
		return -EINVAL;
	attr->type = own.type;
	attr->config = own.config;
	attr->config1 = own.config1;
	attr->config2 = own.config2;
	attr->exclude_user = own.exclude_user;
	attr->exclude_kernel = own.exclude_kernel;
	return 0;
}

static int name_event(int index, pmucnt_event_name_fn fn, void *data)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	bool has_masks = false;
	int ret = 0;

	if (pfm_get_event_info(index, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS)
		return 0;
	for (int i = 0; i < event.nattrs && !ret; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };
		char name[256];

		if (pfm_get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &mask) != PFM_SUCCESS ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		has_masks = true;
		snprintf(name, sizeof(name), "%s:%s", event.name, mask.name);
		ret = fn(name, mask.desc ? mask.desc : "", data);
	}
	return has_masks ? ret : fn(event.name, event.desc ? event.desc : "", data);
}

int pmucnt_vendor_names(pmucnt_event_name_fn fn, void *data)
{
	int ret = 0;

	if (!is_ready())
		return 0;
	for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX && !ret; id++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		if (pfm_get_pmu_info(id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
		    pmu.type != PFM_PMU_TYPE_CORE)
			continue;
		for (int i = pmu.first_event; i != -1 && !ret; i = pfm_get_event_next(i))
			ret = name_event(i, fn, data);
	}
	return ret;
}
