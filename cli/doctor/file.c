// SPDX-License-Identifier: GPL-2.0-only
/* Reading the one-line files of /proc and /sys. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "doctor.h"

bool read_line(const char *path, char line[LINE_SIZE])
{
	FILE *file = fopen(path, "re");
	const bool found = file && fgets(line, LINE_SIZE, file);

	if (file)
		fclose(file);
	line[found ? strcspn(line, "\n") : 0] = '\0';
	return found;
}

long read_number(const char *path, long otherwise)
{
	char line[LINE_SIZE];
	long number;
	char *end;

	read_line(path, line);
	number = strtol(line, &end, 10);
	return end == line ? otherwise : number;
}

bool exists(const char *path)
{
	return !access(path, F_OK);
}
