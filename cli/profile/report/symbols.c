// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "array.h"
#include "demangle.h"
#include "symbols.h"

/* These are hashed as bytes. Addresses are widened, so that there is no padding. */
struct stored_key {
	uint64_t file;
	uint64_t offset;
};

struct place_key {
	uint64_t object, kind, symbol, file, stored;
	uint64_t address;
};

void symbols_init(struct symbols *symbols)
{
	*symbols = (struct symbols){
		.functions = { .value_size = NAME_STYLES * sizeof(const char *) },
		.stored = { .value_size = sizeof(struct profile_name) },
		.places = { .value_size = sizeof(struct place) },
	};
	files_init(&symbols->files);
}

const char *symbols_keep(struct symbols *symbols, const char *name)
{
	if (!name || !*name)
		return NULL;
	return intern_string(&symbols->names, name);
}

static struct profile_inline *keep_inlines(struct symbols *symbols,
					   const struct profile_inline *from, size_t count)
{
	struct profile_inline *inlines = array_new(inlines, count);

	for (size_t i = 0; i < count; i++)
		inlines[i] = (struct profile_inline){ symbols_keep(symbols, from[i].function),
						      symbols_keep(symbols, from[i].file),
						      from[i].line };
	return inlines;
}

void symbols_add_stored(struct symbols *symbols, const struct block *block)
{
	for (size_t i = 0; i < block->nr_names; i++) {
		const struct block_name *const entry = &block->names[i];
		const struct stored_key key = {
			(uintptr_t)files_get(&symbols->files, &block->objects[entry->object]),
			entry->name.offset,
		};
		struct profile_name *const name = intern_get(&symbols->stored, &key, sizeof(key));

		free((void *)name->inlines);
		*name = entry->name;
		name->function = symbols_keep(symbols, name->function);
		name->unit = symbols_keep(symbols, name->unit);
		name->file = symbols_keep(symbols, name->file);
		if (name->nr_inlines)
			name->inlines = keep_inlines(symbols, block->inlines + entry->first_inline,
						     name->nr_inlines);
	}
}

/* @symbol lasts, so its address stands for it. */
static const char *const *names_of(struct symbols *symbols, const char *symbol)
{
	const uintptr_t key = (uintptr_t)symbol;
	const char **names = intern_get(&symbols->functions, &key, sizeof(key));
	const char *full, *mangled;

	if (names[NAMES_MANGLED] || !symbol || !strcspn(symbol, "@"))
		return names;
	mangled = intern_text(&symbols->names, symbol, strcspn(symbol, "@"));
	full = symbols_keep(symbols, demangle(mangled));
	names[NAMES_MANGLED] = mangled;
	names[NAMES_FULL] = full ?: mangled;
	names[NAMES_STABLE] = strncmp(mangled, "_R", 2) ? names[NAMES_FULL] : mangled;
	names[NAMES_SHORT] = full ? symbols_keep(symbols, demangle_short(mangled)) ?: full :
				    mangled;
	return names;
}

static void set_function(struct symbols *symbols, struct place *place, const char *symbol,
			 const char *unit)
{
	memcpy(place->names, names_of(symbols, symbol), sizeof(place->names));
	place->function = place->names[symbols->style];
	place->unit = symbols_keep(symbols, unit);
}

static void name_from_file(struct symbols *symbols, struct place *place, uint64_t offset)
{
	struct binary *const binary = place->origin->binary;
	const struct symbol *symbol = NULL;

	if (binary && binary_address(binary, offset, &place->address)) {
		place->binary = binary;
		symbol = binary_symbol(binary, place->address);
	}
	if (symbol)
		set_function(symbols, place, symbol->name, symbol->unit);
	else if (place->stored && place->stored->function)
		set_function(symbols, place, place->stored->function, place->stored->unit);
}

struct place *symbols_resolve(struct symbols *symbols, const struct profile_object *object,
			      const struct block_frame *frame, uint32_t pid)
{
	const char *const name = symbols_keep(symbols, *object->name ? object->name : "[unknown]");
	const char *const symbol = symbols_keep(symbols, frame->symbol);
	struct place_key key = { (uintptr_t)name, object->kind, .symbol = (uintptr_t)symbol };
	const struct profile_name *stored = NULL;
	struct file *file = NULL;
	struct place *place;

	/* Other code is known only by its function. */
	if (object->kind == PROFILE_OBJECT_FILE) {
		file = files_get(&symbols->files, object);
		files_search(&symbols->files, file, pid);
		stored = intern_find(&symbols->stored,
				     &(struct stored_key){ (uintptr_t)file, frame->address },
				     sizeof(struct stored_key));
		key.file = (uintptr_t)file;
		key.stored = (uintptr_t)stored;
		key.address = frame->address;
	}
	place = intern_get(&symbols->places, &key, sizeof(key));
	if (!place->object) {
		*place = (struct place){ name,
					 symbol,
					 { symbol, symbol, symbol, symbol },
					 .kind = object->kind,
					 .origin = file,
					 .stored = stored };
		if (file)
			name_from_file(symbols, place, frame->address);
	}
	place->is_root |= frame->flags & PROFILE_FRAME_ROOT;
	return place;
}

void symbols_add_line(struct symbols *symbols, struct place *place)
{
	if (place->has_line)
		return;
	place->has_line = true;
	if (place->binary)
		place->file = symbols_keep(symbols, binary_line(place->binary, place->address,
								&place->line));
	if (place->stored && !place->file) {
		place->file = place->stored->file;
		place->line = place->stored->line;
	}
}

void symbols_add_levels(struct symbols *symbols, struct place *place)
{
	struct profile_inline found[PROFILE_INLINES_MAX];
	const struct profile_inline *inlines = found;
	struct place *levels;
	size_t count = 0;

	if (place->levels)
		return;
	if (place->binary)
		count = binary_inlines(place->binary, place->address, found);
	if (!count && place->stored) {
		inlines = place->stored->inlines;
		count = place->stored->nr_inlines;
	}
	if (count)
		symbols_add_line(symbols, place);
	levels = count ? array_new(levels, count + 1) : place;
	for (size_t i = 0; count && i <= count; i++) {
		levels[i] = *place;
		if (i) {
			levels[i].file = symbols_keep(symbols, inlines[i - 1].file);
			levels[i].line = inlines[i - 1].line;
		}
		if (i < count) {
			set_function(symbols, &levels[i], inlines[i].function, NULL);
			levels[i].inlined = true;
			levels[i].level = i;
		}
	}
	place->levels = levels;
	place->nr_levels = count + 1;
}

const struct frame_state *symbols_frame_state(struct place *place)
{
	if (place->has_state)
		return &place->state;
	place->has_state = true;
	if (place->stored)
		place->state = place->stored->frame;
	if (place->binary && !place->state.machine)
		binary_frame_state(place->binary, place->address, &place->state);
	return &place->state;
}

void symbols_clear(struct symbols *symbols)
{
	for (uint32_t i = 0; i < symbols->places.count; i++) {
		const struct place *place = intern_value(&symbols->places, i);

		if (place->levels != place)
			free(place->levels);
	}
	for (uint32_t i = 0; i < symbols->stored.count; i++) {
		const struct profile_name *name = intern_value(&symbols->stored, i);

		free((void *)name->inlines);
	}
	intern_clear(&symbols->places);
	intern_clear(&symbols->stored);
	intern_clear(&symbols->functions);
	intern_clear(&symbols->names);
	files_clear(&symbols->files);
}
