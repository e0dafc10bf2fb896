// SPDX-License-Identifier: GPL-2.0-only
/* Folded stacks, "command;outer;inner PERIOD", as flame graph tools read them. */
#include <inttypes.h>
#include <string.h>

#include "array.h"
#include "view.h"

/* Unknown code is named after its object. */
struct folded_frame {
	const char *function;
	const char *object;
};

struct line {
	char *text;
	uint64_t period;
};

static void add(struct view *view, const struct hit *hit)
{
	struct folded_frame *key = array_new(key, hit->stack.depth + 1);
	size_t depth = 0;

	key[depth++] = (struct folded_frame){ .function = hit->command ?: "[unknown]" };
	for (size_t i = hit->stack.depth; i--;)
		key[depth++] = (struct folded_frame){ hit->stack.places[i]->function,
						      hit->stack.places[i]->object };
	weight_add(intern_get(&view->sums, key, depth * sizeof(*key)), hit->period);
	free(key);
}

/* The format has no quoting, so a semicolon in a name becomes a colon. */
static void put_name(FILE *out, const char *name)
{
	char *copy = cli_check_alloc(strdup(name));

	for (char *at = copy; (at = strchr(at, ';'));)
		*at = ':';
	pmucnt_text_print(out, PMUCNT_FORMAT_TABLE, copy);
	free(copy);
}

static char *fold(const struct folded_frame *frames, size_t depth)
{
	char *text = NULL;
	size_t size;
	FILE *out = cli_check_alloc(open_memstream(&text, &size));

	for (size_t i = 0; i < depth; i++) {
		const char *name = frames[i].function ?: basename(frames[i].object);
		const bool bracket = !frames[i].function && name[0] != '[';

		fputs(i ? ";" : "", out);
		fputs(bracket ? "[" : "", out);
		put_name(out, name);
		fputs(bracket ? "]" : "", out);
	}
	return cli_check_alloc(fclose(out) ? NULL : text);
}

static int compare_lines(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return strcmp(a->text, b->text);
}

static void print(const struct view *view, const struct totals *totals, FILE *out)
{
	const uint32_t count = view->sums.count;
	struct line *lines = array_new(lines, count);

	for (uint32_t i = 0; i < count; i++) {
		const struct weight *weight = intern_value(&view->sums, i);
		size_t size;
		const struct folded_frame *frames = intern_key(&view->sums, i, &size);

		lines[i] = (struct line){ fold(frames, size / sizeof(*frames)),
					  view->by_samples ? weight->samples : weight->period };
	}
	qsort(lines, count, sizeof(*lines), compare_lines);
	for (uint32_t i = 0; i < count; i++) {
		if (i + 1 < count && !compare_lines(&lines[i], &lines[i + 1]))
			lines[i + 1].period = add_saturating(lines[i + 1].period, lines[i].period);
		else
			fprintf(out, "%s %" PRIu64 "\n", lines[i].text, lines[i].period);
		free(lines[i].text);
	}
	free(lines);
}

const struct view_type view_folded = { NEED_STACK, sizeof(struct weight), add, print, NULL };
