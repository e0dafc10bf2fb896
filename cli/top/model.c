// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

/* Whether @name is @base, with or without modifiers. */
static bool is_event(const char *name, const char *base)
{
	const size_t length = strcspn(name, ":");

	return length == strlen(base) && !strncmp(name, base, length);
}

static int find_event(const struct pmucnt_source *source, const char *base)
{
	for (unsigned int i = 0; i < pmucnt_source_nr_events(source); i++)
		if (is_event(pmucnt_source_event_name(source, i), base))
			return (int)i;
	return -1;
}

static void add_metric(struct model *model, enum metric_kind kind, int event, const char *title)
{
	struct metric *metric = &model->metrics[model->nr_metrics++];
	const char *name = pmucnt_source_event_name(model->cli->source, event);
	const char *modifiers = name + strcspn(name, ":");

	metric->kind = kind;
	metric->event = event;
	metric->scale = 1;
	if (title)
		snprintf(metric->title, sizeof(metric->title), "%s%.3s", title, modifiers);
	else
		snprintf(metric->title, sizeof(metric->title), "%.20s/s", name);
}

static void choose_metrics(struct model *model)
{
	const struct pmucnt_source *source = model->cli->source;
	const int nr_events = (int)pmucnt_source_nr_events(source);
	const int instructions = find_event(source, "instructions");
	const int cycles = find_event(source, "cycles");

	if (cycles >= 0)
		add_metric(model, METRIC_GHZ, cycles, "Avg GHz");
	if (instructions >= 0)
		add_metric(model, METRIC_RATE, instructions, "Instr/s");
	if (cycles >= 0 && instructions >= 0)
		add_metric(model, METRIC_IPC, cycles, "IPC");
	for (int i = 0; i < nr_events && model->nr_metrics < MAX_METRICS; i++)
		if (i != cycles && i != instructions)
			add_metric(model, METRIC_RATE, i, NULL);
}

static double metric_value(const struct metric *metric, const struct pmucnt_row *row)
{
	if (metric->kind == METRIC_GHZ)
		return pmucnt_row_ghz(row);
	if (metric->kind == METRIC_IPC)
		return pmucnt_row_ipc(row);
	return pmucnt_row_rate(row, metric->event);
}

static void entry_reset(struct entry *entry)
{
	entry->state = PMUCNT_STATE_STALE;
	for (unsigned int m = 0; m < MAX_METRICS; m++) {
		entry->value[m] = NAN;
		for (unsigned int age = 0; age < HISTORY; age++)
			entry->level[m][age] = NAN;
	}
}

static void entry_update(struct entry *entry, const struct model *model,
			 const struct pmucnt_row *row)
{
	entry->id = pmucnt_row_id(row);
	entry->state = pmucnt_row_state(row);
	snprintf(entry->name, sizeof(entry->name), "%s", pmucnt_row_name(row));

	for (unsigned int m = 0; m < model->nr_metrics; m++) {
		const struct metric *metric = &model->metrics[m];
		float *level = entry->level[m];
		double value = metric_value(metric, row);

		entry->value[m] = value;
		if (metric->kind == METRIC_RATE && !isnan(value))
			value /= pmucnt_row_event_cpus(row, metric->event);
		memmove(level + 1, level, (HISTORY - 1) * sizeof(*level));
		level[0] = (float)value;
	}
}

static const struct entry *find_entry(const struct model *model, int id)
{
	for (unsigned int i = 0; i < model->nr_entries; i++)
		if (model->entries[i].id == id)
			return &model->entries[i];
	return NULL;
}

static bool entries_match_rows(const struct model *model)
{
	if (model->nr_entries != pmucnt_rows_count(model->rows))
		return false;
	for (unsigned int i = 0; i < model->nr_entries; i++)
		if (model->entries[i].id != pmucnt_row_id(pmucnt_rows_get(model->rows, i)))
			return false;
	return true;
}

/* Hotplug can add and remove groups. Those that remain keep their history. */
static void rebuild_entries(struct model *model)
{
	const unsigned int count = pmucnt_rows_count(model->rows);
	struct entry *entries = cli_check_alloc(calloc(count + 1, sizeof(*entries)));

	for (unsigned int i = 0; i < count; i++) {
		const int id = pmucnt_row_id(pmucnt_rows_get(model->rows, i));
		const struct entry *old = find_entry(model, id);

		if (old)
			entries[i] = *old;
		else
			entry_reset(&entries[i]);
	}
	free(model->entries);
	model->entries = entries;
	model->nr_entries = count;
}

/* Add the interval that ends at the sample @index, if there is one. */
static void add_interval(struct model *model, unsigned int index)
{
	const struct sample *samples = model->samples;

	if (!index || samples[index].baseline)
		return;
	cli_check(pmucnt_rows_update(model->rows, samples[index - 1].snapshot,
				     samples[index].snapshot));
	if (!entries_match_rows(model))
		rebuild_entries(model);
	for (unsigned int i = 0; i < model->nr_entries; i++)
		entry_update(&model->entries[i], model, pmucnt_rows_get(model->rows, i));
	entry_update(&model->total, model, pmucnt_rows_total(model->rows));
}

/* The next number with one significant digit. A peak within 1% of one does not move it on. */
static double round_scale(double peak)
{
	double unit;

	if (peak <= 0)
		return 1;
	unit = pow(10, floor(log10(peak)));
	return ceil(peak * 0.99 / unit) * unit;
}

static void rescale(struct model *model)
{
	for (unsigned int m = 0; m < model->nr_metrics; m++) {
		float peak = 0;

		for (unsigned int i = 0; i < model->nr_entries; i++)
			for (unsigned int age = 0; age < HISTORY; age++)
				if (model->entries[i].level[m][age] > peak)
					peak = model->entries[i].level[m][age];
		model->metrics[m].scale = round_scale(peak);
	}
}

void model_push(struct model *model, const struct pmucnt_snapshot *snapshot, bool baseline)
{
	struct sample *sample;

	if (model->nr_samples == ARRAY_SIZE(model->samples)) {
		const struct sample oldest = model->samples[0];

		memmove(model->samples, model->samples + 1, HISTORY * sizeof(oldest));
		model->samples[--model->nr_samples] = oldest;
	}
	sample = &model->samples[model->nr_samples];
	if (!sample->snapshot)
		cli_check(pmucnt_snapshot_new(&sample->snapshot));
	cli_check(pmucnt_snapshot_copy(sample->snapshot, snapshot));
	sample->baseline = baseline;
	add_interval(model, model->nr_samples++);
	rescale(model);
}

void model_regroup(struct model *model, enum pmucnt_level level)
{
	pmucnt_rows_free(model->rows);
	model->rows = cli_rows_new(model->cli, level);
	model->level = level;
	model->nr_entries = 0;
	entry_reset(&model->total);
	for (unsigned int i = 0; i < model->nr_samples; i++)
		add_interval(model, i);
	rescale(model);
}

void model_clear(struct model *model)
{
	model->nr_samples = 0;
	model_regroup(model, model->level);
}

const struct pmucnt_snapshot *model_latest(const struct model *model)
{
	return model->nr_samples ? model->samples[model->nr_samples - 1].snapshot : NULL;
}

void model_init(struct model *model, struct cli_source *cli, enum pmucnt_level level)
{
	*model = (struct model){ .cli = cli };
	choose_metrics(model);
	model_regroup(model, level);
}

void model_free(struct model *model)
{
	for (size_t i = 0; i < ARRAY_SIZE(model->samples); i++)
		pmucnt_snapshot_free(model->samples[i].snapshot);
	pmucnt_rows_free(model->rows);
	free(model->entries);
}
