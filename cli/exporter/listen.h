/* SPDX-License-Identifier: GPL-2.0-only */
/* Turning ADDRESS:PORT into a listening socket. */
#ifndef EXPORTER_LISTEN_H
#define EXPORTER_LISTEN_H

#include <netdb.h>

struct listen_address {
	char host[NI_MAXHOST]; /* empty for every address */
	char port[sizeof("65535")];
};

/* Takes "HOST:PORT", "[IPV6]:PORT", ":PORT", and a bare port for loopback. Returns 0 or -EINVAL. */
int listen_parse(const char *text, struct listen_address *address);
/* Returns the socket, having logged where it is; or exits with the reason. */
int listen_open(const struct listen_address *address, const char *scheme);

#endif /* EXPORTER_LISTEN_H */
