// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "format.h"
#include "perfmap.h"

/* What a line takes besides its name: the ranges that it makes, and their places in the indexes. */
#define LINE_COST 192

static bool parse_hex(char **text, uint64_t *value)
{
	*text += strspn(*text, " \t");
	if (!isxdigit((unsigned char)**text))
		return false;
	errno = 0;
	*value = strtoull(*text, text, 16);
	return !errno && (**text == ' ' || **text == '\t');
}

static void parse_line(struct perfmap *map, char *line)
{
	uint64_t start, size;
	size_t length;

	if (!strncmp(line, "\xef\xbb\xbf", 3))
		line += 3;
	if (!parse_hex(&line, &start) || !parse_hex(&line, &size))
		return;
	line += strspn(line, " \t");
	length = strlen(line);
	while (length && isspace((unsigned char)line[length - 1]))
		length--;
	if (!length)
		return;
	map->memory += LINE_COST + length;
	map->budget->memory -= LINE_COST + length;
	ranges_add(&map->symbols, start, size, 0,
		   intern_key(&map->names, intern_add(&map->names, line, length, NULL), NULL));
}

/* Some runtimes append, and others write the whole file anew. */
static bool resume(const struct perfmap *map, FILE *file)
{
	return map->consumed && !fseeko(file, map->consumed - 1, SEEK_SET) &&
	       getc(file) == map->last;
}

/* No text has a NUL, and a hole in a sparse file is nothing else. */
static int next_byte(struct perfmap *map, FILE *file)
{
	const int c = getc_unlocked(file) ?: EOF;

	map->behind = c != EOF &&
		      (!map->budget->input || map->budget->memory < LINE_COST + PROFILE_STRING_MAX);
	if (c == EOF || map->behind)
		return EOF;
	map->budget->input--;
	return c;
}

void perfmap_read(struct perfmap *map, FILE *file, bool complete)
{
	char line[PROFILE_STRING_MAX];
	size_t length = 0;
	int c;

	if (!resume(map, file)) {
		perfmap_clear(map);
		rewind(file);
	}
	for (off_t at = map->consumed; (c = next_byte(map, file)) != EOF; at++) {
		const bool skipping = map->consumed && map->last != '\n';

		if (!skipping && c != '\n' && length < sizeof(line) - 1) {
			line[length++] = (char)c;
			continue;
		}
		line[length] = '\0';
		parse_line(map, line);
		length = 0;
		map->consumed = at + 1;
		map->last = c;
	}
	line[length] = '\0';
	if (complete && !map->behind)
		parse_line(map, line);
}

const char *perfmap_find(const struct perfmap *map, uint64_t address)
{
	const struct range *range = map->behind ? NULL : ranges_find(&map->symbols, address);

	return range ? range->data : NULL;
}

void perfmap_clear(struct perfmap *map)
{
	ranges_clear(&map->symbols);
	intern_clear(&map->names);
	map->budget->memory += map->memory;
	map->memory = 0;
	map->consumed = 0;
}
