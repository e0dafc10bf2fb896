// SPDX-License-Identifier: GPL-2.0-only
/*
 * A mangled name can refer to its own parts, so that 400 bytes stand for terabytes of text, or for
 * hours of searching that print nothing. libiberty cannot be told to stop, but its callback
 * interface keeps everything on the stack, so it is safe to jump out of.
 */
#include <demangle.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

#include "demangle.h"
#include "util/text.h"

#define TEXT_SIZE_MAX 65536
#define CPU_TIME_MAX_US 200000
/* After this many names have crashed or run out of time, no more are tried. */
#define INTERRUPTIONS_MAX 16

typedef int demangler_fn(const char *name, int options, demangle_callbackref append, void *data);

static char text[TEXT_SIZE_MAX];
static size_t length;
static sigjmp_buf give_up;
static volatile sig_atomic_t interruptions;

static void append(const char *part, size_t size, void *unused)
{
	if (size >= sizeof(text) - length)
		siglongjmp(give_up, 1);
	memcpy(text + length, part, size);
	length += size;
	text[length] = '\0';
}

static void interrupt(int signal)
{
	interruptions++;
	siglongjmp(give_up, 1);
}

static const char *demangle_in_time(demangler_fn *demangler, const char *name, int options)
{
	const struct itimerval limit = { .it_value.tv_usec = CPU_TIME_MAX_US }, off = {};
	const char *volatile plain = NULL;

	length = 0;
	if (!sigsetjmp(give_up, 1)) {
		setitimer(ITIMER_VIRTUAL, &limit, NULL);
		if (demangler(name, options, append, NULL))
			plain = text;
	}
	setitimer(ITIMER_VIRTUAL, &off, NULL);
	return plain;
}

static const char *demangle_with(demangler_fn *demangler, const char *name, int options)
{
	const struct sigaction action = { .sa_handler = interrupt };
	struct sigaction on_crash;
	const char *plain;
	sigset_t timer;

	if (interruptions >= INTERRUPTIONS_MAX)
		return NULL;
	sigemptyset(&timer);
	sigaddset(&timer, SIGVTALRM);
	sigprocmask(SIG_UNBLOCK, &timer, NULL);
	sigaction(SIGVTALRM, &action, NULL);
	sigaction(SIGSEGV, &action, &on_crash);
	plain = demangle_in_time(demangler, name, options);
	sigaction(SIGSEGV, &on_crash, NULL);
	return plain;
}

const char *demangle(const char *name)
{
	if (!strncmp(name, "_R", 2))
		return demangle_with(rust_demangle_callback, name, 0);
	if (!strncmp(name, "_Z", 2))
		return demangle_with(cplus_demangle_v3_callback, name, DMGL_PARAMS | DMGL_TYPES);
	return NULL;
}

static bool kept_ends_with(const char *end, const char *word)
{
	return (size_t)(end - text) >= strlen(word) &&
	       !memcmp(end - strlen(word), word, strlen(word));
}

/*
 * Whether arguments or a tag start at @at, after the text up to @end. A '<' may also be in the name
 * of an operator, or start Rust's <Type as Trait> or <impl Type>.
 */
static bool starts_arguments(const char *end, const char *at)
{
	if (*at != '<')
		return !strncmp(at, "[abi:", strlen("[abi:"));
	if (kept_ends_with(end, "< "))
		return true;
	return end > text && !strchr(" &*([<", end[-1]) && !kept_ends_with(end, "operator") &&
	       strncmp(at, "<impl ", strlen("<impl ")) != 0;
}

static const char *skip_arguments(const char *at)
{
	const char open = *at, close = open == '<' ? '>' : ']';
	int depth = 0, parentheses = 0;

	/* Expressions are in parentheses, and a Rust function's type has an arrow. */
	do {
		parentheses += (*at == '(') - (*at == ')');
		if (!parentheses)
			depth += (*at == open) - (*at == close && at[-1] != '-');
	} while (*++at && depth);
	return at;
}

static void drop_arguments(void)
{
	const char *at = text;
	char *end = text;

	while (*at) {
		if (!starts_arguments(end, at)) {
			*end++ = *at++;
			continue;
		}
		at = skip_arguments(at);
		end -= kept_ends_with(end, "::") ? 2 : kept_ends_with(end, " ");
	}
	*end = '\0';
}

const char *demangle_short(const char *name)
{
	const char *suffix = "";

	/* Rust's older names are also C++'s, so it goes first. */
	if (!demangle_with(rust_demangle_callback, name, 0)) {
		if (!demangle_with(cplus_demangle_v3_callback, name, 0))
			return NULL;
		suffix = strchrnul(name, '.');
	}
	drop_arguments();
	/* A part that the compiler split off keeps its mark, such as .cold, as it does in C. */
	length = strlen(text);
	pmucnt_text_copy(text + length, sizeof(text) - length, suffix);
	return text;
}
