// SPDX-License-Identifier: GPL-2.0-only
/* Source files and functions, with each line's share. A line's total includes what it called. */
#include <string.h>

#include "array.h"
#include "listing.h"
#include "print.h"
#include "selector.h"
#include "view.h"

#define HOTTEST_LINES 10
#define TAB_WIDTH 8

struct line_key {
	const char *file;
	unsigned long number;
};

struct source;

/* A line that was on a sampled stack. */
struct line {
	struct view_sum sum;
	const struct place *place; /* one of those on it */
	bool by_file; /* its whole file was asked for */
	const struct source *source;
};

struct source {
	const char *name;
	struct view_sum sum;
	const struct line *lines; /* in order */
	size_t nr_lines;
	struct listing listing;
	bool *shown; /* for each line of the listing, from 1 */
};

struct printer {
	const struct view *view;
	const struct totals *totals;
	struct pmucnt_table *table;
	bool human;
	bool names_file;
};

static void add(struct view *view, const struct hit *hit)
{
	for (size_t i = 0; i < hit->stack.depth; i++) {
		const struct place *const place = hit->stack.places[i];
		const struct line_key key = { place->file, place->line };

		for (size_t n = 0; place->file && place->line && n < view->annotated.count; n++) {
			const bool by_file = path_matches(view->annotated.words[n], place->file);
			struct line *line;

			if (!by_file && !place_matches(view->annotated.words[n], place))
				continue;
			line = intern_get(&view->sums, &key, sizeof(key));
			line->place = line->place ?: place;
			line->by_file |= by_file;
			view_sum_add(view, &line->sum, hit, !i);
		}
	}
}

static int compare_places(const void *left, const void *right)
{
	const struct place *a = ((const struct line *)left)->place;
	const struct place *b = ((const struct line *)right)->place;

	return strcmp(a->file, b->file) ?: COMPARE(a->line, b->line);
}

static int compare_lines(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	return view_sum_compare(&a->sum, &b->sum) ?: compare_places(a, b);
}

static int compare_sources(const void *left, const void *right)
{
	const struct source *a = left, *b = right;

	return view_sum_compare(&a->sum, &b->sum) ?: strcmp(a->name, b->name);
}

static struct extent extent_of(const struct place *place)
{
	if (!place->binary)
		return (struct extent){};
	return binary_extent(place->binary, place->address,
			     place->inlined ? place->level : SIZE_MAX);
}

static void show_lines(struct source *source, size_t first, size_t last)
{
	for (size_t number = first; number <= MIN(last, source->listing.count); number++)
		source->shown[number] = true;
}

static void read_source(struct source *source, const struct view *view)
{
	const struct line *const first = source->lines, *const end = first + source->nr_lines;

	listing_read(&source->listing, first->place, &view->source_dirs,
		     extent_of(first->place).directory);
	source->shown = array_new(source->shown, source->listing.count + 1);
	for (const struct line *line = first; line < end; line++) {
		const struct extent extent = extent_of(line->place);

		if (line->by_file) {
			show_lines(source, 1, SIZE_MAX);
			return;
		}
		/* Without the binary, all that is known of a function is where its samples fell. */
		if (extent.file && !strcmp(extent.file, source->name))
			show_lines(source, extent.first, extent.last);
		else if (line > first && line[-1].place->function == line->place->function)
			show_lines(source, line[-1].place->line, line->place->line);
	}
}

/* @lines are in order of file and number. The hottest file comes first. */
static struct source *group_lines(struct line *lines, size_t nr_lines, size_t *count)
{
	struct source *sources = NULL;

	for (const struct line *line = lines; line < lines + nr_lines; line++) {
		struct source *source;

		if (line == lines || line[-1].place->file != line->place->file)
			*array_push(sources, *count) = (struct source){ line->place->file,
									.lines = line };
		source = &sources[*count - 1];
		source->nr_lines++;
		source->sum.self.period += line->sum.self.period;
		source->sum.total.period = MAX(source->sum.total.period, line->sum.total.period);
	}
	if (sources)
		qsort(sources, *count, sizeof(*sources), compare_sources);
	for (const struct source *source = sources; source < sources + *count; source++)
		for (size_t i = 0; i < source->nr_lines; i++)
			lines[source->lines - lines + i].source = source;
	return sources;
}

static void open_table(struct printer *p, FILE *out, bool names_file)
{
	cli_check(pmucnt_table_new(out, p->view->format, &p->table));
	p->names_file = names_file;
	if (!p->human)
		pmucnt_table_add_column(p->table, "event", NULL, 0, 0);
	pmucnt_table_add_column(p->table, "percent", "Self%", 6, 0);
	pmucnt_table_add_column(p->table, "total_percent", "Total%", 6, 0);
	pmucnt_table_add_column(p->table, "samples", "Samples", 0, PMUCNT_COLUMN_GROUPED);
	totals_add_ipc_columns(p->totals, p->table);
	if (names_file)
		pmucnt_table_add_column(p->table, "file", "File", 0, PMUCNT_COLUMN_LEFT);
	pmucnt_table_add_column(p->table, "line", "Line", 0, 0);
	pmucnt_table_add_column(p->table, "source", "Source", 0, PMUCNT_COLUMN_LEFT);
}

/* A table would spell out each tab. */
static void put_expanded(struct pmucnt_table *table, const char *text)
{
	char *wide = array_new(wide, TAB_WIDTH * strlen(text));

	for (size_t length = 0; *text; text++) {
		do
			wide[length++] = (char)(*text == '\t' ? ' ' : *text);
		while (*text == '\t' && length % TAB_WIDTH);
	}
	pmucnt_table_text(table, wide);
	free(wide);
}

static void put_figures(const struct printer *p, const struct view_sum *sum)
{
	if (p->human && !sum->total.samples) {
		for (int i = 0; i < (p->totals->partner ? 6 : 3); i++)
			pmucnt_table_text(p->table, "");
		return;
	}
	totals_put_share(p->totals, p->table, sum->self.period);
	totals_put_share(p->totals, p->table, sum->total.period);
	pmucnt_table_u64(p->table, sum->self.samples);
	totals_put_ipc(p->totals, p->table, &sum->self, &sum->partner);
}

static void put_line(const struct printer *p, const struct source *source, size_t number,
		     const struct view_sum *sum)
{
	const char *text = number <= source->listing.count ? source->listing.lines[number - 1] :
							     NULL;

	if (!p->human)
		pmucnt_table_text(p->table, p->totals->event);
	put_figures(p, sum);
	if (p->names_file)
		pmucnt_table_text(p->table, p->human ? basename(source->name) : source->name);
	pmucnt_table_u64(p->table, number);
	if (p->human && text)
		put_expanded(p->table, p->names_file ? pmucnt_skip_space(text) : text);
	else
		pmucnt_table_text(p->table, text);
	cli_table_end_row(p->table);
}

static void put_gap(const struct printer *p)
{
	put_figures(p, &(struct view_sum){});
	pmucnt_table_text(p->table, "...");
	pmucnt_table_text(p->table, "");
	cli_table_end_row(p->table);
}

/* A sampled line is shown even if the file lacks it. */
static void put_source(const struct printer *p, const struct source *source)
{
	const struct line *line = source->lines, *const end = line + source->nr_lines;

	for (size_t last = 0, number = 1; number <= source->listing.count || line < end; number++) {
		bool is_sampled;

		if (number > source->listing.count)
			number = line->place->line;
		is_sampled = line < end && line->place->line == number;
		if (!is_sampled && !source->shown[number])
			continue;
		if (p->human && last && last + 1 < number)
			put_gap(p);
		put_line(p, source, number, is_sampled ? &line++->sum : &(struct view_sum){});
		last = number;
	}
}

static void print_hottest(struct printer *p, const struct line *lines, size_t count, FILE *out)
{
	struct line *hottest = array_new(hottest, count);

	memcpy(hottest, lines, count * sizeof(*lines));
	qsort(hottest, count, sizeof(*hottest), compare_lines);
	totals_print_title(p->totals, out);
	open_table(p, out, true);
	for (size_t i = 0; i < MIN(count, HOTTEST_LINES); i++)
		put_line(p, hottest[i].source, hottest[i].place->line, &hottest[i].sum);
	cli_table_close(p->table);
	free(hottest);
}

static void print_sources(struct printer *p, const struct source *sources, size_t count, FILE *out)
{
	if (!p->human)
		open_table(p, out, true);
	for (size_t i = 0; i < count; i++) {
		if (p->human) {
			fputc('\n', out);
			pmucnt_text_print(out, PMUCNT_FORMAT_TABLE, sources[i].name);
			fputs(":\n", out);
			open_table(p, out, false);
		}
		put_source(p, &sources[i]);
		if (p->human)
			cli_table_close(p->table);
	}
	if (!p->human)
		cli_table_close(p->table);
}

static void print(const struct view *view, const struct totals *totals, FILE *out)
{
	struct printer p = { view, totals, .human = view->format == PMUCNT_FORMAT_TABLE };
	struct line *lines = array_new(lines, view->sums.count);
	struct source *sources;
	size_t count = 0;

	for (uint32_t i = 0; i < view->sums.count; i++)
		lines[i] = *(const struct line *)intern_value(&view->sums, i);
	qsort(lines, view->sums.count, sizeof(*lines), compare_places);
	sources = group_lines(lines, view->sums.count, &count);
	for (size_t i = 0; i < count; i++)
		read_source(&sources[i], view);
	if (p.human)
		print_hottest(&p, lines, view->sums.count, out);
	print_sources(&p, sources, count, out);
	for (size_t i = 0; i < count; i++) {
		listing_clear(&sources[i].listing);
		free(sources[i].shown);
	}
	free(sources);
	free(lines);
}

const struct view_type view_annotated = { NEED_STACK | NEED_LINE | NEED_CALL_LINES | WANT_PARTNER,
					  sizeof(struct line), add, print, NULL };
