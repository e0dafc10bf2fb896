// SPDX-License-Identifier: GPL-2.0-only
#include "cli.h"
#include "ranges.h"
#include "tables.h"

/* At this size everything is forgotten, and read again as it is needed. */
#define SIZE_MAX_BYTES (128 << 20)
#define ROW_BYTES 96

struct table {
	struct ranges rows; /* from offsets to rules, or to NULL */
	bool unreadable;
};

static void forget(struct tables *tables)
{
	for (uint32_t i = 0; i < tables->objects.count; i++) {
		struct table *const table = intern_value(&tables->objects, i);

		ranges_clear(&table->rows);
	}
	intern_clear(&tables->rules);
	tables->size = 0;
}

static const struct rules *keep(struct tables *tables, const struct rules *rules)
{
	bool added;
	const uint32_t id = intern_add(&tables->rules, rules, rules_size(rules), &added);

	tables->size += added ? rules_size(rules) : 0;
	return intern_key(&tables->rules, id, NULL);
}

static const struct rules *read_row(struct tables *tables, struct table *table,
				    const struct object *object, uint64_t offset)
{
	struct reader_answer answer;
	const struct rules *rules;

	if (!reader_ask(&tables->reader, object, offset, &answer)) {
		cli_warn("%s: its unwind table could not be read", object->stored.name);
		table->unreadable = true;
		return NULL;
	}
	if (tables->size >= SIZE_MAX_BYTES)
		forget(tables);
	rules = answer.size ? keep(tables, &answer.rules) : NULL;
	ranges_add(&table->rows, offset, answer.size ?: 1, 0, rules);
	tables->size += ROW_BYTES;
	return rules;
}

const struct rules *tables_find(struct tables *tables, const struct object *object, uint64_t offset)
{
	const struct range *row;
	struct table *table;

	tables->objects.value_size = sizeof(*table);
	table = intern_get(&tables->objects, &object->id, sizeof(object->id));
	row = ranges_find(&table->rows, offset);
	if (row)
		return row->data;
	return table->unreadable || object->fd < 0 ? NULL : read_row(tables, table, object, offset);
}

void tables_clear(struct tables *tables)
{
	reader_stop(&tables->reader);
	forget(tables);
	intern_clear(&tables->objects);
}
