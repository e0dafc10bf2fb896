// SPDX-License-Identifier: GPL-2.0-only
#include "syntax.h"

void write_family(struct cli_buffer *out, const char *name, const char *type, const char *help)
{
	cli_put(out, "# HELP ");
	cli_put(out, name);
	cli_put(out, " ");
	cli_put(out, help);
	cli_put(out, "\n# TYPE ");
	cli_put(out, name);
	cli_put(out, " ");
	cli_put(out, type);
	cli_put(out, "\n");
}

/* One byte that is not UTF-8 would fail the whole scrape, so such bytes are spelled out first. */
void write_first_label(struct cli_buffer *out, const char *name, const char *value)
{
	char text[6 * LABEL_MAX + 4];

	pmucnt_text_escape(text, sizeof(text), PMUCNT_FORMAT_TABLE, value);
	cli_put(out, name);
	cli_put(out, "=\"");
	for (const char *at = text; *at;) {
		const size_t plain = strcspn(at, "\"\\");

		cli_put_bytes(out, at, plain);
		at += plain;
		if (*at)
			cli_put_format(out, "\\%c", *at++);
	}
	cli_put(out, "\"");
}

void write_label(struct cli_buffer *out, const char *name, const char *value)
{
	cli_put(out, ",");
	write_first_label(out, name, value);
}

void end_count(struct cli_buffer *out, uint64_t count)
{
	cli_put(out, "} ");
	cli_put_number(out, count);
	cli_put(out, "\n");
}

void end_seconds(struct cli_buffer *out, uint64_t ns)
{
	cli_put(out, "} ");
	cli_put_seconds(out, ns, 0);
	cli_put(out, "\n");
}
