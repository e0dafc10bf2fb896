// SPDX-License-Identifier: GPL-2.0-only
#include "collector.h"

static void write_block(struct collector *col, unsigned int tag, struct encoder *enc)
{
	col->error = col->error ?: encoder_write(enc, tag, col->writer);
	encoder_reset(enc);
}

static void add_late_name(void *data, uint64_t jit_id, uint64_t address, const char *name)
{
	struct collector *col = data;

	encode_symbol(&col->late_names, jit_id, address, name);
	if (col->late_names.block.size >= ENCODE_BLOCK_SIZE)
		write_block(col, PROFILE_TAG_SYMBOLS, &col->late_names);
}

static struct encoder *open_block(struct collector *col, unsigned int index)
{
	const struct stream *stream = &col->sampler->streams[index];
	struct encoder *enc = &col->tallies[index].block;

	if (!enc->block.size)
		encode_event(enc, stream->name, stream->is_clock ? PROFILE_EVENT_CLOCK : 0,
			     col->start_wall_ns);
	return enc;
}

static void close_block(struct collector *col, unsigned int index)
{
	struct profile_loss *loss = &col->tallies[index].unwritten;

	if (loss->samples || loss->mappings || loss->throttles)
		encode_loss(open_block(col, index), loss);
	*loss = (struct profile_loss){};
	write_block(col, PROFILE_TAG_SAMPLES, &col->tallies[index].block);
}

static void add_lost(struct collector *col, unsigned int index, uint64_t count)
{
	col->tallies[index].lost += count;
	if (index != SAMPLER_TRACKING) {
		col->tallies[index].unwritten.samples += count;
		return;
	}
	for (unsigned int i = 0; i < col->sampler->nr_events; i++)
		col->tallies[i].unwritten.mappings += count;
}

static void add_sample(struct collector *col, const struct ring *ring,
		       const struct perf_event_header *record, uint64_t time_ns)
{
	struct encoder *enc = open_block(col, ring->stream);
	struct profile_sample out = { .cpu = ring->cpu };
	struct sample sample;

	if (!sample_parse(record, &col->sampler->streams[ring->stream].attr, &sample)) {
		add_lost(col, ring->stream, 1);
		return;
	}
	out.time_ns = time_ns > col->start_ns ? time_ns - col->start_ns : 0;
	out.period = sample.period;
	out.task = machine_task(&col->machine, enc, &sample);
	out.stack = stacks_encode(&col->stacks, enc, &sample);
	encode_sample(enc, &out);
	col->tallies[ring->stream].samples++;
	if (enc->block.size >= ENCODE_BLOCK_SIZE)
		close_block(col, ring->stream);
}

static void add_record(void *data, const struct ring *ring, const struct perf_event_header *record,
		       uint64_t time_ns)
{
	const uint64_t *body = (const uint64_t *)(record + 1);
	struct collector *col = data;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		add_sample(col, ring, record, time_ns);
		return;
	case PERF_RECORD_LOST:
		add_lost(col, ring->stream, body[1]);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		add_lost(col, ring->stream, body[0]);
		break;
	case PERF_RECORD_THROTTLE:
		col->tallies[ring->stream].throttles++;
		col->tallies[ring->stream].unwritten.throttles++;
		break;
	}
	if (ring->stream == SAMPLER_TRACKING)
		machine_update(&col->machine, record, time_ns + col->wall_offset_ns);
}

void collector_init(struct collector *col, struct sampler *sampler)
{
	bool in_kernel = false;

	*col = (struct collector){ .sampler = sampler };
	machine_init(&col->machine, add_late_name, col);
	for (unsigned int i = 0; i < sampler->nr_events; i++)
		in_kernel |= sampler->streams[i].in_kernel;
	if (in_kernel && !kernel_load(&col->machine.kernel))
		cli_warn(
			"kernel functions will have no names: /proc/kallsyms hides them; see kernel.kptr_restrict");
}

void collector_set_origin(struct collector *col)
{
	col->start_ns = clock_ns(CLOCK_MONOTONIC);
	col->start_wall_ns = clock_ns(CLOCK_REALTIME);
}

void collector_start(struct collector *col, struct pmucnt_block_writer *writer)
{
	col->writer = writer;
	/* Start a block for each event, so that the file names even one without samples. */
	for (unsigned int i = 0; i < col->sampler->nr_events; i++)
		write_block(col, PROFILE_TAG_SAMPLES, open_block(col, i));
}

/* Reading the wall clock first makes this err low, by as long as we wait between the two. */
static uint64_t wall_offset_ns(void)
{
	const uint64_t wall_ns = clock_ns(CLOCK_REALTIME);

	return wall_ns - clock_ns(CLOCK_MONOTONIC);
}

void collector_drain(struct collector *col)
{
	/*
	 * The offset dates each mapping, to tell whether its file has changed since. A low one never
	 * trusts a file that did change, but doubts one that was just built, so take the better of two.
	 */
	const uint64_t first_ns = wall_offset_ns(), second_ns = wall_offset_ns();

	col->wall_offset_ns = MAX(first_ns, second_ns);
	col->machine.round++;
	kernel_refresh(&col->machine.kernel);
	rings_drain(&col->sampler->rings, add_record, col);
}

void collector_flush(struct collector *col)
{
	for (unsigned int i = 0; i < col->sampler->nr_events; i++)
		close_block(col, i);
	processes_sweep(&col->machine.processes);
	objects_sweep(&col->machine.processes.objects);
	write_block(col, PROFILE_TAG_SYMBOLS, &col->late_names);
}

void collector_finish(struct collector *col)
{
	for (size_t i = 0; i < ARRAY_SIZE(col->tallies); i++)
		stream_enable(&col->sampler->streams[i], false);
	collector_drain(col);

	/* The kernel reports lost records with the next that fits. None will come now, so ask. */
	for (size_t i = 0; i < ARRAY_SIZE(col->tallies); i++) {
		const uint64_t lost = stream_lost(&col->sampler->streams[i]);

		if (lost > col->tallies[i].lost)
			add_lost(col, i, lost - col->tallies[i].lost);
	}
	stacks_clear(&col->stacks);
	machine_clear(&col->machine);
	collector_flush(col);
}
