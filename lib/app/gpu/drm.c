// SPDX-License-Identifier: LGPL-2.1-or-later
#include "app/write/instrument.h"
#include "drm.h"
#include "fdinfo.h"

static __thread struct drm_usage last;

static void spend(struct gpu_call *spender, const struct drm_usage *now)
{
	for_each_bit(metric, DRM_COUNTS) {
		const unsigned int i = metric - GPU_MALI_BUSY;

		if (now->gaps[i] != last.gaps[i])
			pmucnt__gpu_lose(spender, metric);
		else
			pmucnt__gpu_add(spender, metric, now->values[i] - last.values[i]);
	}
}

void pmucnt__drm_read(struct gpu_call *call, struct gpu_call *spender)
{
	struct drm_usage now;

	if (!(call->wanted_around & (DRM_COUNTS | DRM_LEVELS)))
		return;
	pmucnt__fdinfo_read(&now);
	pmucnt__gpu_set_state(now.present, PMUCNT_APP_OK);
	pmucnt__gpu_set_state((DRM_COUNTS | DRM_LEVELS) & ~now.present, PMUCNT_APP_UNSUPPORTED);
	if (spender && spender->wanted_around & DRM_COUNTS)
		spend(spender, &now);
	last = now;
	for (; call; call = call->outer) {
		call->seen |= now.present;
		for_each_bit(metric, DRM_LEVELS)
			pmucnt__gpu_raise(call, metric, now.values[metric - GPU_MALI_BUSY]);
	}
}
