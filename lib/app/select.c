// SPDX-License-Identifier: LGPL-2.1-or-later
#include "app/gpu/gpu.h"
#include "app/write/instrument.h"
#include "select.h"

int pmucnt__instruments_select(const char *names, bool from_environment)
{
	struct app_choices choices;
	int err = pmucnt__choices_parse(names, &choices);

	if (err)
		return err;
	pmucnt__gpu_define(&choices);
	err = pmucnt__instruments_apply(&choices, from_environment);
	pmucnt__choices_free(&choices);
	if (!err)
		pmucnt__gpu_start();
	return err;
}
