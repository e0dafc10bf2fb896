// SPDX-License-Identifier: LGPL-2.1-or-later
/* Timestamps, kept until they are written in the Trace Event Format. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "app/layout.h"
#include "util/fail.h"
#include "choice.h"
#include "counter.h"
#include "instrument.h"
#include "lock.h"
#include "map.h"
#include "trace.h"

#define SPANS_MAX (1U << 20)

struct span {
	const struct app_item *region; /* set last */
	uint64_t start_ns;
	uint64_t duration_ns;
	pid_t tid;
	uint16_t instrument;
	bool was_queued; /* the next span, which has no region, is from then to its submission */
};

#define SPANS_SIZE (SPANS_MAX * sizeof(struct span))

static struct span *spans;
/* Including those for which there was no room. */
static uint64_t nr_spans, nr_queued;

static struct span *map_spans(void)
{
	const int saved_errno = errno;
	struct span *memory;

	pmucnt__app_lock();
	memory = spans ? spans :
			 mmap(NULL, SPANS_SIZE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (memory == MAP_FAILED)
		memory = NULL;
	store_release(&spans, memory);
	pmucnt__app_unlock();
	errno = saved_errno;
	return memory;
}

/* Return NULL if there is no room. */
static inline struct span *take_spans(unsigned int count)
{
	const uint64_t index = __atomic_fetch_add(&nr_spans, count, __ATOMIC_RELAXED);
	struct span *all = load_acquire(&spans);

	if (index + count > SPANS_MAX)
		return NULL;
	all = all ?: map_spans();
	return all ? all + index : NULL;
}

static void fill_span(struct span *span, const struct app_item *region, unsigned int instrument,
		      pid_t tid, uint64_t start_ns, uint64_t duration_ns)
{
	span->start_ns = start_ns;
	span->duration_ns = duration_ns;
	span->tid = tid;
	span->instrument = instrument;
	store_release(&span->region, region);
}

void pmucnt__trace_add(const struct app_item *region, unsigned int instrument, pid_t tid,
		       uint64_t start_ns, uint64_t duration_ns)
{
	struct span *const span = take_spans(1);

	if (span)
		fill_span(span, region, instrument, tid, start_ns, duration_ns);
}

void pmucnt__trace_add_queued(const struct app_item *region, unsigned int instrument, pid_t tid,
			      uint64_t start_ns, uint64_t duration_ns, uint64_t queued_ns,
			      uint64_t submitted_ns)
{
	struct span *const span = take_spans(2);

	__atomic_fetch_add(&nr_queued, 1, __ATOMIC_RELEASE);
	if (!span)
		return;
	span[1].start_ns = queued_ns;
	span[1].duration_ns = submitted_ns - queued_ns;
	span->was_queued = true;
	fill_span(span, region, instrument, tid, start_ns, duration_ns);
}

void pmucnt__trace_reset(void)
{
	if (spans)
		munmap(spans, SPANS_SIZE);
	spans = NULL;
	nr_spans = 0;
	nr_queued = 0;
}

/* The format's times are microseconds. */
static void put_time(FILE *out, const char *key, uint64_t ns)
{
	fprintf(out, ",\"%s\":%" PRIu64 ".%03u", key, ns / 1000, (unsigned int)(ns % 1000));
}

static void put_text(FILE *out, const char *key, const char *text)
{
	fprintf(out, ",\"%s\":", key);
	pmucnt_text_print(out, PMUCNT_FORMAT_JSON, text);
}

static void open_event(FILE *out, const struct span *span, char phase, uint64_t ns)
{
	const struct app_entry *entry = item_entry(span->region);

	fprintf(out, ",\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%d", phase, pmucnt__map.header->pid,
		span->tid);
	put_text(out, "cat", entry->group);
	put_text(out, "name", entry->name);
	put_time(out, "ts", ns);
}

/* A thread's own spans nest. Submitted ones may overlap in any way, so they are asynchronous. */
static void put_span(FILE *out, const struct span *span, uint64_t id)
{
	/* A clock that was synchronised late may reach back to before the boot. */
	const uint64_t start_ns = span->start_ns > INT64_MAX ? 0 : span->start_ns;

	if (pmucnt__instruments[span->instrument].source == SOURCE_CLOCK) {
		open_event(out, span, 'X', start_ns);
		put_time(out, "dur", span->duration_ns);
		fputc('}', out);
		return;
	}
	open_event(out, span, 'b', start_ns);
	fprintf(out, ",\"id2\":{\"local\":\"%#" PRIx64 "\"},\"args\":{\"instrument\":\"%s\"", id,
		pmucnt__map.metrics[span->instrument].name);
	if (span->was_queued) {
		put_time(out, "queued", span[1].start_ns);
		put_time(out, "submitted", span[1].start_ns + span[1].duration_ns);
		put_time(out, "start", start_ns);
		put_time(out, "end", start_ns + span->duration_ns);
	}
	fputs("}}", out);
	open_event(out, span, 'e', start_ns + span->duration_ns);
	fprintf(out, ",\"id2\":{\"local\":\"%#" PRIx64 "\"}}", id);
}

int pmucnt__trace_print(FILE *out)
{
	const struct span *all;
	uint64_t count, queued, written = 0;
	int err = pmucnt__publish();

	if (err)
		return err;
	queued = load_acquire(&nr_queued);
	count = load_relaxed(&nr_spans);
	all = load_acquire(&spans);

	errno = 0;
	fprintf(out, "{\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\"",
		getpid());
	fputs(",\"args\":{\"name\":", out);
	pmucnt_text_print(out, PMUCNT_FORMAT_JSON, program_invocation_short_name);
	fputs("}}", out);
	for (uint64_t i = 0; all && i < count && i < SPANS_MAX && !ferror(out); i++)
		if (load_acquire(&all[i].region))
			put_span(out, &all[i], ++written);
	fprintf(out,
		"\n],\"displayTimeUnit\":\"ns\",\"metadata\":{\"dropped_spans\":%" PRIu64 "}}\n",
		count - queued - written);
	if (!fflush(out) && !ferror(out))
		return 0;
	errno = errno ?: EIO;
	return pmucnt_fail_errno("cannot write the trace");
}
