// SPDX-License-Identifier: LGPL-2.1-or-later
/* The layer's entry points. */
#include <string.h>

#include "buffers.h"
#include "kernels.h"
#include "util/macros.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED layer_attach_fn pmucnt_opencl_attach;

const struct layer *pmucnt_opencl_attach(const struct layer_host *host)
{
	static const struct layer layer = { kernels_collect, kernels_forget };
	const struct layer_host *none = NULL;

	if (!__atomic_compare_exchange_n(&layer_host, &none, host, false, __ATOMIC_RELEASE,
					 __ATOMIC_RELAXED))
		return NULL;
	return &layer;
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
			       size_t *param_value_size_ret)
{
	const cl_layer_api_version version = CL_LAYER_API_VERSION_100;

	if (param_name != CL_LAYER_API_VERSION ||
	    (param_value && param_value_size < sizeof(version)))
		return CL_INVALID_VALUE;
	if (param_value)
		memcpy(param_value, &version, sizeof(version));
	if (param_value_size_ret)
		*param_value_size_ret = sizeof(version);
	return CL_SUCCESS;
}

/* The loader passes on the calls that have no hook. */
EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
			    cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
	static cl_icd_dispatch hooks;

	/* A program that has only inherited OPENCL_LAYERS is left alone. */
	if (!__atomic_load_n(&layer_host, __ATOMIC_ACQUIRE) || layer_next)
		return CL_INVALID_OPERATION;
	layer_next = target_dispatch;
	kernels_hook(&hooks);
	buffers_hook(&hooks);
	*num_entries_ret = MIN(num_entries, sizeof(hooks) / sizeof(void *));
	*layer_dispatch_ret = &hooks;
	layer_host->started();
	return CL_SUCCESS;
}
