// SPDX-License-Identifier: LGPL-2.1-or-later
/* The columns of a report. The tables hold no pointers, so they need no relocation at start-up. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "table/cell.h"
#include "util/clock.h"
#include "util/macros.h"
#include "util/text.h"
#include "print.h"

/* In the order of the machine-readable formats, which may only grow at the end. */
enum field {
	F_TIME,
	F_DURATION,
	F_PID,
	F_TYPE,
	F_GROUP,
	F_NAME,
	F_INSTRUMENT,
	F_KIND,
	F_UNIT,
	F_STATE,
	F_COUNT,
	F_COUNTED,
	F_VALUE,
	F_SELF,
	F_PERCENT,
	F_RATE,
	F_MEAN,
	F_MIN,
	F_MAX,
	F_BOUND,
	F_OVERHEAD,
	F_PUBLISHED,
	F_OPEN,
	FIELDS,
};

static const char keys[FIELDS][12] = {
	"time", "duration_ns", "pid",	"type",	   "group",    "name",	    "instrument", "kind",
	"unit", "state",       "count", "counted", "value",    "self",	    "percent",	  "rate",
	"mean", "min",	       "max",	"bound",   "overhead", "published", "open",
};

/* What people see. Each list ends with an empty heading. */
/* clang-format off */
static const struct column {
	uint8_t field;
	char heading[11];
} columns[SECTIONS][12] = {
	[SECTION_COUNTERS] = {
		{ F_GROUP, "GROUP" }, { F_NAME, "COUNTER" }, { F_VALUE, "VALUE" },
		{ F_UNIT, "UNIT" }, { F_PERCENT, "%" }, { F_RATE, "PER SECOND" },
		{ F_STATE, "NOTE" },
	},
	[SECTION_VALUES] = {
		{ F_GROUP, "GROUP" }, { F_NAME, "VALUE" }, { F_COUNT, "SAMPLES" },
		{ F_PERCENT, "%" }, { F_VALUE, "SUM" }, { F_MIN, "MIN" }, { F_MEAN, "MEAN" },
		{ F_MAX, "MAX" }, { F_UNIT, "UNIT" }, { F_STATE, "NOTE" },
	},
	[SECTION_REGIONS] = {
		{ F_GROUP, "GROUP" }, { F_NAME, "REGION" }, { F_INSTRUMENT, "INSTRUMENT" },
		{ F_COUNT, "CALLS" }, { F_VALUE, "TOTAL" }, { F_SELF, "SELF" },
		{ F_OVERHEAD, "OVERHEAD" }, { F_UNIT, "UNIT" }, { F_PERCENT, "%" },
		{ F_STATE, "NOTE" },
	},
};

/* clang-format on */

static const char types[][8] = { "counter", "value", "bucket", "region" };
static const char kinds[][10] = { "monotonic", "gauge", "constant" };
static const char units[][6] = { "count", "bytes", "ns", "ratio" };
static const char states[][12] = {
	"ok",	       "partial", "pending", "stale",	"disabled",
	"unsupported", "denied",  "starved", "unknown", "failed",
};

static const struct scale {
	char name[3];
	uint8_t digits;
	uint32_t divisor;
} scales[] = {
	[APP_SCALE_NONE] = { "", 0, 1 },	[APP_SCALE_K] = { "k", 3, 1000 },
	[APP_SCALE_M] = { "M", 6, 1000000 },	[APP_SCALE_MS] = { "ms", 6, 1000000 },
	[APP_SCALE_S] = { "s", 9, 1000000000 },
};

/* One line on its way to a table. */
struct pen {
	const struct pmucnt_app_report *report;
	const struct app_line *line;
	const struct pmucnt_app_row *row;
	struct pmucnt_table *table;
	bool for_people;
};

static bool for_people(const struct pmucnt_app_report *report)
{
	return report->format == PMUCNT_FORMAT_TABLE;
}

static struct pmucnt_table *table_of(const struct pmucnt_app_report *report,
				     enum app_section section)
{
	return report->tables[for_people(report) ? section : 0];
}

int pmucnt__print_open(struct pmucnt_app_report *report)
{
	int err = 0;

	for (int i = 0; i < (for_people(report) ? SECTIONS : 1) && !err; i++)
		err = pmucnt_table_new(report->out, report->format, &report->tables[i]);
	for (int field = 0; !for_people(report) && field < FIELDS && !err; field++)
		err = pmucnt_table_add_column(report->tables[0], keys[field], NULL, 0, 0);
	for (int i = 0; for_people(report) && i < SECTIONS; i++)
		for (const struct column *c = columns[i]; c->heading[0] && !err; c++)
			err = pmucnt_table_add_column(report->tables[i], c->heading, NULL, 0,
						      c->field <= F_STATE ? PMUCNT_COLUMN_LEFT :
									    PMUCNT_COLUMN_GROUPED);
	return err;
}

/* For people a dash means "not counted", so what does not apply is left blank. */
static void put_blank(const struct pen *pen)
{
	pmucnt_table_text(pen->table, pen->for_people ? "" : NULL);
}

static void put_real(const struct pen *pen, double value)
{
	const double size = __builtin_fabs(value);
	int decimals = size >= 1000 ? 0 : size >= 1 ? 2 : 4;

	if (size < 1e15 && value == (double)(int64_t)value)
		decimals = 0;
	else if (!pen->for_people || size < 1e-3 || size >= 1e15)
		decimals = PMUCNT_DECIMALS_EXACT;
	pmucnt_table_double(pen->table, value, decimals);
}

static void put_integer(const struct pen *pen, int64_t value, uint64_t flag)
{
	const struct scale *scale = &scales[pen->line->scale];
	const double scaled = (double)value / scale->divisor;

	if (!(pen->row->flags & flag))
		pmucnt_table_missing(pen->table);
	else if (!scale->digits)
		pmucnt_table_s64(pen->table, value);
	else
		pmucnt_table_double(pen->table, scaled,
				    pen->for_people ? MIN(decimals_for(scaled, 3), scale->digits) :
						      scale->digits);
}

/* The row's value or real, as it is printed, or NaN. */
static double amount_of(const struct pen *pen)
{
	if (pen->row->flags & PMUCNT_APP_HAS_VALUE)
		return (double)pen->row->value / scales[pen->line->scale].divisor;
	return pen->row->flags & PMUCNT_APP_HAS_REAL ? pen->row->real : NAN;
}

static void put_quotient(const struct pen *pen, double amount, double divisor)
{
	put_real(pen, divisor > 0 ? amount / divisor : NAN);
}

static void put_name(const struct pen *pen)
{
	char text[CELL_NUMBER_MAX + 8] = "  <= ";
	const size_t prefix = strlen(text);

	if (pen->for_people && pen->line->is_sum) {
		pmucnt_table_text(pen->table, "(total)");
	} else if (!pen->for_people || pen->row->type != PMUCNT_APP_BUCKET) {
		pmucnt_table_text(pen->table, pen->row->name);
	} else if (!isfinite(pen->row->bound)) {
		pmucnt_table_text(pen->table, "  above");
	} else {
		text[prefix + pmucnt__format_double(text + prefix, pen->row->bound,
						    PMUCNT_DECIMALS_EXACT)] = '\0';
		pmucnt_table_text(pen->table, text);
	}
}

static const char *unit_of(const struct pen *pen)
{
	if (pen->line->scale)
		return scales[pen->line->scale].name;
	return pen->for_people && pen->row->unit == PMUCNT_UNIT_COUNT ? "" : units[pen->row->unit];
}

static void put_note(const struct pen *pen)
{
	const struct pmucnt_app_row *row = pen->row;
	char note[128] = "", time[PMUCNT_TIME_SIZE];
	int len = 0;

	if (row->state != PMUCNT_APP_OK)
		len += snprintf(note + len, sizeof(note) - len, ", %s", states[row->state]);
	if (row->open)
		len += snprintf(note + len, sizeof(note) - len, ", %llu open",
				(unsigned long long)row->open);
	if (row->kind != PMUCNT_COUNTER_MONOTONIC)
		len += snprintf(note + len, sizeof(note) - len, ", %s", kinds[row->kind]);
	if (row->flags & PMUCNT_APP_IS_TOTAL)
		len += snprintf(note + len, sizeof(note) - len, ", total");
	if (row->published_ns)
		len += snprintf(note + len, sizeof(note) - len, ", as of %.23sZ",
				pmucnt_time_format(row->published_ns, time));
	pmucnt_table_text(pen->table, len ? note + 2 : "");
}

static bool applies(const struct pen *pen, enum field field)
{
	const enum pmucnt_app_type type = pen->row->type;
	const bool is_sum = pen->line->is_sum;

	switch (field) {
	case F_INSTRUMENT:
	case F_OVERHEAD:
		return pen->row->instrument;
	case F_COUNTED:
	case F_SELF:
		return pen->row->instrument && !is_sum;
	case F_COUNT:
		return type != PMUCNT_APP_COUNTER && !is_sum;
	case F_VALUE:
		return type != PMUCNT_APP_BUCKET;
	case F_UNIT:
		return type != PMUCNT_APP_BUCKET || !pen->for_people;
	case F_RATE:
		return type != PMUCNT_APP_BUCKET && pen->row->kind == PMUCNT_COUNTER_MONOTONIC;
	case F_MEAN:
		return type == PMUCNT_APP_VALUE || (pen->row->instrument && !is_sum &&
						    pen->row->kind == PMUCNT_COUNTER_MONOTONIC);
	case F_MIN:
	case F_MAX:
		return type == PMUCNT_APP_VALUE;
	case F_BOUND:
		return type == PMUCNT_APP_BUCKET;
	case F_PERCENT:
		return !isnan(pen->line->percent);
	case F_PUBLISHED:
		return pen->row->published_ns;
	case F_OPEN:
		return pen->row->flags & PMUCNT_APP_HAS_OPEN;
	default:
		return true;
	}
}

static void put_label(const struct pen *pen, enum field field)
{
	const struct pmucnt_app_row *row = pen->row;
	struct pmucnt_table *table = pen->table;

	switch (field) {
	case F_TIME:
		return pmucnt_table_text(table, pen->report->time);
	case F_DURATION:
		return pmucnt_table_u64(table, pen->report->snapshot->duration_ns);
	case F_PID:
		return pmucnt_table_u64(table, pen->report->snapshot->image->header.pid);
	case F_TYPE:
		return pmucnt_table_text(table, pen->line->is_sum ? "total" : types[row->type]);
	case F_GROUP:
		return pmucnt_table_text(table, row->group);
	case F_NAME:
		return put_name(pen);
	case F_INSTRUMENT:
		return pmucnt_table_text(table, row->instrument);
	case F_KIND:
		return pmucnt_table_text(table, kinds[row->kind]);
	case F_UNIT:
		return pmucnt_table_text(table, unit_of(pen));
	default:
		return pen->for_people ? put_note(pen) :
					 pmucnt_table_text(table, states[row->state]);
	}
}

static void put_count(const struct pen *pen, uint64_t count)
{
	if (pen->row->flags & PMUCNT_APP_HAS_COUNT)
		pmucnt_table_u64(pen->table, count);
	else
		pmucnt_table_missing(pen->table);
}

static void put_number(const struct pen *pen, enum field field)
{
	const struct pmucnt_app_row *row = pen->row;
	const bool has_range = row->flags & PMUCNT_APP_HAS_RANGE;
	char time[PMUCNT_TIME_SIZE];

	switch (field) {
	case F_COUNT:
		return put_count(pen, row->count);
	case F_COUNTED:
		return put_count(pen, row->counted);
	case F_VALUE:
		if (row->flags & PMUCNT_APP_HAS_REAL)
			return put_real(pen, row->real);
		return put_integer(pen, row->value, PMUCNT_APP_HAS_VALUE);
	case F_SELF:
		return put_integer(pen, row->self, PMUCNT_APP_HAS_SELF);
	case F_PERCENT:
		return pmucnt_table_double(pen->table, pen->line->percent, pen->for_people ? 1 : 3);
	case F_RATE:
		return put_quotient(pen, amount_of(pen), (double)row->duration_ns / NS_PER_S);
	case F_MEAN:
		return put_quotient(pen, amount_of(pen),
				    (double)(row->instrument ? row->counted : row->count));
	case F_MIN:
		return put_real(pen, has_range ? row->min : NAN);
	case F_MAX:
		return put_real(pen, has_range ? row->max : NAN);
	case F_BOUND:
		return put_real(pen, row->bound);
	case F_OVERHEAD:
		return put_integer(pen, row->overhead, PMUCNT_APP_HAS_OVERHEAD);
	case F_OPEN:
		return pmucnt_table_u64(pen->table, row->open);
	default:
		return pmucnt_table_text(pen->table, pmucnt_time_format(row->published_ns, time));
	}
}

static void put_field(const struct pen *pen, enum field field)
{
	if (!applies(pen, field))
		put_blank(pen);
	else if (field <= F_STATE)
		put_label(pen, field);
	else
		put_number(pen, field);
}

void pmucnt__print_line(const struct pmucnt_app_report *report, const struct app_line *line)
{
	const struct pen pen = {
		report, line, &line->row, table_of(report, line->section), for_people(report),
	};

	if (pen.for_people) {
		for (const struct column *c = columns[line->section]; c->heading[0]; c++)
			put_field(&pen, c->field);
	} else {
		for (enum field field = 0; field < FIELDS; field++)
			put_field(&pen, field);
	}
	pmucnt_table_end_row(pen.table);
}

void pmucnt__print_begin(struct pmucnt_app_report *report)
{
	const struct pmucnt_app_snapshot *snapshot = report->snapshot;
	const unsigned long long ms = (snapshot->duration_ns + NS_PER_MS / 2) / NS_PER_MS;

	pmucnt_time_format(snapshot->image->realtime_ns, report->time);
	if (!for_people(report))
		return;
	fprintf(report->out, "%sProcess %u, the %s %llu.%03llu s to %.23sZ\n",
		report->printed ? "\n" : "", snapshot->image->header.pid,
		snapshot->is_delta ? "last" : "whole", ms / 1000, ms % 1000, report->time);
	report->printed = true;
	for (int i = 0; i < SECTIONS; i++)
		pmucnt_table_repeat_headings(report->tables[i]);
}

int pmucnt__print_section(const struct pmucnt_app_report *report, enum app_section section)
{
	if (!for_people(report))
		return 0;
	fputc('\n', report->out);
	return pmucnt_table_flush(report->tables[section]);
}

int pmucnt__print_end(const struct pmucnt_app_report *report)
{
	return pmucnt_table_flush(report->tables[0]);
}
