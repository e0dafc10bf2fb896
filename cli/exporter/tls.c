// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <gnutls/x509.h>
#include <string.h>
#include <sys/stat.h>

#include "cli.h"
#include "tls.h"

#define FILE_SIZE_MAX (1 << 20)

static void load(struct tls_file *file, const char *option)
{
	struct stat st;

	if (!file->path)
		return;
	if (!stat(file->path, &st) && (!S_ISREG(st.st_mode) || st.st_size > FILE_SIZE_MAX))
		cli_die("%s %s: not a regular file of up to 1 MiB", option, file->path);
	if (gnutls_load_file(file->path, &file->text))
		cli_die("%s %s: %s", option, file->path, strerror(errno));
}

/* libmicrohttpd would not say what is wrong with them. */
static void check(const struct tls *tls)
{
	gnutls_certificate_credentials_t credentials;
	int result;

	if (gnutls_certificate_allocate_credentials(&credentials))
		cli_die("out of memory");
	result = gnutls_certificate_set_x509_key_mem(credentials, &tls->certificate.text,
						     &tls->key.text, GNUTLS_X509_FMT_PEM);
	if (result < 0)
		cli_die("%s and %s are not a certificate and its key, in PEM: %s",
			tls->certificate.path, tls->key.path, gnutls_strerror(result));
	if (tls->client_ca.path &&
	    gnutls_certificate_set_x509_trust_mem(credentials, &tls->client_ca.text,
						  GNUTLS_X509_FMT_PEM) <= 0)
		cli_die("--tls-client-ca %s: it has no certificate in PEM", tls->client_ca.path);
	gnutls_certificate_free_credentials(credentials);
}

void tls_load(struct tls *tls)
{
	load(&tls->certificate, "--tls-cert");
	load(&tls->key, "--tls-key");
	load(&tls->client_ca, "--tls-client-ca");
	if (tls->certificate.path)
		check(tls);
}

void tls_free(struct tls *tls)
{
	gnutls_free(tls->certificate.text.data);
	gnutls_free(tls->key.text.data);
	gnutls_free(tls->client_ca.text.data);
}

/* Given authorities, libmicrohttpd asks for a certificate, but takes any, or none. */
void tls_require_client(gnutls_session_t session)
{
	static gnutls_typed_vdata_st purpose = {
		.type = GNUTLS_DT_KEY_PURPOSE_OID,
		.data = (unsigned char *)GNUTLS_KP_TLS_WWW_CLIENT
	};

	gnutls_certificate_server_set_request(session, GNUTLS_CERT_REQUIRE);
	gnutls_session_set_verify_cert2(session, &purpose, 1, 0);
}
