// SPDX-License-Identifier: GPL-2.0-only
/* A block of a profile, decoded and then shown in every view. */
#include <stdlib.h>

#include "profile/report/report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void show(const struct block *block, const struct view_type *type, enum pmucnt_format format)
{
	struct report report;
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	report_init(&report);
	report_set_view(&report, type);
	report.view.format = format;
	report.view.function = "*";
	report.view.inlines = true;
	report_add_names(&report, block);
	report_add_block(&report, block);
	if (report.totals.selected.samples != block->nr_samples)
		abort();
	if (block->nr_samples)
		type->print(&report.view, &report.totals, out);
	report_clear(&report);
	fclose(out);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct view_type *const views[] = {
		&view_functions, &view_lines, &view_objects, &view_processes,
		&view_cgroups,	 &view_cpus,  &view_callers, &view_callees,
		&view_folded,	 &view_gmon,  &view_threads, &view_pprof,
	};
	struct block block;

	if (block_decode(&block, data, size)) {
		/* Made-up paths must not lead to this machine's files. */
		for (size_t i = 0; i < block.nr_objects; i++)
			if (block.objects[i].kind == PROFILE_OBJECT_FILE)
				block.objects[i].kind = PROFILE_OBJECT_OTHER;
		for (size_t i = 0; i < ARRAY_SIZE(views); i++)
			show(&block, views[i], size % (PMUCNT_FORMAT_JSON + 1));
	}
	block_clear(&block);
	return 0;
}
