// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <string.h>
#include <unistd.h>

#include "array.h"
#include "binary.h"
#include "debugfile.h"
#include "profile/format/intern.h"

struct unit_range {
	struct span span;
	Dwarf_Die unit;
};

/*
 * libdwfl finds a symbol by reading the whole table, and a line only through .debug_aranges, which
 * clang does not write. So both are indexed here, on first use.
 */
struct binary {
	Dwfl_Callbacks callbacks;
	Dwfl *dwfl;
	Dwfl_Module *module;
	Elf *elf;
	GElf_Addr bias; /* from link-time addresses to libdwfl's */
	Dwarf_Addr dwarf_bias;
	struct binary_info info;
	struct symbol *symbols;
	struct unit_range *units;
	struct intern scopes; /* of each unit that has been asked about, by its address in memory */
	size_t nr_symbols, nr_units;
	bool has_symbols, has_units;
};

/* Only DF_1_PIE tells a position-independent program from a shared library. */
static bool is_pie(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Dyn entry;

	while ((section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
			continue;
		for (int i = 0; gelf_getdyn(elf_getdata(section, NULL), i, &entry); i++)
			if (entry.d_tag == DT_FLAGS_1)
				return entry.d_un.d_val & DF_1_PIE;
	}
	return false;
}

struct binary *binary_open(int fd, const char *path, char **debug_path)
{
	struct binary *binary = cli_check_alloc(calloc(1, sizeof(*binary)));
	GElf_Ehdr header;

	binary->scopes.value_size = sizeof(struct scopes);
	binary->callbacks = (Dwfl_Callbacks){
		.find_elf = dwfl_build_id_find_elf,
		.find_debuginfo = debugfile_find,
		.section_address = dwfl_offline_section_address,
		.debuginfo_path = debug_path,
	};
	binary->dwfl = cli_check_alloc(dwfl_begin(&binary->callbacks));
	binary->module = dwfl_report_elf(binary->dwfl, path, path, fd, 0, true);
	dwfl_report_end(binary->dwfl, NULL, NULL);
	if (binary->module)
		binary->elf = dwfl_module_getelf(binary->module, &binary->bias);
	else
		close(fd);
	if (!binary->elf || !gelf_getehdr(binary->elf, &header)) {
		binary_close(binary);
		return NULL;
	}
	binary->info = (struct binary_info){
		.machine = header.e_machine,
		.entry = header.e_entry,
		.wide = header.e_ident[EI_CLASS] == ELFCLASS64,
		.big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB,
		.is_program = header.e_type == ET_EXEC || is_pie(binary->elf),
	};
	return binary;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	for (uint32_t i = 0; i < binary->scopes.count; i++)
		scopes_clear(intern_value(&binary->scopes, i));
	intern_clear(&binary->scopes);
	dwfl_end(binary->dwfl);
	free(binary->symbols);
	free(binary->units);
	free(binary);
}

const struct binary_info *binary_info(const struct binary *binary)
{
	return &binary->info;
}

bool binary_address(const struct binary *binary, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	}
	return false;
}

/* @array is sorted, and each of its elements starts with a span. Of equals, the last is found. */
static void *find_span(void *array, size_t count, size_t size, uint64_t address)
{
	struct span *span = array_floor(array, count, size, address);

	return span && address < span->end ? span : NULL;
}

/* Of a function's aliases, the one that people know comes last: "read", not "__libc_read". */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;
	int order = compare_addresses(a, b);

	if (!order)
		order = (int)strspn(b->name, "_") - (int)strspn(a->name, "_");
	if (!order)
		order = (a->binding != STB_LOCAL) - (b->binding != STB_LOCAL);
	if (!order)
		order = !strchr(a->name, '@') - !strchr(b->name, '@');
	return order ?: strcmp(a->name, b->name);
}

/* A symbol without a size is left out: in a stripped file it would claim its neighbours' code. */
static void index_symbols(struct binary *binary)
{
	const int count = dwfl_module_getsymtab(binary->module);
	const char *unit = "";

	for (int i = 1; i < count; i++) {
		GElf_Addr address;
		GElf_Word section;
		GElf_Sym sym;
		const char *name = dwfl_module_getsym_info(binary->module, i, &sym, &address,
							   &section, NULL, NULL);

		if (name && GELF_ST_TYPE(sym.st_info) == STT_FILE)
			unit = name;
		if (!name || !*name || !sym.st_size || section == SHN_UNDEF ||
		    GELF_ST_TYPE(sym.st_info) == STT_OBJECT || GELF_ST_TYPE(sym.st_info) == STT_TLS)
			continue;
		address -= binary->bias;
		*array_push(binary->symbols, binary->nr_symbols) = (struct symbol){
			.span = { address, address + sym.st_size },
			.name = name,
			.unit = GELF_ST_BIND(sym.st_info) == STB_LOCAL ? unit : "",
			.binding = GELF_ST_BIND(sym.st_info),
		};
	}
	if (binary->symbols)
		qsort(binary->symbols, binary->nr_symbols, sizeof(struct symbol), compare_symbols);
}

const struct symbol *binary_symbol(struct binary *binary, uint64_t address)
{
	if (!binary->has_symbols)
		index_symbols(binary);
	binary->has_symbols = true;
	return find_span(binary->symbols, binary->nr_symbols, sizeof(struct symbol), address);
}

static void index_units(struct binary *binary)
{
	Dwarf_Die *unit = NULL;

	while ((unit = dwfl_module_nextcu(binary->module, unit, &binary->dwarf_bias))) {
		Dwarf_Addr base, start, end;
		ptrdiff_t at = 0;

		/* DWARF gives the address 0 to code that the linker dropped. */
		while ((at = dwarf_ranges(unit, at, &base, &start, &end)) > 0)
			if (start && start < end)
				*array_push(binary->units, binary->nr_units) =
					(struct unit_range){ { start, end }, *unit };
	}
	if (binary->units)
		qsort(binary->units, binary->nr_units, sizeof(struct unit_range),
		      compare_addresses);
}

/* Also turn @address into that of the unit's DWARF. */
static Dwarf_Die *find_unit(struct binary *binary, uint64_t *address)
{
	struct unit_range *range;

	if (!binary->has_units && debugfile_is_complete(binary->module))
		index_units(binary);
	binary->has_units = true;

	*address += binary->bias - binary->dwarf_bias;
	range = find_span(binary->units, binary->nr_units, sizeof(*range), *address);
	return range ? &range->unit : NULL;
}

const char *binary_line(struct binary *binary, uint64_t address, unsigned int *line)
{
	Dwarf_Die *const unit = find_unit(binary, &address);
	Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
	int number;

	if (!row || dwarf_lineno(row, &number))
		return NULL;
	*line = number;
	return dwarf_linesrc(row, NULL, NULL);
}

static struct scopes *find_scopes(struct binary *binary, uint64_t *address)
{
	const Dwarf_Die *const unit = find_unit(binary, address);
	struct scopes *scopes;

	if (!unit)
		return NULL;
	scopes = intern_get(&binary->scopes, &unit->addr, sizeof(unit->addr));
	if (!scopes->is_read)
		scopes_read(scopes, unit);
	return scopes;
}

size_t binary_inlines(struct binary *binary, uint64_t address,
		      struct profile_inline inlines[PROFILE_INLINES_MAX])
{
	struct scopes *const scopes = find_scopes(binary, &address);

	return scopes ? scopes_inlines(scopes, address, inlines) : 0;
}

struct extent binary_extent(struct binary *binary, uint64_t address, size_t level)
{
	struct scopes *const scopes = find_scopes(binary, &address);
	struct extent extent = {};

	if (scopes)
		scopes_extent(scopes, address, level, &extent);
	return extent;
}

static Dwarf_Frame *frame_in(Dwarf_CFI *cfi, uint64_t address, uint64_t *size)
{
	Dwarf_Frame *frame;
	Dwarf_Addr end;

	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame))
		return NULL;
	/* Not the start, which libdw gets wrong after DW_CFA_restore_state. */
	dwarf_frame_info(frame, NULL, &end, NULL);
	*size = end - address;
	return frame;
}

Dwarf_Frame *binary_frame(const struct binary *binary, uint64_t address, uint64_t *size)
{
	Dwarf_Addr bias = 0;
	Dwarf_CFI *cfi = dwfl_module_eh_cfi(binary->module, &bias);
	Dwarf_Frame *const frame = frame_in(cfi, address + binary->bias - bias, size);

	if (frame)
		return frame;
	cfi = dwfl_module_dwarf_cfi(binary->module, &bias);
	return frame_in(cfi, address + binary->bias - bias, size);
}

static bool read_state(Dwarf_Frame *frame, struct frame_state *state)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || count != 1 || ops->atom != DW_OP_bregx)
		return false;
	state->cfa_register = ops->number;
	state->cfa_offset = (int64_t)ops->number2;

	/* For a register that keeps its value, libdw gives a NULL list of operations. */
	if (dwarf_frame_register(frame, dwarf_frame_info(frame, NULL, NULL, NULL), room, &ops,
				 &count))
		return false;
	state->return_in_register = !ops || (count == 1 && ops->atom == DW_OP_regx);
	state->outermost = ops && !count;
	return true;
}

void binary_frame_state(const struct binary *binary, uint64_t address, struct frame_state *state)
{
	uint64_t size;
	Dwarf_Frame *frame = binary_frame(binary, address, &size);

	if (frame && read_state(frame, state))
		state->machine = binary->info.machine;
	else
		*state = (struct frame_state){};
	free(frame);
}
