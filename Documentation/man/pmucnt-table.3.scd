pmucnt-table(3)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

pmucnt-table - print rows as an aligned table, CSV or JSON Lines

# SYNOPSIS

```
#include <pmucnt.h>

int pmucnt_format_parse(const char *name);
int pmucnt_table_new(FILE *out, enum pmucnt_format format,
        struct pmucnt_table **table);
int pmucnt_table_add_column(struct pmucnt_table *table, const char *key,
        const char *heading, unsigned int width, unsigned int flags);
void pmucnt_table_text(struct pmucnt_table *table, const char *text);
void pmucnt_table_u64(struct pmucnt_table *table, uint64_t value);
void pmucnt_table_s64(struct pmucnt_table *table, int64_t value);
void pmucnt_table_double(struct pmucnt_table *table, double value,
        int decimals);
void pmucnt_table_missing(struct pmucnt_table *table);
int pmucnt_table_end_row(struct pmucnt_table *table);
int pmucnt_table_flush(struct pmucnt_table *table);
void pmucnt_table_repeat_headings(struct pmucnt_table *table);
void pmucnt_table_free(struct pmucnt_table *table);

size_t pmucnt_text_escape(char *buf, size_t size, enum pmucnt_format format,
        const char *text);
int pmucnt_text_print(FILE *out, enum pmucnt_format format, const char *text);
```

Link with *-lpmucnt*.

# DESCRIPTION

Add the columns, fill each row's cells in order, end the row, and flush after
each interval. The bytes are the same in every locale. A missing cell, NaN or
infinity is *-* in a table, empty in CSV and *null* in JSON.

Text stays text. In a table and in CSV, control characters and bytes that are
not UTF-8 are spelled out in hexadecimal. CSV keeps tabs and line ends inside
quotes, and puts an apostrophe before what a spreadsheet would take for a
formula. JSON has U+FFFD for bytes that are not UTF-8. The last two functions
do this for text outside a table. _<pmucnt/table.h>_ gives each contract.

# RETURN VALUE

Failures are a negative errno. A table remembers its first, so it is enough to
check each flush.

# SEE ALSO

*pmucnt-app*(3)
