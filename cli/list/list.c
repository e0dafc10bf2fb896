// SPDX-License-Identifier: GPL-2.0-only
/* pmucnt list: the events that this machine can count. */
#include <errno.h>
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "common/source.h"

/* clang-format off */
static const char help[] =
	"Usage: pmucnt list [OPTION]... [KIND | PATTERN]...\n"
	"List the events that this machine can count, for -e.\n"
	"\n"
	"KIND is hardware, cache, software, class, pmu or vendor. PATTERN is part of a\n"
	"name, or a glob for all of it. Vendors' events are many, and are listed only with\n"
	"a KIND, a PATTERN or --all.\n"
	"\n"
	"  -a, --all              also those that it cannot count\n"
	"      --format FORMAT    table (the default), csv or json\n"
	"  -h, --help             show this help\n";
/* clang-format on */

static const struct option longs[] = {
	{ "all", no_argument, NULL, 'a' },
	{ "format", required_argument, NULL, CLI_OPT_FORMAT },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

/* Each with the short form that perf list takes. */
static const char *const kinds[][2] = {
	[PMUCNT_EVENT_KIND_HARDWARE] = { "hardware", "hw" },
	[PMUCNT_EVENT_KIND_CACHE] = { "cache", "hwcache" },
	[PMUCNT_EVENT_KIND_SOFTWARE] = { "software", "sw" },
	[PMUCNT_EVENT_KIND_CLASS] = { "class", "classes" },
	[PMUCNT_EVENT_KIND_PMU] = { "pmu", "pmus" },
	[PMUCNT_EVENT_KIND_VENDOR] = { "vendor", "pfm" },
};

/* In rising order of how much can be counted. */
enum support {
	UNSUPPORTED,
	UNKNOWN,
	PARTIAL,
	SUPPORTED
};

struct listing {
	bool all;
	enum pmucnt_format format;
	unsigned int kinds; /* a bit for each that was asked for */
	char **patterns;
	unsigned int nr_patterns;

	struct pmucnt_core_types types;
	struct pmucnt_table *table;
	enum pmucnt_event_kind kind;
	unsigned int nr_listed;
	unsigned int nr_hidden;
	bool denied;
};

static enum support try_open(const struct pmucnt_event *event, const char *core_type, pid_t pid,
			     int cpu, bool user_only)
{
	struct perf_event_attr attr = { .disabled = 1, .exclude_kernel = user_only };
	const int fd = pmucnt_event_open(event, core_type, &attr, pid, cpu, -1, 0);

	if (fd < 0)
		return fd == -EACCES ? UNKNOWN : UNSUPPORTED;
	close(fd);
	return SUPPORTED;
}

/* Counting one's own user mode takes the least permission. */
static enum support probe_task(const struct pmucnt_event *event, const char *core_type)
{
	const enum support support = try_open(event, core_type, 0, -1, true);

	return support == UNSUPPORTED ? try_open(event, core_type, 0, -1, false) : support;
}

/* A shared PMU counts no task, and opens only on the CPUs that stand for it. */
static enum support probe_cpus(const struct pmucnt_event *event)
{
	const long nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	enum support support = UNSUPPORTED;

	for (int cpu = 0; cpu < nr_cpus && support == UNSUPPORTED; cpu++)
		support = try_open(event, "", -1, cpu, false);
	return support;
}

/* Ask the kernel, since only the PMU's driver knows. The events are never enabled. */
static enum support probe(const struct listing *listing, const struct pmucnt_event *event)
{
	enum support best = UNSUPPORTED, worst = SUPPORTED;

	if (!(pmucnt_event_flags(event) & PMUCNT_EVENT_CORE)) {
		best = probe_task(event, "");
		return best == UNSUPPORTED ? probe_cpus(event) : best;
	}
	for (unsigned int i = 0; i < listing->types.count; i++) {
		const enum support support = probe_task(event, listing->types.names[i]);

		best = support > best ? support : best;
		worst = support < worst ? support : worst;
	}
	return best == SUPPORTED && worst != SUPPORTED ? PARTIAL : best;
}

static bool is_wanted(const struct listing *listing, const char *name)
{
	for (unsigned int i = 0; i < listing->nr_patterns; i++) {
		const char *pattern = listing->patterns[i];

		if (strcasestr(name, pattern) || !fnmatch(pattern, name, FNM_CASEFOLD))
			return true;
	}
	return !listing->nr_patterns;
}

static void add_row(struct listing *listing, const char *name, const char *description,
		    enum support support, unsigned int flags)
{
	static const char *const states[] = { "unsupported", "unknown", "partial", "ok" };

	pmucnt_table_text(listing->table, name);
	pmucnt_table_text(listing->table, kinds[listing->kind][0]);
	pmucnt_table_text(listing->table, states[support]);
	if (support == UNSUPPORTED)
		pmucnt_table_missing(listing->table);
	else
		pmucnt_table_text(listing->table, flags & PMUCNT_EVENT_LEASABLE ? "any" : "perf");
	pmucnt_table_text(listing->table, description);
	pmucnt_table_end_row(listing->table);
	listing->nr_listed++;
}

static int list_event(const char *name, const char *description, void *data)
{
	struct listing *listing = data;
	enum support support = UNSUPPORTED;
	struct pmucnt_event_list *list;
	unsigned int flags = 0;

	if (!is_wanted(listing, name))
		return 0;
	if (pmucnt_event_list_new(&list))
		return -ENOMEM;
	if (!pmucnt_event_list_parse(list, name)) {
		flags = pmucnt_event_flags(pmucnt_event_list_get(list, 0));
		support = probe(listing, pmucnt_event_list_get(list, 0));
	}
	pmucnt_event_list_free(list);

	listing->denied |= support == UNKNOWN;
	if (support != UNSUPPORTED || listing->all)
		add_row(listing, name, description, support, flags);
	else
		listing->nr_hidden++;
	return 0;
}

static bool take_kind(struct listing *listing, const char *word)
{
	for (size_t kind = PMUCNT_EVENT_KIND_HARDWARE; kind < ARRAY_SIZE(kinds); kind++) {
		if (!strcasecmp(word, kinds[kind][0]) || !strcasecmp(word, kinds[kind][1])) {
			listing->kinds |= 1U << kind;
			return true;
		}
	}
	return false;
}

static void parse_options(struct listing *listing, int argc, char **argv)
{
	static const char *const formats[] = { "table", "csv", "json", NULL };
	int option;

	while ((option = cli_getopt(argc, argv, "ah", longs)) != -1) {
		if (option == 'a')
			listing->all = true;
		else if (option == CLI_OPT_FORMAT)
			listing->format = cli_parse_choice("--format", optarg, formats);
		else
			cli_help(help);
	}
	listing->patterns = argv + optind;
	for (int i = optind; i < argc; i++) {
		if (!take_kind(listing, argv[i]))
			listing->patterns[listing->nr_patterns++] = argv[i];
	}
	if (listing->kinds)
		return;
	listing->kinds = ~0U;
	if (!listing->nr_patterns && !listing->all)
		listing->kinds &= ~(1U << PMUCNT_EVENT_KIND_VENDOR);
}

static void make_table(struct listing *listing)
{
	static const char *const columns[][2] = {
		{ "name", "EVENT" },
		{ "kind", "KIND" },
		{ "state", "STATE" },
		{ "source", "SOURCE" },
		{ "description", "DESCRIPTION" },
	};

	if (pmucnt_table_new(stdout, listing->format, &listing->table))
		cli_die("out of memory");
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		pmucnt_table_add_column(listing->table, columns[i][0], columns[i][1], 0,
					PMUCNT_COLUMN_LEFT);
}

static int conclude(const struct listing *listing)
{
	if (listing->denied)
		cli_warn(
			"the kernel would not say whether it counts the 'unknown' events; run as root");
	if (!listing->nr_listed && listing->nr_hidden)
		cli_die("this machine can count none of those events; --all lists them");
	if (!listing->nr_listed)
		cli_die("no event matches");
	if (listing->format == PMUCNT_FORMAT_TABLE && listing->nr_hidden)
		printf("\n%u more cannot be counted here; --all lists them.\n", listing->nr_hidden);
	if (listing->format == PMUCNT_FORMAT_TABLE &&
	    listing->kinds == ~(1U << PMUCNT_EVENT_KIND_VENDOR))
		printf("'pmucnt list vendor' lists the CPU vendor's own events.\n");
	cli_flush(stdout, "standard output");
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	struct listing listing = { 0 };
	int err;

	cli_init("pmucnt list");
	parse_options(&listing, argc, argv);
	pmucnt_core_types_read(&listing.types);
	make_table(&listing);
	for (size_t kind = PMUCNT_EVENT_KIND_HARDWARE; kind < ARRAY_SIZE(kinds); kind++) {
		listing.kind = kind;
		if ((listing.kinds & 1U << kind) && pmucnt_event_names(kind, list_event, &listing))
			cli_die("out of memory");
	}
	err = pmucnt_table_flush(listing.table);
	if (err)
		cli_write_failed("standard output", -err);
	pmucnt_table_free(listing.table);
	return conclude(&listing);
}
