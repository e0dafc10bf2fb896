// SPDX-License-Identifier: GPL-2.0-only
/*
 * The configuration file, which names sets of CPUs. inih parses it, but takes only short lines, so
 * we feed it a long list as the continuation lines that it does take.
 */
#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "config.h"

#define MAX_FILE_SIZE (1024 * 1024)
#define SYSTEM_FILE "/etc/pmucnt.conf"
#define UTF8_BOM "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define BLANKS " \t"

/**
 * struct parser - one file being read
 * @name: the file, for messages
 * @sets: where its sets go
 * @defined: the sets that it has defined, to catch a repeat
 * @next: the text after the present line, or NULL
 * @rest: what inih has yet to be given of the present line
 * @line: the present line's number
 * @continues: what inih was last given continues a definition
 * @expects_entry: and inih has yet to make an entry of it
 * @set_name: the definition that may yet be continued, if @list is open
 * @set_line: where it began
 * @list: its CPUs so far
 * @list_text: the buffer of @list
 * @list_size: and its length
 * @err: the first failure
 */
struct parser {
	const char *name;
	struct pmucnt_sets *sets;
	struct pmucnt_sets *defined;
	char *next;
	const char *rest;
	unsigned int line;
	bool continues;
	bool expects_entry;
	char set_name[2 * PMUCNT_SET_NAME_SIZE];
	unsigned int set_line;
	FILE *list;
	char *list_text;
	size_t list_size;
	int err;
};

static void fail(struct parser *p, unsigned int line, const char *reason)
{
	if (!p->err)
		p->err = pmucnt_set_error(-EINVAL, "%s:%u: %s", p->name, line, reason);
}

/* Cut off white space, and then one pair of quotes. */
static char *unwrap(char *text)
{
	size_t length;

	while (isspace((unsigned char)*text))
		text++;
	for (length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
		length--;
	if (length >= 2 && strchr("\"'", text[0]) && text[length - 1] == text[0]) {
		text++;
		length -= 2;
	}
	text[length] = '\0';
	return text;
}

/* @also may be NULL. */
static int define(const char *name, char *list, struct pmucnt_sets *sets, struct pmucnt_sets *also)
{
	struct pmucnt_cpuset *cpus;
	int err;

	if (pmucnt_sets_find(also, name) >= 0)
		return pmucnt_set_error(-EINVAL, "the set '%s' is defined twice", name);
	err = pmucnt_cpuset_parse(unwrap(list), sets, &cpus);
	if (err)
		return err;
	err = pmucnt_sets_define(sets, name, cpus);
	if (!err && also)
		err = pmucnt_sets_define(also, name, cpus);
	pmucnt_cpuset_free(cpus);
	return err;
}

int cli_config_define(const char *definition, struct pmucnt_sets *sets)
{
	char *const copy = cli_check_alloc(strdup(definition));
	char *const equals = strchr(copy, '=');
	int err;

	if (equals) {
		*equals = '\0';
		err = define(unwrap(copy), equals + 1, sets, NULL);
	} else {
		err = pmucnt_set_error(-EINVAL, "'%.40s' is not NAME=CPUS, such as db=0-3,8", copy);
	}
	free(copy);
	return err;
}

static void end_definition(struct parser *p)
{
	if (!p->list)
		return;
	if (fclose(p->list) != 0)
		cli_die("out of memory");
	p->list = NULL;
	if (!p->err && define(unwrap(p->set_name), p->list_text, p->sets, p->defined))
		fail(p, p->set_line, pmucnt_last_error());
	free(p->list_text);
}

static bool is_sets_section(const char *section)
{
	char copy[64];

	snprintf(copy, sizeof(copy), "%s", section);
	return strcasecmp(unwrap(copy), "sets") == 0;
}

static int on_entry(void *data, const char *section, const char *name, const char *value)
{
	struct parser *const p = data;

	p->expects_entry = false;
	if (!p->continues || !p->list) {
		end_definition(p);
		if (!is_sets_section(section))
			fail(p, p->line,
			     *section ? "the only section is [sets]" :
					"put [sets] above this line");
		snprintf(p->set_name, sizeof(p->set_name), "%s", name);
		p->set_line = p->line;
		p->list = cli_check_alloc(open_memstream(&p->list_text, &p->list_size));
	}
	fprintf(p->list, "%s ", value);
	return 1;
}

/* inih knows only ';' after a value, and not on a continuation line. */
static void cut_comment(char *line)
{
	for (char *c = line; (c = strpbrk(c, "#;")); c++) {
		if (c == line || *c == '#' || strchr(BLANKS, c[-1]) ||
		    !c[1 + strspn(c + 1, BLANKS)]) {
			*c = '\0';
			return;
		}
	}
}

static void replace_all(char *text, const char *what)
{
	while ((text = strstr(text, what)))
		memset(text, ' ', strlen(what));
}

/* Start on the next line that says anything. Lines end in LF, CRLF or CR. */
static bool next_line(struct parser *p)
{
	while (p->next) {
		char *const line = p->next, *const end = line + strcspn(line, "\r\n");

		p->next = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
		p->line++;
		*end = '\0';
		replace_all(line, UTF8_BOM);
		replace_all(line, NO_BREAK_SPACE);
		cut_comment(line);

		p->rest = line + strspn(line, BLANKS);
		if (!*p->rest)
			continue;
		/* An indented line continues the last one, unless it has a name of its own. */
		p->continues = p->list && p->rest > line && !strpbrk(p->rest, "=[") &&
			       (isdigit((unsigned char)*p->rest) || !strchr(p->rest, ':'));
		return true;
	}
	return false;
}

/* How much of @text fits @room bytes and ends with a whole item. */
static size_t piece_length(const char *text, size_t room)
{
	size_t length = strnlen(text, room + 1);

	if (length <= room)
		return length;
	for (length = room; length && !strchr("," BLANKS, text[length - 1]);)
		length--;
	return length;
}

static char *feed_inih(char *buffer, int size, void *data)
{
	struct parser *const p = data;
	size_t length;

	if (p->expects_entry) {
		end_definition(p);
		fail(p, p->line, "expected [sets], or NAME = CPUS such as db = 0-3,8");
	}
	if (p->rest && p->rest[strspn(p->rest, BLANKS)])
		p->continues = true;
	else if (p->err || !next_line(p))
		return NULL;

	length = piece_length(p->rest, size - sizeof(" \r\n"));
	if (!length)
		fail(p, p->line, "a word is too long");
	if (p->err)
		return NULL;
	snprintf(buffer, size, "%s%.*s\n", p->continues ? " " : "", (int)length, p->rest);
	p->expects_entry = p->continues || p->rest[0] != '[' || !memchr(p->rest, ']', length) ||
			   strchr(p->rest, ']')[1 + strspn(strchr(p->rest, ']') + 1, BLANKS)];
	if (!p->expects_entry)
		end_definition(p);
	p->rest += length;
	return buffer;
}

static int parse(char *text, const char *name, struct pmucnt_sets *sets)
{
	struct parser p = { .name = name, .sets = sets };

	p.next = text;
	cli_check(pmucnt_sets_new(&p.defined));
	if (ini_parse_stream(feed_inih, &p, on_entry, &p) != 0)
		fail(&p, p.line, "this is not an INI file");
	end_definition(&p);
	pmucnt_sets_free(p.defined);
	return p.err;
}

static char *put_utf8(char *out, uint32_t code)
{
	static const unsigned char leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*out++ = (char)(leads[more] | code >> (6 * more));
	while (more--)
		*out++ = (char)(0x80 | (code >> (6 * more) & 0x3f));
	return out;
}

/*
 * Windows saves "Unicode" text as UTF-16. iconv() would need a module that small systems and
 * containers leave out. Returns the new length.
 */
static size_t from_utf16(char **text, size_t length)
{
	const unsigned char *const in = (const unsigned char *)*text;
	const bool little = in[0] == 0xff;
	char *const converted = cli_check_alloc(calloc(2, length));
	char *out = converted;
	uint32_t high = 0;

	for (size_t i = 2; i + 1 < length; i += 2) {
		const uint32_t unit = in[i + little] << 8 | in[i + !little];

		if ((unit & 0xfc00) == 0xd800)
			high = unit & 0x3ff;
		else if ((unit & 0xfc00) == 0xdc00)
			out = put_utf8(out, 0x10000 + (high << 10 | (unit & 0x3ff)));
		else
			out = put_utf8(out, unit);
	}
	free(*text);
	*text = converted;
	return out - converted;
}

int cli_config_read(FILE *file, const char *name, struct pmucnt_sets *sets)
{
	char *text = cli_check_alloc(calloc(1, MAX_FILE_SIZE + 2));
	size_t length = fread(text, 1, MAX_FILE_SIZE + 1, file);
	int err;

	if (ferror(file)) {
		err = pmucnt_set_error(-EIO, "cannot read %s: %m", name);
	} else if (length > MAX_FILE_SIZE) {
		err = pmucnt_set_error(-EFBIG, "%s is larger than the limit of 1 MiB", name);
	} else {
		if (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0)
			length = from_utf16(&text, length);
		if (strlen(text) == length)
			err = parse(text, name, sets);
		else
			err = pmucnt_set_error(-EINVAL, "%s is not text; save it as UTF-8", name);
	}
	free(text);
	return err;
}

static int read_path(const char *path, bool must_exist, struct pmucnt_sets *sets)
{
	FILE *const file = fopen(path, "re");
	int err;

	if (!file && !must_exist && (errno == ENOENT || errno == ENOTDIR))
		return 0;
	if (!file)
		return pmucnt_set_error(-errno, "cannot open %s: %m", path);
	err = cli_config_read(file, path, sets);
	fclose(file);
	return err;
}

static int read_user_file(struct pmucnt_sets *sets)
{
	const char *const base = secure_getenv("XDG_CONFIG_HOME");
	const char *const home = secure_getenv("HOME");
	char path[PATH_MAX];
	int err;

	if (base && base[0] == '/')
		snprintf(path, sizeof(path), "%s/pmucnt.conf", base);
	else if (home && home[0])
		snprintf(path, sizeof(path), "%s/.config/pmucnt.conf", home);
	else
		return 0;
	/* After su or setpriv, $HOME may be somebody else's. */
	err = read_path(path, false, sets);
	return err == -EACCES ? 0 : err;
}

int cli_config_load(const char *path, struct pmucnt_sets *sets)
{
	if (!path)
		path = secure_getenv("PMUCNT_CONFIG");
	if (path && path[0])
		return read_path(path, true, sets);
	return read_path(SYSTEM_FILE, false, sets) ?: read_user_file(sets);
}
