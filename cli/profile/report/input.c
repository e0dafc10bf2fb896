// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "input.h"

struct input {
	const char *path;
	int fd;
	struct pmucnt_block_reader *reader;
	bool may_lack_names; /* it is a pipe, which has not been remarked on */
};

static void open_reader(struct input *input)
{
	struct pmucnt_file_version version;
	const int err = pmucnt_block_reader_open(input->fd, &version, &input->reader);

	if (err == -EPROTONOSUPPORT)
		cli_die("%s: format version %u.%u needs another pmucnt; this one reads version %d",
			input->path, version.major, version.minor, PMUCNT_FILE_MAJOR);
	if (err == -ENODATA)
		cli_die("%s: the file ends within its header", input->path);
	if (err == -EMEDIUMTYPE)
		cli_die("%s: not a file of pmucnt", input->path);
	if (err)
		cli_die("%s: %s", input->path, strerror(-err));
	if (version.kind != PMUCNT_FILE_PROFILE)
		cli_die("%s: not a profile; report it separately", input->path);
}

static const struct pmucnt_block *next_block(const struct input *input)
{
	const struct pmucnt_block *stored;
	const int result = pmucnt_block_reader_next(input->reader, &stored);

	if (result < 0)
		cli_die("%s: %s", input->path, strerror(-result));
	return result ? stored : NULL;
}

static bool needs_end(const struct report *report)
{
	return moment_needs_end(&report->from) || moment_needs_end(&report->to);
}

static void preview(struct report *report, const struct pmucnt_block *stored)
{
	struct block block;

	if (block_decode(&block, stored->data, stored->size)) {
		report_add_names(report, &block);
		report->start_ns = block.event ? block.start_ns : report->start_ns;
		for (size_t i = 0; i < block.nr_samples; i++)
			report->last_ns = MAX(report->last_ns, block.samples[i].time_ns);
	}
	block_clear(&block);
}

/*
 * The last sample's time, and names, are stored after the samples that need them, so read the whole
 * file for those and come back. Return false if it is a pipe.
 */
static bool look_ahead(struct report *report, struct input *input)
{
	const off_t position = lseek(input->fd, 0, SEEK_CUR);
	const struct pmucnt_block *stored;
	struct input ahead = *input;

	if (position < 0 || lseek(input->fd, 0, SEEK_SET))
		return false;
	open_reader(&ahead);
	while ((stored = next_block(&ahead)))
		if (stored->tag == PROFILE_TAG_SYMBOLS || stored->tag == PROFILE_TAG_NAMES ||
		    (stored->tag == PROFILE_TAG_SAMPLES && needs_end(report)))
			preview(report, stored);
	pmucnt_block_reader_close(ahead.reader);
	if (lseek(input->fd, position, SEEK_SET) < 0)
		cli_die("%s: %s", input->path, strerror(errno));
	return true;
}

static bool lacks_names(const struct block *block)
{
	for (size_t i = 0; i < block->nr_frames; i++)
		if (!*block->frames[i].symbol &&
		    block->objects[block->frames[i].object].kind == PROFILE_OBJECT_JIT)
			return true;
	return false;
}

static void warn_damage(const struct input *input, const struct pmucnt_block *stored,
			const char *what)
{
	cli_warn("%s: %s at byte %" PRIu64 "; skipped %" PRIu64 " bytes", input->path, what,
		 stored->offset, stored->length);
}

static bool add_stored(struct report *report, struct input *input,
		       const struct pmucnt_block *stored)
{
	bool wanted = false;
	struct block block;

	if (!block_decode(&block, stored->data, stored->size)) {
		warn_damage(input, stored, "a block is malformed");
	} else if (stored->tag == PROFILE_TAG_SAMPLES) {
		if (input->may_lack_names && lacks_names(&block)) {
			cli_warn("%s: generated code may lack names in a pipe", input->path);
			input->may_lack_names = false;
		}
		wanted = report_add_block(report, &block);
	}
	block_clear(&block);
	return wanted;
}

void input_read(struct report *report, const char *path)
{
	struct input input = { .path = path, .fd = open(path, O_RDONLY | O_CLOEXEC) };
	const char *other_event = report->other_event;
	const struct pmucnt_block *stored;
	bool has_event = false;

	if (input.fd < 0)
		cli_die("%s: %s", path, strerror(errno));
	open_reader(&input);
	report->other_event = NULL;
	report->met_partner = false;
	report->last_ns = 0;
	input.may_lack_names = !look_ahead(report, &input);
	if (input.may_lack_names && needs_end(report))
		cli_die("%s: a time from the end, or without a date, needs a file, not a pipe",
			path);
	report->since = report->from;
	report->until = report->to;
	span_find_dates(&report->since, &report->until, (int64_t)report->start_ns,
			(int64_t)(report->start_ns + report->last_ns));
	while ((stored = next_block(&input))) {
		if (stored->damage)
			warn_damage(&input, stored, stored->damage);
		else if (stored->tag >= PROFILE_TAG_SAMPLES && stored->tag <= PROFILE_TAG_NAMES)
			has_event |= add_stored(report, &input, stored);
	}
	if (!has_event && (report->other_event || report->met_partner))
		cli_die("%s: has samples of %s, not of %s", path,
			report->other_event ?: report->totals.partner, report->totals.event);
	/* A ratio needs both events from every file. */
	if (!report->met_partner) {
		report->one_event = true;
		report->totals.partner = NULL;
	}
	if (!report->other_event)
		report->other_event = other_event;

	intern_clear(&report->late_names);
	pmucnt_block_reader_close(input.reader);
	close(input.fd);
}
