// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "format.h"
#include "perfmap.h"

/* The profiled process writes the file, so it must not decide how much memory we take. */
#define PERFMAP_SIZE_MAX (256 << 20)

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
	if (length)
		ranges_add(&map->symbols, start, size, 0,
			   intern_key(&map->names, intern_add(&map->names, line, length, NULL),
				      NULL));
}

/* Some runtimes append, and others write the whole file anew. */
static bool resume(const struct perfmap *map, FILE *file)
{
	return map->consumed && !fseeko(file, map->consumed - 1, SEEK_SET) && getc(file) == '\n';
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
	for (off_t at = map->consumed; at < PERFMAP_SIZE_MAX; at++) {
		c = getc_unlocked(file);
		if (c == EOF)
			break;
		if (c != '\n') {
			if (length < sizeof(line) - 1)
				line[length++] = (char)c;
			continue;
		}
		line[length] = '\0';
		parse_line(map, line);
		length = 0;
		map->consumed = at + 1;
	}
	line[length] = '\0';
	if (complete)
		parse_line(map, line);
}

const char *perfmap_find(const struct perfmap *map, uint64_t address)
{
	const struct range *range = ranges_find(&map->symbols, address);

	return range ? range->data : NULL;
}

void perfmap_clear(struct perfmap *map)
{
	ranges_clear(&map->symbols);
	intern_clear(&map->names);
	map->consumed = 0;
}
