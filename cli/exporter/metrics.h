/* SPDX-License-Identifier: GPL-2.0-only */
/* The metrics, in Prometheus's text format. */
#ifndef EXPORTER_METRICS_H
#define EXPORTER_METRICS_H

#include "buffer.h"
#include "reader.h"

/* With @node_names, the totals are also written under node_exporter's names. */
void metrics_write(struct cli_buffer *out, const struct reader *reader, bool node_names);

#endif /* EXPORTER_METRICS_H */
