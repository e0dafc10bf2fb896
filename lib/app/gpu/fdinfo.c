// SPDX-License-Identifier: LGPL-2.1-or-later
/* A device may be opened at any time, by code that we cannot see, so each reading looks at all. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "fdinfo.h"
#include "util/text.h"

#define TEXT_MAX 8192
#define KEY_MAX 64

/* One line of one client's, or with an empty key the client itself. */
struct count {
	struct count *next;
	dev_t device;
	uint64_t client;
	uint64_t value; /* the greatest so far, as a driver may step back for a while */
	uint64_t round; /* in which it was last read */
	enum gpu_metric metric;
	char key[KEY_MAX];
};

static struct count *counts;
static struct drm_usage sums;
static uint64_t rounds;

static void note_gap(enum gpu_metric metric)
{
	if (metric)
		sums.gaps[metric - GPU_MALI_BUSY]++;
}

static void add(enum gpu_metric metric, uint64_t amount)
{
	sums.present |= GPU_BIT(metric);
	sums.values[metric - GPU_MALI_BUSY] += amount;
}

/* A new one has the round 0. NULL for want of memory. */
static struct count *get_count(dev_t device, uint64_t client, const char *key)
{
	struct count *count = counts;

	while (count && (count->device != device || count->client != client ||
			 strncmp(count->key, key, KEY_MAX - 1) != 0))
		count = count->next;
	if (count)
		return count;
	count = malloc(sizeof(*count));
	if (!count)
		return NULL;
	*count = (struct count){ .next = counts, .device = device, .client = client };
	pmucnt_text_copy(count->key, sizeof(count->key), key);
	counts = count;
	return count;
}

/* A new client counts from zero. A new line of an old one, as when profiling is enabled, may not. */
static void add_count(const struct count *client, const char *key, enum gpu_metric metric,
		      uint64_t value)
{
	struct count *const count = get_count(client->device, client->client, key);

	if (!count || (!count->round && client->round))
		note_gap(metric);
	if (!count)
		return;
	add(metric, value > count->value ? value - count->value : 0);
	count->value = value > count->value ? value : count->value;
	count->metric = metric;
	count->round = rounds;
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static uint64_t parse_amount(const char *text)
{
	char *unit;
	const uint64_t number = strtoull(text, &unit, 10);

	unit += strspn(unit, " \t");
	if (starts_with(unit, "KiB"))
		return number << 10;
	return starts_with(unit, "MiB") ? number << 20 : number;
}

static void read_client(const struct count *client, char *text)
{
	/* With drm-total-cycles, the cycles are ticks of a timestamp. drm-memory is the older name. */
	const bool has_ticks = strstr(text, "\ndrm-total-cycles-");
	const char *const resident = strstr(text, "\ndrm-resident-") ? "drm-resident-" :
								       "drm-memory-";

	for (char *line; (line = strsep(&text, "\n"));) {
		const char *const key = strsep(&line, ":");

		if (!line || starts_with(key, "drm-engine-capacity-") ||
		    starts_with(key, "drm-total-cycles-"))
			continue;
		if (starts_with(key, "drm-engine-"))
			add_count(client, key, GPU_MALI_BUSY, parse_amount(line));
		else if (starts_with(key, "drm-cycles-") && !has_ticks)
			add_count(client, key, GPU_MALI_CYCLES, parse_amount(line));
		else if (starts_with(key, "drm-total-"))
			add(GPU_MALI_MEMORY, parse_amount(line));
		else if (starts_with(key, resident))
			add(GPU_MALI_RESIDENT, parse_amount(line));
	}
}

static void read_descriptor(int dir, const char *number, dev_t device)
{
	static const char id_key[] = "\ndrm-client-id:";
	static char text[TEXT_MAX];
	struct count *client;
	const char *id;
	ssize_t size;
	int fd;

	snprintf(text, sizeof(text), "../fdinfo/%s", number);
	fd = openat(dir, text, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	size = read(fd, text, sizeof(text) - 1);
	close(fd);
	text[size < 0 ? 0 : size] = '\0';
	if (!strstr(text, "\ndrm-driver:"))
		return;

	/* Descriptors that were duplicated share a client. */
	id = strstr(text, id_key);
	client = get_count(device, parse_amount(id ? id + strlen(id_key) : number), "");
	if (!client || client->round == rounds)
		return;
	read_client(client, text);
	client->round = rounds;
}

/* What a client did between the last reading and its close is not to be had. */
static void drop_unread(void)
{
	for (struct count **link = &counts, *count; (count = *link);) {
		if (count->round == rounds) {
			link = &count->next;
			continue;
		}
		note_gap(count->metric);
		*link = count->next;
		free(count);
	}
}

void pmucnt__fdinfo_read(struct drm_usage *usage)
{
	DIR *dir = opendir("/proc/thread-self/fd");
	const struct dirent *entry;

	rounds++;
	sums.present = 0;
	sums.values[GPU_MALI_MEMORY - GPU_MALI_BUSY] = 0;
	sums.values[GPU_MALI_RESIDENT - GPU_MALI_BUSY] = 0;
	while (dir && (entry = readdir(dir))) {
		struct statx type;

		/* A plain stat() would make a network file system ask its server. */
		if (ascii_digit(entry->d_name[0]) &&
		    !statx(dirfd(dir), entry->d_name, AT_STATX_DONT_SYNC, STATX_TYPE, &type) &&
		    S_ISCHR(type.stx_mode))
			read_descriptor(dirfd(dir), entry->d_name,
					makedev(type.stx_rdev_major, type.stx_rdev_minor));
	}
	if (dir) {
		closedir(dir);
		drop_unread();
	} else {
		note_gap(GPU_MALI_BUSY);
		note_gap(GPU_MALI_CYCLES);
	}
	*usage = sums;
}
