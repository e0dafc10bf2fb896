// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "derived.h"
#include "syntax.h"

void derived_write_row(struct cli_buffer *out, const char *name, const char *labels,
		       const struct pmucnt_metrics *chosen, const struct pmucnt_rows *rows,
		       const struct pmucnt_row *row)
{
	const struct pmucnt_metric *metric;

	for (unsigned int i = 0; row && (metric = pmucnt_rows_metric(rows, i)); i++) {
		const double value = pmucnt_row_metric(row, i);

		/* A key has only letters, digits and underscores. */
		if (!isnan(value) && (pmucnt_metrics_find(chosen, metric->key) >= 0 ||
				      (metric->flags & PMUCNT_METRIC_BUSY)))
			cli_put_format(out, "%s{%s%smetric=\"%s\"} %.9g\n", name, labels,
				       *labels ? "," : "", metric->key, value);
	}
}

void derived_write_cpus(struct cli_buffer *out, const struct pmucnt_metrics *chosen,
			const struct pmucnt_rows *rows)
{
	static const char machine[] = "pmucnt_machine_metric";
	const bool of_cpus = pmucnt_rows_kind(rows) == pmucnt_kind_get(PMUCNT_LEVEL_CPU);
	const char *const name = of_cpus ? "pmucnt_cpu_metric" : "pmucnt_group_metric";

	write_family(out, name, "gauge", "A metric of -M, between the last two reads.");
	for (unsigned int i = 0; i < pmucnt_rows_count(rows); i++) {
		const struct pmucnt_row *const row = pmucnt_rows_get(rows, i);
		/* The names of groups are of letters, digits and a few marks. */
		char *const labels = of_cpus ? cli_format("cpu=\"%d\"", pmucnt_row_id(row)) :
					       cli_format("group=\"%s\"", pmucnt_row_name(row));

		derived_write_row(out, name, labels, chosen, rows, row);
		free(labels);
	}
	write_family(out, machine, "gauge", "The same over all the CPUs.");
	derived_write_row(out, machine, "", chosen, rows, pmucnt_rows_total(rows));
}
