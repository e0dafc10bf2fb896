/* SPDX-License-Identifier: GPL-2.0-only */
/* The metrics of -M, as gauges over the time between the last two reads. */
#ifndef EXPORTER_DERIVED_H
#define EXPORTER_DERIVED_H

#include "buffer.h"

/* A sample of @name for each of @chosen, and of busy time, that @row has. @labels come first. */
void derived_write_row(struct cli_buffer *out, const char *name, const char *labels,
		       const struct pmucnt_metrics *chosen, const struct pmucnt_rows *rows,
		       const struct pmucnt_row *row);
/* Those of each CPU or group in @rows, and of them all. */
void derived_write_cpus(struct cli_buffer *out, const struct pmucnt_metrics *chosen,
			const struct pmucnt_rows *rows);

#endif /* EXPORTER_DERIVED_H */
