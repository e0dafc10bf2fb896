// SPDX-License-Identifier: GPL-2.0-only
/* The views that are tables: flat profiles, callers and callees. */
#include <string.h>

#include "array.h"
#include "print.h"
#include "selector.h"
#include "view.h"

enum field {
	FIELD_FUNCTION,
	FIELD_NEIGHBOUR,
	FIELD_OBJECT,
	FIELD_FILE,
	FIELD_UNIT,
	FIELD_TASK, /* a command or a cgroup */
	FIELD_THREAD,
	NR_TEXT_FIELDS,
	FIELD_NUMBER = NR_TEXT_FIELDS,
	FIELD_LINE, /* the number, where 0 is unknown */
	FIELD_PID, /* of a thread */
	FIELD_NONE,
};

/* Hashed as bytes, so it must have no padding. */
struct row_key {
	const char *text[NR_TEXT_FIELDS];
	unsigned long number, pid, inlined;
};

struct row {
	const struct row_key *key;
	const struct view_sum *sum;
};

struct column {
	const char *key;
	const char *heading;
	enum field field;
};

static struct view_sum *sum_of(struct view *view, const struct row_key *key)
{
	return intern_get(&view->sums, key, sizeof(*key));
}

static void add_row(struct view *view, const struct row_key *key, const struct hit *hit)
{
	view_sum_add(view, sum_of(view, key), hit, true);
}

static struct row_key function_key(const struct place *place)
{
	struct row_key key = { .inlined = place->inlined };

	key.text[FIELD_FUNCTION] = place->function;
	key.text[FIELD_OBJECT] = place->object;
	key.text[FIELD_UNIT] = place->unit;
	return key;
}

static void add_function(struct view *view, const struct hit *hit)
{
	for (size_t i = 0; i < hit->stack.depth; i++) {
		const struct row_key key = function_key(hit->stack.places[i]);

		view_sum_add(view, sum_of(view, &key), hit, !i);
	}
}

static void add_line(struct view *view, const struct hit *hit)
{
	struct row_key key = function_key(hit->stack.places[0]);

	key.text[FIELD_FILE] = hit->stack.places[0]->file;
	key.number = hit->stack.places[0]->line;
	add_row(view, &key, hit);
}

static void add_object(struct view *view, const struct hit *hit)
{
	add_row(view, &(struct row_key){ .text[FIELD_OBJECT] = hit->stack.places[0]->object }, hit);
}

static void add_process(struct view *view, const struct hit *hit)
{
	add_row(view, &(struct row_key){ .text[FIELD_TASK] = hit->command, .number = hit->pid },
		hit);
}

static void add_thread(struct view *view, const struct hit *hit)
{
	struct row_key key = { .number = hit->tid, .pid = hit->pid };

	key.text[FIELD_TASK] = hit->command;
	key.text[FIELD_THREAD] = hit->thread;
	add_row(view, &key, hit);
}

static void add_cgroup(struct view *view, const struct hit *hit)
{
	add_row(view, &(struct row_key){ .text[FIELD_TASK] = hit->cgroup }, hit);
}

static void add_cpu(struct view *view, const struct hit *hit)
{
	add_row(view, &(struct row_key){ .number = hit->cpu }, hit);
}

/* Sum by the frame @step away from the function's own, which is named @end if there is none. */
static void add_calls(struct view *view, const struct hit *hit, int step, const char *end)
{
	const struct stack *stack = &hit->stack;

	for (size_t i = 0; i < stack->depth; i++) {
		const size_t next = i + step;
		struct row_key key = {};

		if (!place_matches(view->function, stack->places[i]))
			continue;
		if (next < stack->depth)
			key = function_key(stack->places[next]);
		key.text[FIELD_NEIGHBOUR] = next < stack->depth ? key.text[FIELD_FUNCTION] : end;
		key.text[FIELD_FUNCTION] = stack->places[i]->function;
		add_row(view, &key, hit);
	}
}

static void add_callers(struct view *view, const struct hit *hit)
{
	add_calls(view, hit, 1, "[none]");
}

static void add_callees(struct view *view, const struct hit *hit)
{
	add_calls(view, hit, -1, "[self]");
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int order = view_sum_compare(a->sum, b->sum);

	for (size_t i = 0; !order && i < NR_TEXT_FIELDS; i++)
		order = strcmp(a->key->text[i] ?: "", b->key->text[i] ?: "");
	return order ?: COMPARE(a->key->number, b->key->number);
}

static struct row *sorted_rows(const struct view *view)
{
	struct row *rows = array_new(rows, view->sums.count);

	for (uint32_t i = 0; i < view->sums.count; i++)
		rows[i] = (struct row){ intern_key(&view->sums, i, NULL),
					intern_value(&view->sums, i) };
	qsort(rows, view->sums.count, sizeof(*rows), compare_rows);
	return rows;
}

/* The column that an inlined function is in, if the view has one. */
static enum field inlined_field(const struct view *view)
{
	if (view->type == &view_callers || view->type == &view_callees)
		return FIELD_NEIGHBOUR;
	return view->type == &view_functions || view->type == &view_lines ? FIELD_FUNCTION :
									    FIELD_NONE;
}

/* For programs, new columns go at the end. For people, long names do. */
static void add_columns(struct pmucnt_table *table, const struct view *view,
			const struct totals *totals)
{
	const bool human = view->format == PMUCNT_FORMAT_TABLE;

	if (!human)
		pmucnt_table_add_column(table, "event", NULL, 0, 0);
	pmucnt_table_add_column(table, "percent", view->type == &view_functions ? "Self%" : "%", 6,
				0);
	if (view->type == &view_functions)
		pmucnt_table_add_column(table, "total_percent", "Total%", 6, 0);
	pmucnt_table_add_column(table, "samples", "Samples", 0, PMUCNT_COLUMN_GROUPED);
	if (human)
		totals_add_ipc_columns(totals, table);
	else
		pmucnt_table_add_column(table, "period", NULL, 0, 0);
	for (const struct column *column = view->type->columns; column->key; column++)
		pmucnt_table_add_column(table, column->key, column->heading, 0,
					column->field < NR_TEXT_FIELDS ? PMUCNT_COLUMN_LEFT : 0);
	if (human)
		return;
	totals_add_ipc_columns(totals, table);
	if (view->inlines && inlined_field(view) != FIELD_NONE)
		pmucnt_table_add_column(table, "inlined", NULL, 0, 0);
}

static void put_function(struct pmucnt_table *table, const char *name, bool inlined)
{
	char *const text = cli_format("%s%s", name ?: "[unknown]", inlined ? " (inlined)" : "");

	pmucnt_table_text(table, text);
	free(text);
}

static void put_field(struct pmucnt_table *table, const struct view *view,
		      const struct row_key *key, enum field field)
{
	const char *text = field < NR_TEXT_FIELDS ? key->text[field] : NULL;
	const bool human = view->format == PMUCNT_FORMAT_TABLE;

	if (field == FIELD_NUMBER || (field == FIELD_LINE && key->number))
		pmucnt_table_u64(table, key->number);
	else if (field == FIELD_PID)
		pmucnt_table_u64(table, key->pid);
	else if (human && text && (field == FIELD_OBJECT || field == FIELD_FILE))
		pmucnt_table_text(table, basename(text));
	else if (human && (field == FIELD_FUNCTION || field == FIELD_NEIGHBOUR))
		put_function(table, text, key->inlined && field == inlined_field(view));
	else
		pmucnt_table_text(table, text);
}

static void put_row(struct pmucnt_table *table, const struct view *view, const struct row *row,
		    const struct totals *totals)
{
	const bool human = view->format == PMUCNT_FORMAT_TABLE;
	const struct view_sum *const sum = row->sum;

	if (!human)
		pmucnt_table_text(table, totals->event);
	totals_put_share(totals, table, sum->self.period);
	if (view->type == &view_functions)
		totals_put_share(totals, table, sum->total.period);
	pmucnt_table_u64(table, sum->self.samples);
	if (human)
		totals_put_ipc(totals, table, &sum->self, &sum->partner);
	else
		pmucnt_table_u64(table, sum->self.period);
	for (const struct column *column = view->type->columns; column->key; column++)
		put_field(table, view, row->key, column->field);
	if (!human)
		totals_put_ipc(totals, table, &sum->self, &sum->partner);
	if (!human && view->inlines && inlined_field(view) != FIELD_NONE)
		pmucnt_table_u64(table, row->key->inlined);
	cli_table_end_row(table);
}

static void print_table(const struct view *view, const struct totals *totals, FILE *out)
{
	struct row *rows = sorted_rows(view);
	struct pmucnt_table *table;

	cli_check(pmucnt_table_new(out, view->format, &table));
	if (view->format == PMUCNT_FORMAT_TABLE)
		totals_print_title(totals, out);
	add_columns(table, view, totals);
	/* A row that only the partner has hit has no share to show. */
	for (uint32_t i = 0; i < view->sums.count; i++)
		if (rows[i].sum->total.samples)
			put_row(table, view, &rows[i], totals);
	cli_table_close(table);
	free(rows);
}

#define TABLE_VIEW(name, needs, add, ...)                                                       \
	const struct view_type view_##name = { (needs) | WANT_PARTNER, sizeof(struct view_sum), \
					       add, print_table,                                \
					       (const struct column[]){ __VA_ARGS__, {} } }

/* Function names can be very long, so they come last. */
TABLE_VIEW(functions, NEED_STACK, add_function, { "object", "Object", FIELD_OBJECT },
	   { "function", "Function", FIELD_FUNCTION });
TABLE_VIEW(lines, NEED_LINE, add_line, { "object", "Object", FIELD_OBJECT },
	   { "file", "File", FIELD_FILE }, { "line", "Line", FIELD_LINE },
	   { "function", "Function", FIELD_FUNCTION });
TABLE_VIEW(objects, NEED_PLACE, add_object, { "object", "Object", FIELD_OBJECT });
TABLE_VIEW(processes, 0, add_process, { "pid", "PID", FIELD_NUMBER },
	   { "command", "Command", FIELD_TASK });
TABLE_VIEW(threads, 0, add_thread, { "pid", "PID", FIELD_PID }, { "tid", "TID", FIELD_NUMBER },
	   { "command", "Command", FIELD_TASK }, { "thread", "Thread", FIELD_THREAD });
TABLE_VIEW(cgroups, 0, add_cgroup, { "cgroup", "Cgroup", FIELD_TASK });
TABLE_VIEW(cpus, 0, add_cpu, { "cpu", "CPU", FIELD_NUMBER });
TABLE_VIEW(callers, NEED_STACK, add_callers, { "function", "Function", FIELD_FUNCTION },
	   { "caller", "Caller", FIELD_NEIGHBOUR }, { "caller_object", "Object", FIELD_OBJECT });
TABLE_VIEW(callees, NEED_STACK, add_callees, { "function", "Function", FIELD_FUNCTION },
	   { "callee", "Callee", FIELD_NEIGHBOUR }, { "callee_object", "Object", FIELD_OBJECT });
