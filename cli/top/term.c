// SPDX-License-Identifier: GPL-2.0-only
#include <curses.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <termios.h>
#include <unistd.h>

#include "cli.h"
#include "term.h"

#define ESCAPE_DELAY_MS 50

/* All of these are set before the signal handlers that read them are installed. */
static SCREEN *screen;
static struct termios saved_modes;
static char leave_sequence[256];
static int real_stderr = -1;

/* A message written now would vanish with the alternate screen, so collect them in a file. */
static void hold_messages(void)
{
	const int held = isatty(STDERR_FILENO) ? memfd_create("messages", MFD_CLOEXEC) : -1;

	if (held < 0)
		return;
	real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	if (real_stderr >= 0)
		dup2(held, STDERR_FILENO);
	close(held);
}

/* Safe in a signal handler. */
static void release_messages(void)
{
	char buffer[512];
	ssize_t size;

	if (real_stderr < 0)
		return;
	lseek(STDERR_FILENO, 0, SEEK_SET);
	do {
		size = read(STDERR_FILENO, buffer, sizeof(buffer));
	} while (size > 0 && write(real_stderr, buffer, size) > 0);
	dup2(real_stderr, STDERR_FILENO);
	close(real_stderr);
	real_stderr = -1;
}

/* endwin() is not safe in a signal handler, so work out beforehand what it would write. */
static void prepare_leave_sequence(void)
{
	static const char *const names[] = { "sgr0", "cnorm", "rmkx", "rmcup" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *sequence = tigetstr(names[i]);
		const size_t used = strlen(leave_sequence);

		/* '$' starts a delay, which is for tputs() and not for the terminal. */
		if (sequence)
			snprintf(leave_sequence + used, sizeof(leave_sequence) - used, "%.*s",
				 (int)strcspn(sequence, "$"), sequence);
	}
}

static void on_fatal_signal(int number)
{
	tcsetattr(STDOUT_FILENO, TCSANOW, &saved_modes);
	if (write(STDOUT_FILENO, leave_sequence, strlen(leave_sequence)) >= 0)
		release_messages();
	raise(number);
}

static bool is_fatal(int number)
{
	static const int harmless[] = { SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN,
					SIGTTOU, SIGURG,  SIGWINCH };
	struct sigaction old;

	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		if (number == harmless[i])
			return false;
	return !sigaction(number, NULL, &old) && old.sa_handler == SIG_DFL;
}

static void catch_fatal_signals(void)
{
	const struct sigaction action = { .sa_handler = on_fatal_signal, .sa_flags = SA_RESETHAND };

	for (int number = 1; number < NSIG; number++)
		if (is_fatal(number))
			sigaction(number, &action, NULL);
}

void term_require(void)
{
	if (!isatty(STDIN_FILENO) || tcgetattr(STDOUT_FILENO, &saved_modes))
		cli_die("needs a terminal; for a pipe or a file, use 'pmucnt show -I 1s'");
}

void term_open(void)
{
	const char *type = getenv("TERM");

	/* Only the character set: numbers keep their decimal point. */
	setlocale(LC_CTYPE, "");
	/* First, so that curses leaves these signals alone. */
	cli_catch_stop();
	screen = newterm(NULL, stdout, stdin);
	if (!screen || !tigetstr("cup")) {
		term_close();
		cli_die("cannot draw on a terminal of type '%s'; try TERM=xterm", type ? type : "");
	}
	atexit(term_close);
	prepare_leave_sequence();
	hold_messages();
	catch_fatal_signals();

	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
}

void term_close(void)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen);
	screen = NULL;
	release_messages();
}
