/* SPDX-License-Identifier: GPL-2.0-only */
/* The server's certificate, and the check of its clients'. */
#ifndef EXPORTER_TLS_H
#define EXPORTER_TLS_H

#include <gnutls/gnutls.h>

struct tls_file {
	const char *path; /* or NULL */
	gnutls_datum_t text; /* PEM, with a NUL after it */
};

struct tls {
	struct tls_file certificate, key, client_ca;
};

/* Read and check the files that have a path, or explain and exit. */
void tls_load(struct tls *tls);
void tls_free(struct tls *tls);

/* Let a handshake succeed only with a certificate that a trusted authority made for a client. */
void tls_require_client(gnutls_session_t session);

#endif /* EXPORTER_TLS_H */
