// SPDX-License-Identifier: GPL-2.0-only
/* Rows as a table, CSV or JSON Lines. Documentation/show.md specifies the last two. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "print.h"

#define OUTPUT "standard output"

/* Wide enough for a second of a few CPUs, so that a live table seldom has to grow. */
#define COUNT_WIDTH 15
#define NAME_WIDTH 7
#define STATE_WIDTH 7

#define HUMAN_DECIMALS 2
#define MACHINE_DECIMALS 6

struct cli_printer {
	struct pmucnt_table *table;
	unsigned int nr_events;
	bool for_people;
	/* Whether rows can have several CPUs, and whether they get a total. */
	bool grouped;
	bool totalled;
	bool has_cycles;
	bool has_instructions;
	bool started;
};

bool cli_print_option(struct cli_print *print, int option, const char *value)
{
	static const char *const formats[] = { "table", "csv", "json", NULL };
	const char *levels[PMUCNT_LEVEL_MACHINE + 2] = {};

	switch (option) {
	case CLI_OPT_PER:
		for (int level = 0; level <= PMUCNT_LEVEL_MACHINE; level++)
			levels[level] = pmucnt_level_name(level);
		print->level = cli_parse_choice("--per", value, levels);
		return true;
	case CLI_OPT_FORMAT:
		print->format = cli_parse_choice("--format", value, formats);
		return true;
	default:
		return false;
	}
}

static bool overlaps(const struct pmucnt_cpuset *a, const struct pmucnt_cpuset *b)
{
	int cpu;

	pmucnt_cpuset_for_each(cpu, a) {
		if (pmucnt_cpuset_has(b, cpu))
			return true;
	}
	return false;
}

/* A configuration may be shared by machines of several sizes, so one empty set is no mistake. */
static void check_sets(const struct cli_source *cli)
{
	const struct pmucnt_cpuset *const cpus =
		cli->cpus ?: pmucnt_topology_cpus(pmucnt_source_topology(cli->source));

	if (!pmucnt_sets_count(cli->sets))
		cli_usage_error("--per set needs a set; name one with --set NAME=CPUS or --config");
	if (!pmucnt_cpuset_count(cpus))
		return;
	for (unsigned int i = 0; i < pmucnt_sets_count(cli->sets); i++) {
		if (overlaps(pmucnt_sets_cpus(cli->sets, i), cpus))
			return;
	}
	cli_usage_error("--per set: no set has any of the CPUs that are read");
}

struct pmucnt_rows *cli_rows_new(struct cli_source *cli, enum pmucnt_level level)
{
	struct pmucnt_rows_options options = { .size = sizeof(options), .level = level };
	struct pmucnt_rows *rows;

	if (level == PMUCNT_LEVEL_SET) {
		options.sets = cli_source_sets(cli);
		check_sets(cli);
	}
	cli_check(pmucnt_rows_new(cli->source, &options, &rows));
	return rows;
}

static bool has_event(const struct pmucnt_source *source, const char *event)
{
	for (unsigned int i = 0; i < pmucnt_source_nr_events(source); i++) {
		const char *const name = pmucnt_source_event_name(source, i);

		if (strcspn(name, ":") == strlen(event) && strncmp(name, event, strlen(event)) == 0)
			return true;
	}
	return false;
}

static void add_column(const struct cli_printer *printer, const char *key, unsigned int width,
		       unsigned int flags)
{
	pmucnt_table_add_column(printer->table, key, NULL, width, flags);
}

static void add_human_columns(const struct cli_printer *printer, const struct pmucnt_source *source,
			      enum pmucnt_level level)
{
	add_column(printer, pmucnt_level_name(level), NAME_WIDTH, PMUCNT_COLUMN_LEFT);
	if (printer->grouped)
		add_column(printer, "cpus", 0, 0);
	for (unsigned int i = 0; i < printer->nr_events; i++)
		add_column(printer, pmucnt_source_event_name(source, i), COUNT_WIDTH,
			   PMUCNT_COLUMN_GROUPED);
	if (printer->has_cycles)
		add_column(printer, "avg GHz", 0, 0);
	if (printer->has_cycles && printer->has_instructions)
		add_column(printer, "IPC", sizeof("10.00") - 1, 0);
	add_column(printer, "state", STATE_WIDTH, PMUCNT_COLUMN_LEFT);
}

static void add_machine_columns(const struct cli_printer *printer,
				const struct pmucnt_source *source)
{
	static const char *const keys[] = {
		"time", "duration_ns", "name", "state", "cpus", "cpus_counted",
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		add_column(printer, keys[i], 0, 0);
	for (unsigned int i = 0; i < printer->nr_events; i++)
		add_column(printer, pmucnt_source_event_name(source, i), 0, 0);
	add_column(printer, "ipc", 0, 0);
	add_column(printer, "avg_ghz", 0, 0);
	for (unsigned int i = 0; i < printer->nr_events; i++) {
		char *key;

		if (asprintf(&key, "%s_running_ns", pmucnt_source_event_name(source, i)) < 0)
			cli_die("out of memory");
		add_column(printer, key, 0, 0);
		free(key);
	}
}

struct cli_printer *cli_printer_new(const struct cli_print *print,
				    const struct pmucnt_source *source)
{
	struct cli_printer *const printer = cli_check_alloc(calloc(1, sizeof(*printer)));

	if (pmucnt_table_new(stdout, print->format, &printer->table))
		cli_die("out of memory");
	printer->nr_events = pmucnt_source_nr_events(source);
	printer->for_people = print->format == PMUCNT_FORMAT_TABLE;
	printer->grouped = print->level != PMUCNT_LEVEL_CPU;
	printer->totalled = printer->for_people && print->level != PMUCNT_LEVEL_MACHINE;
	printer->has_cycles = has_event(source, "cycles");
	printer->has_instructions = has_event(source, "instructions");

	if (printer->for_people)
		add_human_columns(printer, source, print->level);
	else
		add_machine_columns(printer, source);
	return printer;
}

static void check_write(int err)
{
	if (err)
		cli_write_failed(OUTPUT, -err);
}

static void put_counts(const struct cli_printer *printer, const struct pmucnt_row *row)
{
	for (unsigned int event = 0; event < printer->nr_events; event++) {
		uint64_t count;

		if (pmucnt_row_count(row, event, &count))
			pmucnt_table_u64(printer->table, count);
		else
			pmucnt_table_missing(printer->table);
	}
}

/* Say how partial a row is: on how many CPUs it was counted, and for how much of their time. */
static void put_human_state(const struct cli_printer *printer, const struct pmucnt_row *row)
{
	const enum pmucnt_state state = pmucnt_row_state(row);
	unsigned int event = 0, cpus;
	char text[80] = "partial";
	uint64_t running_ns, enabled_ns;

	if (state != PMUCNT_STATE_PARTIAL) {
		pmucnt_table_text(printer->table, pmucnt_state_name(state));
		return;
	}
	while (pmucnt_row_event_state(row, event) != PMUCNT_STATE_PARTIAL)
		event++;
	cpus = pmucnt_row_event_cpus(row, event);
	running_ns = pmucnt_row_running_ns(row, event);
	enabled_ns = pmucnt_row_enabled_ns(row, event);

	if (cpus < pmucnt_row_cpus(row))
		snprintf(text, sizeof(text), "partial (%u of %u CPUs)", cpus, pmucnt_row_cpus(row));
	else if (running_ns < enabled_ns)
		snprintf(text, sizeof(text), "partial (%u%% of the time)",
			 (unsigned int)(99.999 * (double)running_ns / (double)enabled_ns));
	pmucnt_table_text(printer->table, text);
}

static void put_human_row(const struct cli_printer *printer, const struct pmucnt_row *row)
{
	pmucnt_table_text(printer->table, pmucnt_row_name(row));
	if (printer->grouped)
		pmucnt_table_u64(printer->table, pmucnt_row_cpus(row));
	put_counts(printer, row);
	if (printer->has_cycles)
		pmucnt_table_double(printer->table, pmucnt_row_ghz(row), HUMAN_DECIMALS);
	if (printer->has_cycles && printer->has_instructions)
		pmucnt_table_double(printer->table, pmucnt_row_ipc(row), HUMAN_DECIMALS);
	put_human_state(printer, row);
	check_write(pmucnt_table_end_row(printer->table));
}

static void put_machine_row(const struct cli_printer *printer, const struct pmucnt_row *row,
			    const char *time)
{
	struct pmucnt_table *const table = printer->table;

	pmucnt_table_text(table, time);
	pmucnt_table_u64(table, pmucnt_row_duration_ns(row));
	pmucnt_table_text(table, pmucnt_row_name(row));
	pmucnt_table_text(table, pmucnt_state_name(pmucnt_row_state(row)));
	pmucnt_table_u64(table, pmucnt_row_cpus(row));
	pmucnt_table_u64(table, pmucnt_row_cpus_counted(row));
	put_counts(printer, row);
	pmucnt_table_double(table, pmucnt_row_ipc(row), MACHINE_DECIMALS);
	pmucnt_table_double(table, pmucnt_row_ghz(row), MACHINE_DECIMALS);
	for (unsigned int event = 0; event < printer->nr_events; event++)
		pmucnt_table_u64(table, pmucnt_row_running_ns(row, event));
	check_write(pmucnt_table_end_row(table));
}

static void put_title(struct cli_printer *printer, const struct pmucnt_rows *rows,
		      const char *title, const char *time)
{
	const uint64_t ms = (pmucnt_rows_duration_ns(rows) + CLI_NS_PER_MS / 2) / CLI_NS_PER_MS;

	if (printer->started)
		putchar('\n');
	if (title) {
		pmucnt_text_print(stdout, PMUCNT_FORMAT_TABLE, title);
		fputs(": ", stdout);
	}
	printf("%llu.%03u s to %.*sZ\n", (unsigned long long)(ms / 1000), (unsigned int)(ms % 1000),
	       (int)sizeof("YYYY-MM-DDThh:mm:ss.mmm") - 1, time);
	pmucnt_table_repeat_headings(printer->table);
	printer->started = true;
}

void cli_printer_rows(struct cli_printer *printer, const struct pmucnt_rows *rows,
		      const char *title)
{
	char time[PMUCNT_TIME_SIZE];

	pmucnt_time_format(pmucnt_rows_realtime_ns(rows), time);
	if (!printer->for_people) {
		for (unsigned int i = 0; i < pmucnt_rows_count(rows); i++)
			put_machine_row(printer, pmucnt_rows_get(rows, i), time);
		return;
	}

	put_title(printer, rows, title, time);
	for (unsigned int i = 0; i < pmucnt_rows_count(rows); i++)
		put_human_row(printer, pmucnt_rows_get(rows, i));
	if (printer->totalled)
		put_human_row(printer, pmucnt_rows_total(rows));
	/* The next title must not overtake these rows. */
	cli_printer_flush(printer);
}

void cli_printer_flush(struct cli_printer *printer)
{
	check_write(pmucnt_table_flush(printer->table));
}

void cli_printer_close(struct cli_printer *printer)
{
	cli_printer_flush(printer);
	pmucnt_table_free(printer->table);
	free(printer);
}
