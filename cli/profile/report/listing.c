// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <string.h>

#include "array.h"
#include "listing.h"
#include "profile/format/identity.h"

#define SOURCE_SIZE_MAX (64 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static int open_in(const char *dir, const char *name, struct stat *st)
{
	char *const path = cli_format("%s/%s", dir, name);
	const int fd = open_regular(AT_FDCWD, path, 0, st);

	free(path);
	return fd;
}

/* The tree may have been anywhere, so try less and less of the path. */
static int search(const char *name, const struct cli_words *dirs, struct stat *st)
{
	for (const char *rest = name; rest; rest = strchr(rest + 1, '/')) {
		for (size_t i = 0; i < dirs->count; i++) {
			const int fd = open_in(dirs->words[i], rest, st);

			if (fd >= 0)
				return fd;
		}
	}
	return -1;
}

static void read_lines(struct listing *listing, FILE *file)
{
	size_t capacity = 0;
	char *line = NULL;
	ssize_t length;

	while ((length = getline(&line, &capacity, file)) > 0) {
		const size_t mark = strlen(BYTE_ORDER_MARK);
		const bool marked = !listing->count && !strncmp(line, BYTE_ORDER_MARK, mark);

		while (length && strchr("\r\n", line[length - 1]))
			line[--length] = '\0';
		*array_push(listing->lines,
			    listing->count) = cli_check_alloc(strdup(line + (marked ? mark : 0)));
	}
	free(line);
}

void listing_read(struct listing *listing, const struct place *place, const struct cli_words *dirs,
		  const char *compiled_in)
{
	const char *const name = place->file;
	struct stat st;
	int fd = search(name, dirs, &st);
	FILE *file;

	*listing = (struct listing){};
	if (fd < 0 && name[0] != '/' && compiled_in)
		fd = open_in(compiled_in, name, &st);
	if (fd < 0)
		fd = open_regular(AT_FDCWD, name, 0, &st);
	if (fd < 0) {
		cli_warn("%s: no source: it cannot be read here; give its directory with --source",
			 name);
		return;
	}
	file = cli_check_alloc(fdopen(fd, "r"));
	if (st.st_size > SOURCE_SIZE_MAX)
		cli_warn("%s: no source: it is longer than %d MiB", name, SOURCE_SIZE_MAX >> 20);
	else
		read_lines(listing, file);
	fclose(file);
	if (listing->count && timespec_ns(&st.st_mtim) > place->origin->object.identity.mtime_ns)
		cli_warn("%s is newer than %s, so its lines may have moved", name, place->object);
}

void listing_clear(struct listing *listing)
{
	while (listing->count)
		free(listing->lines[--listing->count]);
	free(listing->lines);
}
