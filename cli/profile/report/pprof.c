// SPDX-License-Identifier: GPL-2.0-only
/* pprof's format: one protocol buffer, compressed with gzip. The fields are profile.proto's. */
#include <string.h>
#include <zlib.h>

#include "array.h"
#include "util/bytes.h"
#include "view.h"

enum {
	WIRE_NUMBER = 0,
	WIRE_BYTES = 2
};
enum {
	PPROF_SAMPLE_TYPE = 1,
	PPROF_SAMPLE,
	PPROF_MAPPING,
	PPROF_LOCATION,
	PPROF_FUNCTION,
	PPROF_STRING
};
enum {
	TYPE_NAME = 1,
	TYPE_UNIT
};
enum {
	SAMPLE_LOCATION = 1,
	SAMPLE_VALUE,
	SAMPLE_LABEL
};
enum {
	LABEL_KEY = 1,
	LABEL_TEXT
};
enum {
	MAPPING_ID = 1,
	MAPPING_LIMIT = 3,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_INLINES = 10
};
enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_ADDRESS,
	LOCATION_LINE
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_SYMBOL,
	FUNCTION_FILE
};

#define GZIP_WINDOW (MAX_WBITS + 16)

/* Each part is written when it is first needed. Fields may come in any order. */
struct pprof {
	struct bytes_out out;
	struct intern strings, mappings, locations, functions;
};

/* The key is the command, then the places. */
static void add(struct view *view, const struct hit *hit)
{
	const void **key = array_new(key, hit->stack.depth + 1);

	key[0] = hit->command;
	memcpy(key + 1, hit->stack.places, hit->stack.depth * sizeof(*key));
	weight_add(intern_get(&view->sums, key, (hit->stack.depth + 1) * sizeof(*key)),
		   hit->period);
	free(key);
}

static void put_number(struct bytes_out *out, unsigned int field, uint64_t number)
{
	pmucnt_put_number(out, field << 3 | WIRE_NUMBER);
	pmucnt_put_number(out, number);
}

static void put_bytes(struct bytes_out *out, unsigned int field, const void *data, size_t size)
{
	pmucnt_put_number(out, field << 3 | WIRE_BYTES);
	pmucnt_put_number(out, size);
	pmucnt_put_bytes(out, data, size);
}

/* This frees @message. */
static void put_message(struct bytes_out *out, unsigned int field, struct bytes_out *message)
{
	put_bytes(out, field, message->data, message->size);
	out->failed |= message->failed;
	free(message->data);
}

/* Strings must be UTF-8, and pprof prints them as they are. */
static uint32_t string_index(struct pprof *pprof, const char *text)
{
	bool added;
	const uint32_t index = intern_add(&pprof->strings, text, strlen(text), &added);

	if (added) {
		const size_t size = pmucnt_text_escape(NULL, 0, PMUCNT_FORMAT_TABLE, text);
		char *safe = array_new(safe, size);

		pmucnt_text_escape(safe, size + 1, PMUCNT_FORMAT_TABLE, text);
		put_bytes(&pprof->out, PPROF_STRING, safe, size);
		free(safe);
	}
	return index;
}

static void put_string(struct pprof *pprof, struct bytes_out *out, unsigned int field,
		       const char *text)
{
	put_number(out, field, string_index(pprof, text ?: ""));
}

static void put_type(struct pprof *pprof, const char *name, const char *unit)
{
	struct bytes_out type = {};

	put_string(pprof, &type, TYPE_NAME, name);
	put_string(pprof, &type, TYPE_UNIT, unit);
	put_message(&pprof->out, PPROF_SAMPLE_TYPE, &type);
}

static uint32_t mapping_id(struct pprof *pprof, const struct place *place)
{
	const void *const key[] = { place->object, place->origin };
	const struct profile_identity *identity = place->origin ? &place->origin->object.identity :
								  NULL;
	char build_id[2 * PROFILE_BUILD_ID_MAX + 1] = "";
	struct bytes_out mapping = {};
	bool added;
	const uint32_t id = intern_add(&pprof->mappings, key, sizeof(key), &added) + 1;

	if (!added)
		return id;
	for (size_t i = 0; identity && i < identity->build_id_size; i++)
		snprintf(build_id + 2 * i, 3, "%02x", identity->build_id[i]);
	put_number(&mapping, MAPPING_ID, id);
	put_number(&mapping, MAPPING_LIMIT, INT64_MAX);
	put_string(pprof, &mapping, MAPPING_FILE, place->object);
	put_string(pprof, &mapping, MAPPING_BUILD_ID, build_id);
	/* These keep pprof from naming the addresses again. */
	for (unsigned int field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINES; field++)
		put_number(&mapping, field, true);
	put_message(&pprof->out, PPROF_MAPPING, &mapping);
	return id;
}

static uint32_t function_id(struct pprof *pprof, const struct place *place)
{
	const char *const key[] = { place->names[NAMES_MANGLED], place->file };
	struct bytes_out function = {};
	bool added;
	const uint32_t id = intern_add(&pprof->functions, key, sizeof(key), &added) + 1;

	if (!added)
		return id;
	put_number(&function, FUNCTION_ID, id);
	put_string(pprof, &function, FUNCTION_NAME, place->function);
	put_string(pprof, &function, FUNCTION_SYMBOL, place->names[NAMES_MANGLED]);
	put_string(pprof, &function, FUNCTION_FILE, place->file);
	put_message(&pprof->out, PPROF_FUNCTION, &function);
	return id;
}

/* A location is an address, with a line for each of the @count functions that it lies in. */
static uint32_t location_id(struct pprof *pprof, const struct place *const *places, size_t count)
{
	struct bytes_out location = {};
	bool added;
	const uint32_t id = intern_add(&pprof->locations, places, sizeof(void *), &added) + 1;

	if (!added)
		return id;
	put_number(&location, LOCATION_ID, id);
	put_number(&location, LOCATION_MAPPING, mapping_id(pprof, places[0]));
	put_number(&location, LOCATION_ADDRESS, places[0]->address);
	for (size_t i = 0; i < count; i++) {
		struct bytes_out line = {};

		if (!places[i]->function)
			continue;
		put_number(&line, LINE_FUNCTION, function_id(pprof, places[i]));
		put_number(&line, LINE_NUMBER, places[i]->line);
		put_message(&location, LOCATION_LINE, &line);
	}
	put_message(&pprof->out, PPROF_LOCATION, &location);
	return id;
}

static void put_sample(struct pprof *pprof, const void *const *key, size_t depth,
		       const struct weight *weight)
{
	const struct place *const *places = (const struct place *const *)key + 1;
	struct bytes_out sample = {}, label = {};

	for (size_t first = 0, i = 0; i < depth; i++) {
		if (places[i]->inlined)
			continue;
		put_number(&sample, SAMPLE_LOCATION,
			   location_id(pprof, places + first, i + 1 - first));
		first = i + 1;
	}
	put_number(&sample, SAMPLE_VALUE, weight->samples);
	put_number(&sample, SAMPLE_VALUE, MIN(weight->period, INT64_MAX));
	put_string(pprof, &label, LABEL_KEY, "command");
	put_string(pprof, &label, LABEL_TEXT, key[0] ?: "[unknown]");
	put_message(&sample, SAMPLE_LABEL, &label);
	put_message(&pprof->out, PPROF_SAMPLE, &sample);
}

static void write_compressed(const struct bytes_out *plain, FILE *out)
{
	z_stream stream = { .next_in = plain->data, .avail_in = plain->size };
	unsigned char piece[BUFSIZ];
	int result;

	if (plain->failed || stream.avail_in != plain->size ||
	    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY))
		cli_die("out of memory");
	do {
		stream.next_out = piece;
		stream.avail_out = sizeof(piece);
		result = deflate(&stream, Z_FINISH);
		fwrite(piece, 1, stream.next_out - piece, out);
	} while (result == Z_OK);
	deflateEnd(&stream);
}

/* pprof takes the first mapping for the program's. */
static void put_program(struct pprof *pprof, const struct view *view)
{
	for (uint32_t i = 0; i < view->sums.count; i++) {
		const struct place *const *key = intern_key(&view->sums, i, NULL);

		if (key[1]->binary && binary_info(key[1]->binary)->is_program) {
			mapping_id(pprof, key[1]);
			return;
		}
	}
}

static void print(const struct view *view, const struct totals *totals, FILE *out)
{
	struct pprof pprof = {};

	/* The first string is the empty one, and the last type is the one that pprof shows. */
	string_index(&pprof, "");
	put_type(&pprof, "samples", "count");
	put_type(&pprof, totals->event, totals->is_clock ? "nanoseconds" : "count");
	put_program(&pprof, view);
	for (uint32_t i = 0; i < view->sums.count; i++) {
		size_t size;
		const void *const *key = intern_key(&view->sums, i, &size);

		put_sample(&pprof, key, size / sizeof(*key) - 1, intern_value(&view->sums, i));
	}
	write_compressed(&pprof.out, out);
	free(pprof.out.data);
	intern_clear(&pprof.strings);
	intern_clear(&pprof.mappings);
	intern_clear(&pprof.locations);
	intern_clear(&pprof.functions);
}

const struct view_type view_pprof = { NEED_STACK | NEED_LINE | NEED_CALL_LINES,
				      sizeof(struct weight), add, print, NULL };
