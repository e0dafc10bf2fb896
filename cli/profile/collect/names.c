// SPDX-License-Identifier: GPL-2.0-only
/* Each binary is read after sampling has ended, by a child of its own, and costs only its names. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli.h"
#include "confine.h"
#include "names.h"
#include "profile/format/encode.h"

#define SECONDS_MAX 30

/* Any other status of the child is an errno from writing. */
#define EXIT_UNREADABLE 255

static void describe(struct encoder *enc, const struct object *object, struct binary *binary,
		     uint64_t offset)
{
	struct profile_inline inlines[PROFILE_INLINES_MAX];
	struct profile_name name = { .offset = offset, .inlines = inlines };
	const struct symbol *symbol;
	uint64_t address;

	if (!binary_address(binary, offset, &address))
		return;
	symbol = binary_symbol(binary, address);
	name.function = symbol ? symbol->name : "";
	name.unit = symbol ? symbol->unit : "";
	name.file = binary_line(binary, address, &name.line) ?: "";
	name.nr_inlines = binary_inlines(binary, address, inlines);
	binary_frame_state(binary, address, &name.frame);
	encode_name(enc, encode_object(enc, &object->stored), &name);
}

static int write_names(const struct object *object, struct pmucnt_block_writer *writer)
{
	struct binary *const binary = confined_open(object->fd, object->stored.name,
						    &object->stored.identity);
	struct encoder enc = {};
	int err = 0;

	if (!binary)
		return EXIT_UNREADABLE;
	for (uint32_t i = 0; !err && i < object->offsets.count; i++) {
		describe(&enc, object, binary,
			 *(const uint64_t *)intern_key(&object->offsets, i, NULL));
		if (enc.block.size >= ENCODE_BLOCK_SIZE || i + 1 == object->offsets.count)
			err = encoder_write(&enc, PROFILE_TAG_NAMES, writer);
	}
	return -err;
}

static int store(const struct object *object, struct pmucnt_block_writer *writer)
{
	const pid_t child = object->fd < 0 ? -1 : fork();
	int status;

	if (!child) {
		confine(SIG_DFL);
		alarm(SECONDS_MAX);
		_exit(write_names(object, writer));
	}
	if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
	    WEXITSTATUS(status) != EXIT_UNREADABLE && WEXITSTATUS(status) != EXIT_FAILURE)
		return -WEXITSTATUS(status);
	cli_warn("%s: its names could not be stored, so a report will need the file",
		 object->stored.name);
	return 0;
}

int names_store(struct objects *objects, struct pmucnt_block_writer *writer)
{
	int err = 0;

	for (uint32_t i = 0; i < objects->table.count && !err; i++) {
		const struct object *const object = intern_value(&objects->table, i);

		if (object->offsets.count)
			err = store(object, writer);
	}
	if (objects->nr_offsets >= OBJECTS_OFFSETS_MAX)
		cli_warn("names were stored for only the first %u addresses", OBJECTS_OFFSETS_MAX);
	return err;
}
