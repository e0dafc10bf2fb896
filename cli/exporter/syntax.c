// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "syntax.h"

void write_family(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* One byte that is not UTF-8 would fail the whole scrape, so such bytes are spelled out first. */
void write_first_label(FILE *out, const char *name, const char *value)
{
	char text[6 * LABEL_MAX + 4];

	pmucnt_text_escape(text, sizeof(text), PMUCNT_FORMAT_TABLE, value);
	fputs(name, out);
	fputs("=\"", out);
	for (const char *at = text; *at;) {
		const size_t plain = strcspn(at, "\"\\");

		fwrite(at, 1, plain, out);
		at += plain;
		if (*at)
			fprintf(out, "\\%c", *at++);
	}
	fputc('"', out);
}

void write_label(FILE *out, const char *name, const char *value)
{
	fputc(',', out);
	write_first_label(out, name, value);
}

void end_seconds(FILE *out, uint64_t ns)
{
	fprintf(out, " %" PRIu64 ".%09" PRIu64 "\n", ns / NS_PER_S, ns % NS_PER_S);
}
