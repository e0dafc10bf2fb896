// SPDX-License-Identifier: GPL-2.0-only
/*
 * The parts of profile and report that need no kernel.
 *
 * guests: any
 */
#include <elf.h>
#include <kselftest_harness.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "profile/format/encode.h"
#include "profile/format/identity.h"
#include "profile/collect/perfmap.h"
#include "profile/report/demangle.h"
#include "profile/report/report.h"

static uint32_t put_stack(struct encoder *enc, const uint32_t *frames, size_t depth)
{
	return encode_stack(enc,
			    &(struct encode_stack){
				    frames, depth, .hints = { ENCODE_NO_FRAME, ENCODE_NO_FRAME } });
}

TEST(ranges_agree_with_a_flat_model)
{
	enum {
		SPACE = 200
	};
	static const char owners[64];
	struct {
		const void *data;
		uint64_t offset;
	} model[SPACE] = {};
	struct ranges ranges = {}, copy = {};
	unsigned int seed = 1, wrong = 0;

	for (int step = 0; step < 500; step++) {
		const unsigned int start = rand_r(&seed) % (SPACE - 40), size = rand_r(&seed) % 40;
		const void *owner = &owners[step % sizeof(owners)];

		ranges_add(&ranges, start, size, step, owner);
		for (unsigned int i = 0; i < size; i++) {
			model[start + i].data = owner;
			model[start + i].offset = step + i;
		}
		ranges_copy(&copy, &ranges);
		for (unsigned int at = 0; at < SPACE; at++) {
			const struct range *range = ranges_find(&copy, at);

			wrong += model[at].data != (range ? range->data : NULL);
			wrong += range && model[at].offset != range->offset + at - range->start;
		}
		ranges_clear(&copy);
	}
	ranges_clear(&ranges);
	EXPECT_EQ(0U, wrong);
}

static void read_map(struct perfmap *map, const char *text, bool complete)
{
	FILE *file = fmemopen((void *)text, strlen(text), "r");

	perfmap_read(map, file, complete);
	fclose(file);
}

TEST(perf_maps_may_be_untidy_and_unfinished)
{
	static const char text[] = "\357\273\2771000 40 old\r\n\nnonsense\n-1 5 negative\n"
				   "  0x1010\t0X10  new name\x20\n"
				   "ffffffffffffffff 10 wraps\n2000 8 la";
	struct perfmap_budget budget = { SIZE_MAX, SIZE_MAX };
	struct perfmap map = { .budget = &budget };

	read_map(&map, text, false);
	EXPECT_STREQ("old", perfmap_find(&map, 0x100f));
	EXPECT_STREQ("new name", perfmap_find(&map, 0x1010));
	EXPECT_STREQ("old", perfmap_find(&map, 0x1020));
	EXPECT_EQ(NULL, perfmap_find(&map, 0x1040));
	EXPECT_EQ(NULL, perfmap_find(&map, 2));
	EXPECT_EQ(NULL, perfmap_find(&map, 0x2000));

	read_map(&map, text, true);
	EXPECT_STREQ("la", perfmap_find(&map, 0x2000));

	read_map(&map, "3000 8 rewritten\n", false);
	EXPECT_EQ(NULL, perfmap_find(&map, 0x1000));
	EXPECT_STREQ("rewritten", perfmap_find(&map, 0x3000));
	perfmap_clear(&map);
}

TEST(an_endless_line_of_a_perf_map_is_read_once)
{
	struct perfmap_budget budget = { SIZE_MAX, SIZE_MAX };
	struct perfmap map = { .budget = &budget };
	static char text[4 * PROFILE_STRING_MAX] = "1000 8 ";
	const size_t length = (size_t)3 * PROFILE_STRING_MAX;

	memset(text + 7, 'x', length - 7);
	read_map(&map, text, false);
	read_map(&map, text, false);
	EXPECT_EQ(length, SIZE_MAX - budget.input);
	ASSERT_NE(NULL, perfmap_find(&map, 0x1000));

	snprintf(text + length, sizeof(text) - length, "2000 8 tail\n3000 8 next\n");
	read_map(&map, text, false);
	EXPECT_EQ(NULL, perfmap_find(&map, 0x2000));
	EXPECT_STREQ("next", perfmap_find(&map, 0x3000));
	perfmap_clear(&map);
}

TEST(a_perf_map_past_its_budget_gives_no_stale_name)
{
	static const char text[] = "1000 8 old\n1000 8 new\n";
	struct perfmap_budget budget = { 15, 1 << 20 };
	struct perfmap map = { .budget = &budget };

	read_map(&map, text, true);
	EXPECT_EQ(NULL, perfmap_find(&map, 0x1000));
	budget.input = SIZE_MAX;
	read_map(&map, text, true);
	EXPECT_STREQ("new", perfmap_find(&map, 0x1000));
	perfmap_clear(&map);
	EXPECT_EQ((size_t)1 << 20, budget.memory);

	budget.memory = 100;
	read_map(&map, text, true);
	EXPECT_EQ(NULL, perfmap_find(&map, 0x1000));
	EXPECT_EQ((size_t)100, budget.memory);
}

enum layout {
	BY_SEGMENTS,
	BY_SECTIONS,
	MANY_SEGMENTS,
	MANY_SECTIONS
};

/* A sparse file whose first note, or else a table, claims @size bytes. Its second is a build id. */
static struct profile_identity identify(uint64_t size, enum layout layout)
{
	struct file {
		Elf64_Ehdr header;
		Elf64_Phdr segments[2];
		Elf64_Shdr sections[3];
		Elf64_Nhdr note;
		char content[8];
	} file = {
		.header = { .e_ident = { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, 1 },
			    .e_phoff = offsetof(struct file, segments),
			    .e_phnum = layout == MANY_SEGMENTS ? PN_XNUM : 2,
			    .e_shoff = layout != BY_SEGMENTS ? offsetof(struct file, sections) : 0,
			    .e_shnum = layout == BY_SECTIONS ? 3 : layout == MANY_SEGMENTS },
		.sections = { { .sh_size = size / sizeof(Elf64_Shdr),
				.sh_info = size / sizeof(Elf64_Phdr) } },
		.note = { 4, 4, NT_GNU_BUILD_ID },
		.content = "GNU\0abcd",
	};
	const uint64_t offsets[] = { 4096, offsetof(struct file, note) }, sizes[] = { size, 20 };
	const int fd = memfd_create("elf", 0);
	struct profile_identity identity;
	struct stat st;

	for (int i = 0; i < 2; i++) {
		file.segments[i].p_type = PT_NOTE;
		file.segments[i].p_offset = offsets[i];
		file.segments[i].p_filesz = sizes[i];
		file.sections[i + 1].sh_type = SHT_NOTE;
		file.sections[i + 1].sh_offset = offsets[i];
		file.sections[i + 1].sh_size = sizes[i];
	}
	if (write(fd, &file, sizeof(file)) < 0 || ftruncate(fd, (off_t)(4096 + size)) ||
	    fstat(fd, &st))
		abort();
	identity_read(fd, &st, &identity);
	close(fd);
	return identity;
}

TEST(a_huge_note_or_table_is_passed_over_unread)
{
	struct rusage before, after;

	getrusage(RUSAGE_SELF, &before);
	for (enum layout layout = 0; layout <= MANY_SECTIONS; layout++) {
		const struct profile_identity identity = identify(256 << 20, layout);

		EXPECT_STREQ(layout < MANY_SEGMENTS ? "abcd" : "", (const char *)identity.build_id);
	}
	getrusage(RUSAGE_SELF, &after);
	EXPECT_GT(32 << 10, after.ru_maxrss - before.ru_maxrss);
}

/* 1 if the selectors accept a fixed sample, 0 if not, and -1 if one is refused. */
static int selects(const char *include, const char *also, const char *exclude)
{
	static const struct profile_task task = { 42, 43, "my db", "/system.slice/db.service",
						  "io" };
	static struct place leaf = { "/usr/lib/libdb.so.1",
				     .names = { "db::Row::operator[]", "db::Row::operator[](int)",
						"_ZN2db3RowixEi" },
				     .file = "/src/db/row.cc", .line = 17, .inlined = true };
	static struct place host = { "/usr/lib/libdb.so.1", .names = { "scan", "scan", "scan" } };
	static struct place caller = { "/bin/db", .names = { "main", "main", "main" } };
	struct place *places[] = { &leaf, &host, &caller };
	struct selectors selectors = {};
	int result = -1;

	if (!(include && selectors_add(&selectors, include, false)) &&
	    !(also && selectors_add(&selectors, also, false)) &&
	    !(exclude && selectors_add(&selectors, exclude, true)))
		result = selectors_accept_task(&selectors, &task) &&
			 selectors_accept_stack(&selectors, &(struct stack){ places, 3 });
	selectors_clear(&selectors);
	return result;
}

TEST(selectors_match)
{
	static const struct {
		const char *text;
		int result;
	} cases[] = {
		{ "db::Row::operator[](int)", 1 },
		{ "db::Row::operator[]", 1 },
		{ " Function = db::* \r\n", 1 },
		{ "_ZN2db3RowixEi", 1 },
		{ "scan", 1 },
		{ "main", 0 },
		{ "operator==", 0 },
		{ "stack=main", 1 },
		{ "row.cc", 1 },
		{ "file=db/row.cc", 1 },
		{ "file=ow.cc", 0 },
		{ "function=row.cc", 0 },
		{ "row.cc:17", 1 },
		{ "row.cc:18", 0 },
		{ "line=*.cc: 10 - 17", 1 },
		{ "object=libdb*", 1 },
		{ "object=db", 0 },
		{ "process=42", 1 },
		{ "process=43", 0 },
		{ "process=my db", 1 },
		{ "thread=43", 1 },
		{ "Thread = io", 1 },
		{ "thread=my db", 0 },
		{ "cgroup=/", 1 },
		{ "cgroup=system.slice/", 1 },
		{ "cgroup=/system", 0 },
		{ "", -1 },
		{ "file=", -1 },
		{ "funtion=main", -1 },
		{ "line=row.cc", -1 },
		{ "row.cc:0", -1 },
		{ "row.cc:9-3", -1 },
		{ "row.cc:99999999999999999999", -1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const int result = cases[i].result;

		EXPECT_EQ(result, selects(cases[i].text, NULL, NULL))
		TH_LOG("including '%s'", cases[i].text);
		EXPECT_EQ(result < 0 ? result : !result, selects(NULL, NULL, cases[i].text))
		TH_LOG("excluding '%s'", cases[i].text);
	}
}

TEST(a_function_is_found_without_its_types)
{
	static const char *const found[][2] = {
		{ "sum", "int sum<int>(int const*, int)" },
		{ "sum<int>", "int sum<int>(int const*, int)" },
		{ "sum<int>(int)", "unsigned long sum<int>(int)" },
		{ "db::sort", "std::pair<int, int> db::sort<int, bool (*)(int)>(bool (*)(int))" },
		{ "Row::get", "Row<char const*>::get[abi:cxx11]() const" },
		{ "*::run", "void (anonymous namespace)::run<1>() [clone .cold]" },
		{ "A::operator new", "A::operator new(unsigned long)" },
		{ "A::operator<", "A::operator<(A const&)" },
		{ "app.Main.work", "java.lang.String[] app.Main.work(int, long)" },
		{ "app.Main.*", "void app.Main.<init>()" },
	};
	static const char *const missed[][2] = {
		{ "int", "int sum<int>(int)" },	     { "sum", "int checksum<int>(int)" },
		{ "new", "A::operator new(int)" },   { "sum<long>", "int sum<int>(int)" },
		{ "app.js:3", "JS:*work app.js:3" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(found); i++)
		EXPECT_STREQ(found[i][1],
			     function_matches(found[i][0], found[i][1]) ? found[i][1] : "");
	for (size_t i = 0; i < ARRAY_SIZE(missed); i++)
		EXPECT_STREQ("", function_matches(missed[i][0], missed[i][1]) ? missed[i][1] : "");
}

TEST(short_names_keep_what_tells_functions_apart)
{
	static const char *const names[][2] = {
		{ "_ZN2db3Row4scanEm", "db::Row::scan" },
		{ "_ZN2db3Row4scanEm.cold", "db::Row::scan.cold" },
		{ "_Z3sumIiET_PKS0_i", "sum" },
		{ "_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector::push_back" },
		{ "_ZNK3RowIPKcE3getB5cxx11Ev", "Row::get" },
		{ "_ZN12_GLOBAL__N_13runILi1EEEvv", "(anonymous namespace)::run" },
		{ "_ZN1AltERKS_", "A::operator<" },
		{ "_ZN1AIiEptEv", "A::operator->" },
		{ "_ZlsIiEvRT_i", "operator<<" },
		{ "_ZeqIiEbT_S0_", "operator==" },
		{ "_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()" },
		{ "_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write" },
		{ "_ZN70_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$core..ops..drop..Drop$GT$4drop17h0123456789abcdefE",
		  "<alloc::vec::Vec as core::ops::drop::Drop>::drop" },
		{ "_RINvNtCs1234_4core3mem4swapjEB4_", "core::mem::swap" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		EXPECT_STREQ(names[i][1], demangle_short(names[i][0]) ?: "");
}

TEST(selectors_combine)
{
	EXPECT_EQ(1, selects("function=other", "file=row.cc", NULL));
	EXPECT_EQ(0, selects("process=other", "file=row.cc", NULL));
	EXPECT_EQ(0, selects("row.cc", NULL, "row.cc:17"));
}

/* f calls itself, from main. */
static void encode_recursion(struct encoder *enc)
{
	const struct profile_object kernel = { .kind = PROFILE_OBJECT_KERNEL, .name = "[kernel]" };
	const struct profile_task task = { 1, UINT32_MAX, "a;b\n", "", "" };
	struct profile_sample sample = { .time_ns = 900, .period = 30 };
	uint32_t frames[3];

	encode_event(enc, "cycles", 0, UINT64_MAX);
	frames[0] = encode_frame(enc, encode_object(enc, &kernel), 1, "f", 0);
	frames[1] = encode_frame(enc, encode_object(enc, &kernel), 2, "f", 0);
	frames[2] = encode_frame(enc, encode_object(enc, &kernel), 3, "main", 0);
	sample.task = encode_task(enc, &task);
	sample.stack = put_stack(enc, frames, 3);
	encode_sample(enc, &sample);

	sample = (struct profile_sample){ .time_ns = 800, .period = 10 };
	sample.stack = put_stack(enc, frames + 2, 1);
	encode_sample(enc, &sample);
}

static bool decode_recursion(struct block *block)
{
	struct encoder enc = {};
	bool good;

	encode_recursion(&enc);
	good = block_decode(block, enc.block.data, enc.block.size);
	encoder_reset(&enc);
	return good;
}

TEST(a_block_round_trips)
{
	struct block block;

	ASSERT_TRUE(decode_recursion(&block));
	EXPECT_EQ(UINT64_MAX, block.start_ns);
	EXPECT_EQ(1U, block.nr_objects);
	EXPECT_EQ(UINT32_MAX, block.tasks[0].tid);
	ASSERT_EQ(2U, block.nr_samples);
	EXPECT_EQ(900U, block.samples[0].time_ns);
	EXPECT_EQ(800U, block.samples[1].time_ns);
	block_clear(&block);
}

static const char *show(const struct view_type *type)
{
	static char text[512];
	FILE *out = fmemopen(text, sizeof(text), "w");
	struct report report;
	struct block block;

	report_init(&report);
	report_set_view(&report, type);
	report.view.format = PMUCNT_FORMAT_CSV;
	report.view.function = "f";
	if (decode_recursion(&block))
		report_add_block(&report, &block);
	type->print(&report.view, &report.totals, out);
	block_clear(&block);
	report_clear(&report);
	fclose(out);
	return text;
}

TEST(samples_weigh_their_period_and_recursion_counts_once)
{
	EXPECT_STREQ("event,percent,total_percent,samples,period,object,function\n"
		     "cycles,75.00,75.00,1,30,[kernel],f\n"
		     "cycles,25.00,100.00,1,10,[kernel],main\n",
		     show(&view_functions));
	EXPECT_STREQ("event,percent,samples,period,function,callee,callee_object\n"
		     "cycles,75.00,1,30,f,[self],\n"
		     "cycles,75.00,1,30,f,f,[kernel]\n",
		     show(&view_callees));
}

TEST(awkward_names_do_not_break_folded_stacks)
{
	EXPECT_STREQ("a:b\\x0a;main 10\na:b\\x0a;main;f;f 30\n", show(&view_folded));
}

/* f has @count samples of @period, and g has one. */
static void add_event(struct report *report, const char *event, int count, uint64_t period)
{
	const struct profile_object kernel = { .kind = PROFILE_OBJECT_KERNEL, .name = "[kernel]" };
	struct encoder enc = {};
	struct block block;

	encode_event(&enc, event, 0, 0);
	encode_task(&enc, &(struct profile_task){ 1, 1, "a", "", "" });
	for (int i = 0; i <= count; i++) {
		const uint32_t frame = encode_frame(&enc, encode_object(&enc, &kernel), 0,
						    i ? "f" : "g", 0);

		encode_sample(&enc,
			      &(struct profile_sample){ .period = period,
							.stack = put_stack(&enc, &frame, 1) });
	}
	if (block_decode(&block, enc.block.data, enc.block.size))
		report_add_block(report, &block);
	block_clear(&block);
	encoder_reset(&enc);
}

static const char *show_both(const char *first, const char *second)
{
	static char text[512];
	FILE *out = fmemopen(text, sizeof(text), "w");
	struct report report;

	report_init(&report);
	report_set_view(&report, &view_functions);
	report.view.format = PMUCNT_FORMAT_CSV;
	add_event(&report, first, 19, 100);
	add_event(&report, second, 10, 475);
	view_functions.print(&report.view, &report.totals, out);
	report_clear(&report);
	fclose(out);
	return strchr(text, '\n') + 1;
}

TEST(ipc_is_of_periods_and_needs_enough_samples_in_the_same_modes)
{
	EXPECT_STREQ("cycles,95.00,95.00,19,1900,[kernel],f,1900,4750,2.50\n"
		     "cycles,5.00,5.00,1,100,[kernel],g,100,475,\n",
		     show_both("cycles", "instructions"));
	EXPECT_STREQ("instructions:u,95.00,95.00,19,1900,[kernel],f,4750,1900,0.40\n"
		     "instructions:u,5.00,5.00,1,100,[kernel],g,475,100,\n",
		     show_both("instructions:u", "cycles:u"));
	EXPECT_STREQ("cycles,95.00,95.00,19,1900,[kernel],f\n"
		     "cycles,5.00,5.00,1,100,[kernel],g\n",
		     show_both("cycles", "instructions:u"));
}

static bool decodes(const char *data, size_t size)
{
	struct block block;
	const bool good = block_decode(&block, data, size);

	block_clear(&block);
	return good;
}

#define DECODES(literal) decodes(literal, sizeof(literal) - 1)

TEST(later_records_and_fields_are_skipped)
{
	EXPECT_TRUE(DECODES("\x63\x02xy"));
	EXPECT_TRUE(DECODES("\x07\x05\x01\x02\x03xy"));
}

TEST(malformed_blocks_are_refused)
{
	const size_t size = 2 * ((size_t)PROFILE_RECORDS_MAX + 1);
	char *many = calloc(1, size);

	EXPECT_FALSE(DECODES("\x07\x02\x01\x02"));
	EXPECT_FALSE(DECODES("\x07\xff\xff\xff\xff\xff\xff\xff\xff\x7f"));
	EXPECT_FALSE(DECODES("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02\x00"));
	EXPECT_FALSE(DECODES("\x03\x03\x00\x00\x00"));
	EXPECT_FALSE(DECODES("\x04\x03\x00\x00\x00"));
	EXPECT_FALSE(DECODES("\x01\x04\x01\x00\x00\x00"));
	EXPECT_TRUE(decodes(many, size - 2));
	EXPECT_FALSE(decodes(many, size));
	free(many);
}

TEST_HARNESS_MAIN
