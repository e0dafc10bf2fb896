/* SPDX-License-Identifier: GPL-2.0-only */
/* What top shows: the recent snapshots, and the figures of each group of CPUs. */
#ifndef TOP_MODEL_H
#define TOP_MODEL_H

#include "print.h"

#define HISTORY 60
#define MAX_METRICS 8

enum metric_kind {
	METRIC_GHZ,
	METRIC_RATE,
	METRIC_IPC,
};

struct metric {
	enum metric_kind kind;
	unsigned int event;
	char title[24];
	double scale; /* a round number that no level in any history is above */
};

/* One group of CPUs. A figure that was not counted is NAN. */
struct entry {
	int id;
	char name[PMUCNT_SET_NAME_SIZE];
	enum pmucnt_state state;
	double value[MAX_METRICS];
	/* Newest first. A rate is that of the average CPU, so that groups of any size compare. */
	float level[MAX_METRICS][HISTORY];
};

struct sample {
	struct pmucnt_snapshot *snapshot;
	bool baseline; /* it starts an interval without ending one */
};

struct model {
	struct cli_source *cli;
	enum pmucnt_level level;
	struct pmucnt_rows *rows;

	struct metric metrics[MAX_METRICS];
	unsigned int nr_metrics;

	struct entry total;
	struct entry *entries;
	unsigned int nr_entries;

	/* Oldest first. They are kept so that a new grouping has a history too. */
	struct sample samples[HISTORY + 1];
	unsigned int nr_samples;
};

void model_init(struct model *model, struct cli_source *cli, enum pmucnt_level level);
void model_free(struct model *model);
void model_push(struct model *model, const struct pmucnt_snapshot *snapshot, bool baseline);
/* Forget every sample. */
void model_clear(struct model *model);
void model_regroup(struct model *model, enum pmucnt_level level);
/* The newest snapshot, or NULL. */
const struct pmucnt_snapshot *model_latest(const struct model *model);

#endif /* TOP_MODEL_H */
