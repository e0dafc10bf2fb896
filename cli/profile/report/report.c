// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "array.h"
#include "report.h"

struct name_key {
	uint64_t jit_id;
	uint64_t address;
};

/* Many samples share a task or a stack, so each is worked out once in a block, when first met. */
struct known_task {
	bool known;
	bool accepted;
	const char *command;
	const char *thread;
	const char *cgroup;
};

struct known_stack {
	bool known;
	bool accepted;
	enum profile_end end;
	struct stack stack;
};

/* The work on one block. */
struct pass {
	struct report *report;
	const struct block *block;
	unsigned int needs;
	bool of_partner;
	struct place **places; /* one for each frame */
	struct known_task *tasks;
	struct known_stack *stacks;
};

void report_init(struct report *report)
{
	*report = (struct report){ .late_names = { .value_size = sizeof(const char *) } };
	symbols_init(&report->symbols);
}

void report_set_view(struct report *report, const struct view_type *type)
{
	report->view.type = type;
	report->view.sums.value_size = type->sum_size;
}

void report_add_names(struct report *report, const struct block *block)
{
	for (size_t i = 0; i < block->nr_symbols; i++) {
		const struct block_symbol *symbol = &block->symbols[i];
		const struct name_key key = { symbol->jit_id, symbol->address };
		const char **name = intern_get(&report->late_names, &key, sizeof(key));

		*name = symbols_keep(&report->symbols, symbol->name);
	}
	symbols_add_stored(&report->symbols, block);
}

static struct place *place_of(struct pass *pass, uint32_t index, uint32_t pid)
{
	struct block_frame frame = pass->block->frames[index];
	const struct profile_object *object = &pass->block->objects[frame.object];

	if (pass->places[index])
		return pass->places[index];
	if (!*frame.symbol && object->kind == PROFILE_OBJECT_JIT) {
		const struct name_key key = { object->jit_id, frame.address };
		const char *const *name = intern_find(&pass->report->late_names, &key, sizeof(key));

		frame.symbol = name ? *name : NULL;
	}
	pass->places[index] = symbols_resolve(&pass->report->symbols, object, &frame, pid);
	return pass->places[index];
}

static void build_stack(struct pass *pass, const struct block_stack *stored, uint32_t pid,
			struct known_stack *known)
{
	const uint32_t *frames = &pass->block->links[stored->first];
	struct stack *const stack = &known->stack;
	struct place *hints[PROFILE_HINTS];

	stack->depth = pass->needs & NEED_STACK ? stored->depth : 1;
	stack->places = cli_check_alloc(calloc(stack->depth + 1, sizeof(void *)));
	for (size_t i = 0; i < stack->depth; i++)
		stack->places[i] = place_of(pass, frames[i], pid);
	if (!(pass->needs & NEED_STACK))
		return;
	known->end = stored->end;
	if (stored->walk != PROFILE_WALK_POINTERS)
		return;
	for (size_t i = 0; i < PROFILE_HINTS; i++)
		hints[i] = stored->hints[i] ? place_of(pass, stored->hints[i] - 1, pid) : NULL;
	stack_repair(stack, hints);
	known->end = stack_judge(stack, stored->end);
}

static const struct known_stack *stack_of(struct pass *pass, uint32_t index, uint32_t pid)
{
	struct symbols *const symbols = &pass->report->symbols;
	struct known_stack *known = &pass->stacks[index];

	if (known->known)
		return known;
	known->known = true;
	known->accepted = true;
	if (!pass->needs)
		return known;

	build_stack(pass, &pass->block->stacks[index], pid, known);
	for (size_t i = 0; i < known->stack.depth; i++) {
		struct place *const place = known->stack.places[i];

		if (place->origin && !place->stored)
			files_explain(&symbols->files, place->origin);
		if (pass->needs & (i ? NEED_CALL_LINES : NEED_LINE))
			symbols_add_line(symbols, place);
	}
	if (pass->report->view.inlines)
		stack_add_inlines(&known->stack, symbols);
	known->accepted = selectors_accept_stack(&pass->report->selectors, &known->stack);
	return known;
}

static const struct known_task *task_of(struct pass *pass, uint32_t index)
{
	const struct profile_task *task = &pass->block->tasks[index];
	struct known_task *known = &pass->tasks[index];

	if (!known->known)
		*known = (struct known_task){
			.known = true,
			.accepted = selectors_accept_task(&pass->report->selectors, task),
			.command = symbols_keep(&pass->report->symbols, task->command),
			.thread = symbols_keep(&pass->report->symbols,
					       *task->thread ? task->thread : task->command),
			.cgroup = symbols_keep(&pass->report->symbols, task->cgroup),
		};
	return known;
}

static bool is_before(const struct report *report, const struct moment *bound,
		      const struct block *block, uint64_t time_ns)
{
	const uint64_t bound_ns = MAX(bound->ns, 0);

	if (bound->base == MOMENT_BEFORE_END)
		return add_saturating(time_ns, bound_ns) < report->last_ns;
	return (bound->base == MOMENT_WALL_CLOCK ? block->start_ns + time_ns : time_ns) < bound_ns;
}

static bool in_window(const struct report *report, const struct block *block,
		      const struct profile_sample *sample)
{
	if (report->since.base && is_before(report, &report->since, block, sample->time_ns))
		return false;
	if (report->until.base && !is_before(report, &report->until, block, sample->time_ns))
		return false;
	return !report->cpus || pmucnt_cpuset_has(report->cpus, sample->cpu);
}

static void count_selected(struct totals *totals, const struct block_stack *stored,
			   const struct known_stack *known, uint64_t period)
{
	weight_add(&totals->selected, period);
	if (stored->walk >= ARRAY_SIZE(totals->ends))
		return;
	totals->with_callers += stored->depth > 1 || stored->says_walk || known->stack.depth > 1;
	totals->ends[stored->walk][known->end]++;
}

static void add_sample(struct pass *pass, const struct profile_sample *sample)
{
	const struct known_task *task = task_of(pass, sample->task);
	struct report *report = pass->report;
	const struct known_stack *stack;
	struct hit hit = {
		.command = task->command,
		.thread = task->thread,
		.cgroup = task->cgroup,
		.pid = pass->block->tasks[sample->task].pid,
		.tid = pass->block->tasks[sample->task].tid,
		.cpu = sample->cpu,
		.period = sample->period,
		.of_partner = pass->of_partner,
	};

	if (!hit.of_partner)
		weight_add(&report->totals.all, sample->period);
	if (!task->accepted || !in_window(report, pass->block, sample))
		return;
	stack = stack_of(pass, sample->stack, hit.pid);
	if (!stack->accepted)
		return;
	hit.stack = stack->stack;
	if (!hit.of_partner)
		count_selected(&report->totals, &pass->block->stacks[sample->stack], stack,
			       sample->period);
	report->view.serial++;
	report->view.type->add(&report->view, &hit);
}

/* Return false if the block's event is neither the report's own nor its partner. */
static bool take_event(struct pass *pass)
{
	struct report *const report = pass->report;
	const struct block *const block = pass->block;
	const char *event = symbols_keep(&report->symbols,
					 *block->event ? block->event : "[unknown]");
	struct totals *totals = &report->totals;

	if (!totals->event)
		totals->event = event;
	if (event == totals->event) {
		totals->is_clock = block->event_flags & PROFILE_EVENT_CLOCK;
		loss_add(&totals->loss, &block->loss);
		return true;
	}
	pass->of_partner = !report->one_event && report->view.type->needs & WANT_PARTNER &&
			   events_are_partners(totals->event, event);
	if (pass->of_partner) {
		report->met_partner = true;
		totals->partner = event;
		totals->partner_samples += block->nr_samples;
		loss_add(&totals->partner_loss, &block->loss);
	} else {
		report->other_event = event;
	}
	return pass->of_partner;
}

static unsigned int needs_of(const struct report *report)
{
	const struct selectors *selectors = &report->selectors;

	return (report->view.type->needs & ~WANT_PARTNER) |
	       (selectors->need_places ? NEED_PLACE : 0) | (selectors->need_lines ? NEED_LINE : 0) |
	       (selectors->need_stacks ? NEED_STACK : 0);
}

bool report_add_block(struct report *report, const struct block *block)
{
	struct pass pass = { .report = report, .block = block, .needs = needs_of(report) };

	if (!block->event || !take_event(&pass))
		return false;

	pass.places = array_new(pass.places, block->nr_frames);
	pass.tasks = array_new(pass.tasks, block->nr_tasks);
	pass.stacks = array_new(pass.stacks, block->nr_stacks);
	for (size_t i = 0; i < block->nr_samples; i++)
		add_sample(&pass, &block->samples[i]);

	for (size_t i = 0; i < block->nr_stacks; i++)
		free(pass.stacks[i].stack.places);
	free(pass.stacks);
	free(pass.tasks);
	free(pass.places);
	return !pass.of_partner;
}

void report_clear(struct report *report)
{
	intern_clear(&report->late_names);
	intern_clear(&report->view.sums);
	free(report->view.annotated.words);
	free(report->view.source_dirs.words);
	selectors_clear(&report->selectors);
	symbols_clear(&report->symbols);
}
