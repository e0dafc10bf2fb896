/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Rows of cells, printed as an aligned table, CSV or JSON Lines.
 *
 * The output is the same in every locale. A table belongs to one thread at a
 * time; the functions that take no table may be called from any.
 */
#ifndef PMUCNT_TABLE_H
#define PMUCNT_TABLE_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <pmucnt/api.h>

PMUCNT_BEGIN_DECLS

/**
 * enum pmucnt_format - how rows are printed
 * @PMUCNT_FORMAT_TABLE: aligned columns under headings, for people
 * @PMUCNT_FORMAT_CSV: a line of keys, then a record for each row
 * @PMUCNT_FORMAT_JSON: JSON Lines, an object for each row
 */
enum pmucnt_format {
	PMUCNT_FORMAT_TABLE,
	PMUCNT_FORMAT_CSV,
	PMUCNT_FORMAT_JSON,
};

/* Column flags. They affect PMUCNT_FORMAT_TABLE only. */
#define PMUCNT_COLUMN_LEFT 0x1U /* align left rather than right */
#define PMUCNT_COLUMN_GROUPED 0x2U /* commas between thousands */

/* As many digits as it takes to read the same double back. */
#define PMUCNT_DECIMALS_EXACT (-1)

struct pmucnt_table;

/**
 * pmucnt_format_parse() - look up a format by name
 * @name: "table", "csv" or "json", in any letter case
 *
 * Return: an &enum pmucnt_format, or -EINVAL.
 */
PMUCNT_API int pmucnt_format_parse(const char *name);

/**
 * pmucnt_table_new() - make a table with no columns
 * @out: where to print; it stays the caller's and must outlive the table
 * @format: how to print
 * @table: receives the table
 *
 * Return: 0, -EINVAL or -ENOMEM.
 */
PMUCNT_API int pmucnt_table_new(FILE *out, enum pmucnt_format format, struct pmucnt_table **table);

/**
 * pmucnt_table_free() - free a table, dropping what was not flushed
 * @table: the table, or NULL
 */
PMUCNT_API void pmucnt_table_free(struct pmucnt_table *table);

/**
 * pmucnt_table_add_column() - append a column, before the first cell
 * @table: the table
 * @key: its name in CSV and JSON; copied
 * @heading: its name in an aligned table, or NULL to use @key; copied
 * @width: its least width in an aligned table, up to 1024; it grows to fit
 * @flags: PMUCNT_COLUMN_* flags
 *
 * A failure is also remembered, as described at pmucnt_table_end_row().
 *
 * Return: 0, -EINVAL, -ENOMEM, or -EBUSY after the first cell or flush.
 */
PMUCNT_API int pmucnt_table_add_column(struct pmucnt_table *table, const char *key,
				       const char *heading, unsigned int width, unsigned int flags);

/**
 * pmucnt_table_text() - fill the next cell with text
 * @table: the table
 * @text: any bytes, escaped as by pmucnt_text_escape(); NULL is missing
 */
PMUCNT_API void pmucnt_table_text(struct pmucnt_table *table, const char *text);

/**
 * pmucnt_table_u64() - fill the next cell with an unsigned integer
 * @table: the table
 * @value: the number
 */
PMUCNT_API void pmucnt_table_u64(struct pmucnt_table *table, uint64_t value);

/**
 * pmucnt_table_s64() - fill the next cell with a signed integer
 * @table: the table
 * @value: the number
 */
PMUCNT_API void pmucnt_table_s64(struct pmucnt_table *table, int64_t value);

/**
 * pmucnt_table_double() - fill the next cell with a real number
 * @table: the table
 * @value: the number; NaN and the infinities are missing
 * @decimals: digits after the point, up to 17, or PMUCNT_DECIMALS_EXACT
 */
PMUCNT_API void pmucnt_table_double(struct pmucnt_table *table, double value, int decimals);

/**
 * pmucnt_table_missing() - leave the next cell without a value
 * @table: the table
 *
 * It is "-" in an aligned table, empty in CSV and null in JSON.
 */
PMUCNT_API void pmucnt_table_missing(struct pmucnt_table *table);

/**
 * pmucnt_table_end_row() - finish a row; cells not filled are missing
 * @table: the table
 *
 * Rows are held until pmucnt_table_flush(), or until holding more would take
 * much memory. The first error on a table is remembered: nothing more is
 * printed, and this function and pmucnt_table_flush() return it from then on.
 *
 * Return: 0, -ENOMEM, -ERANGE if the row has more cells than there are
 * columns, or the error from writing.
 */
PMUCNT_API int pmucnt_table_end_row(struct pmucnt_table *table);

/**
 * pmucnt_table_flush() - print the finished rows and flush the stream
 * @table: the table, between rows
 *
 * Call it after each interval. CSV has its header once, even with no rows. An
 * aligned table has headings before its first row, and again whenever a column
 * had to grow; columns never shrink.
 *
 * Return: 0, -EBUSY in the middle of a row, or as pmucnt_table_end_row().
 */
PMUCNT_API int pmucnt_table_flush(struct pmucnt_table *table);

/**
 * pmucnt_table_repeat_headings() - print the headings again with the next rows
 * @table: the table; CSV and JSON are not affected
 */
PMUCNT_API void pmucnt_table_repeat_headings(struct pmucnt_table *table);

/**
 * pmucnt_text_escape() - make any bytes safe to print as one cell
 * @buf: receives the result, terminated and never cut inside a character
 * @size: the size of @buf, which may be 0
 * @format: where the text is going
 * @text: the text
 *
 * PMUCNT_FORMAT_TABLE is for terminals: control characters, those that reorder
 * text, and bytes that are not UTF-8 are spelled out in hexadecimal. CSV does
 * the same except for tabs and line ends, adds quotes where they are needed,
 * and puts an apostrophe before what a spreadsheet would take for a formula.
 * JSON gives a string with its quotes, and U+FFFD for bytes that are not UTF-8.
 *
 * Return: the length of the whole result, as snprintf() does. It is at most
 * six times that of @text, plus three.
 */
PMUCNT_API size_t pmucnt_text_escape(char *buf, size_t size, enum pmucnt_format format,
				     const char *text);

/**
 * pmucnt_text_print() - print text as pmucnt_text_escape() would make it
 * @out: the stream
 * @format: where the text is going
 * @text: the text
 *
 * Return: 0, or the error from writing.
 */
PMUCNT_API int pmucnt_text_print(FILE *out, enum pmucnt_format format, const char *text);

PMUCNT_END_DECLS

#endif /* PMUCNT_TABLE_H */
