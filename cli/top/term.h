/* SPDX-License-Identifier: GPL-2.0-only */
/* Taking over the terminal, and giving it back however the program ends. */
#ifndef TOP_TERM_H
#define TOP_TERM_H

/* Exit with an explanation unless standard input and output are a terminal. */
void term_require(void);
/* Start curses. Messages on standard error are held until the terminal is given back. */
void term_open(void);
/* Give it back. exit() and every fatal signal that can be caught do so too. */
void term_close(void);

#endif /* TOP_TERM_H */
