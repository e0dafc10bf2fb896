# SPDX-License-Identifier: GPL-2.0-only
"""pmucnt-exporter's options, and its server on loopback beside clients that misbehave."""

import contextlib
import http.client
import re
import socket
import ssl
import subprocess
import tempfile
import unittest
from pathlib import Path

from unittest_ktap import main

TIMEOUT_S = 30
REQUEST = b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n"


def exporter(*options):
    return subprocess.run(["pmucnt-exporter", *options], capture_output=True, text=True,
                          timeout=TIMEOUT_S, check=False)


class Server(unittest.TestCase):
    def setUp(self):
        self.server = self.enterContext(subprocess.Popen(
            ["pmucnt-exporter", "--listen", " 0\r\n"], stderr=subprocess.PIPE, text=True))
        self.addCleanup(self.server.kill)
        line = self.server.stderr.readline()
        self.port = int(re.search(r"serving http://127\.0\.0\.1:(\d+)/metrics", line)[1])

    def tearDown(self):
        """Whatever the test did, the server still answers, and then ends cleanly."""
        response, body = self.fetch("/metrics")
        self.assertEqual(response.status, 200)
        self.assertRegex(body, "(?m)^pmucnt_up [01]$")
        self.server.terminate()
        self.assertEqual(self.server.wait(TIMEOUT_S), 0)
        self.assertLessEqual(len(self.server.stderr.readlines()), 1)

    def client(self):
        return self.enterContext(contextlib.closing(
            http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S)))

    def fetch(self, path, method="GET", client=None):
        client = client or self.client()
        client.request(method, path)
        response = client.getresponse()
        return response, response.read().decode()

    def connect(self):
        return self.enterContext(socket.create_connection(("127.0.0.1", self.port), TIMEOUT_S))

    def assert_refused(self, request):
        """The answer is an error, or the connection is closed."""
        with contextlib.suppress(ConnectionError):
            connection = self.connect()
            connection.sendall(request)
            self.assertRegex(connection.recv(100), rb"\A(\Z|HTTP/1\.1 [45]\d\d )")

    def test_paths_and_methods(self):
        response, _ = self.fetch("/metrics?collect=all")
        self.assertEqual(response.getheader("Content-Type"),
                         "text/plain; version=0.0.4; charset=utf-8")
        self.assertEqual(self.fetch("/metrics", "HEAD")[0].status, 200)
        self.assertIn('href="metrics"', self.fetch("/")[1])
        self.assertEqual(self.fetch("/other")[0].status, 404)
        response, _ = self.fetch("/metrics", "POST")
        self.assertEqual((response.status, response.getheader("Allow")), (405, "GET, HEAD"))

    def test_a_connection_is_kept_alive(self):
        self.assertFalse(self.fetch("/metrics")[0].will_close)

    def test_more_slow_clients_than_it_has_room_for(self):
        scraper = self.client()
        slow = []
        for _ in range(7):
            for _ in range(100):
                slow.append(self.connect())
                slow[-1].sendall(REQUEST[:20])
            self.assertEqual(self.fetch("/metrics")[0].status, 200)
            self.assertEqual(self.fetch("/metrics", client=scraper)[0].status, 200)
        with contextlib.suppress(ConnectionResetError):
            self.assertEqual(slow[0].recv(1), b"")
        slow[-1].sendall(REQUEST[20:])
        self.assertEqual(slow[-1].recv(12), b"HTTP/1.1 200")

    def test_a_client_that_never_reads(self):
        connection = self.connect()
        connection.setblocking(False)
        with contextlib.suppress(BlockingIOError):
            for _ in range(1000):
                connection.send(REQUEST * 1000)

    def test_clients_that_leave_early(self):
        for length in range(len(REQUEST) + 1):
            with self.connect() as connection:
                connection.sendall(REQUEST[:length])

    def test_oversized_requests(self):
        filler = b"x" * (1 << 20)
        self.assert_refused(b"GET /" + filler + b" HTTP/1.1\r\n\r\n")
        self.assert_refused(REQUEST[:-2] + b"Long: " + filler + b"\r\n\r\n")
        self.assert_refused(REQUEST[:-2] + b"Many: headers\r\n" * 10000 + b"\r\n")
        self.assert_refused(REQUEST[:-2] + b"Content-Length: 1000000000000\r\n\r\n" + filler)

    def test_malformed_requests(self):
        for request in (bytes(range(256)) + b"\r\n\r\n", b"GET\r\n\r\n",
                        b"GET /metrics HTTP/9.9\r\n\r\n", REQUEST[:-2] + b"no colon\r\n\r\n",
                        REQUEST[:-2] + b"Content-Length: many\r\n\r\n",
                        REQUEST[:-2] + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n\r\n"):
            with self.subTest(request):
                self.assert_refused(request)

    def test_a_port_in_use_is_named(self):
        second = exporter("--listen", f"127.0.0.1:{self.port}")
        self.assertEqual(second.returncode, 1)
        self.assertIn(f"127.0.0.1:{self.port}: Address already in use", second.stderr)


class Tls(unittest.TestCase):
    @classmethod
    def issue(cls, name, *options, issuer=None):
        signer = ["-CA", f"{issuer}.crt", "-CAkey", f"{issuer}.key"] if issuer else []
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/CN={name}", "-keyout",
                        f"{name}.key", "-out", f"{name}.crt", *signer,
                        *(word for option in options for word in ("-addext", option))],
                       cwd=cls.dir, check=True, capture_output=True)

    @classmethod
    def setUpClass(cls):
        cls.dir = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.issue("ca", "keyUsage=keyCertSign")
        cls.issue("other-ca", "keyUsage=keyCertSign")
        cls.issue("server", "subjectAltName=IP:127.0.0.1", "extendedKeyUsage=serverAuth",
                  issuer="ca")
        cls.issue("client", "extendedKeyUsage=clientAuth", issuer="ca")
        cls.issue("stranger", "extendedKeyUsage=clientAuth", issuer="other-ca")
        for suffix in "crt", "key":
            text = (cls.dir / f"server.{suffix}").read_bytes().replace(b"\n", b"\r\n")
            (cls.dir / f"untidy.{suffix}").write_bytes(b"\xef\xbb\xbf" + text)

    def options(self, certificate, key, ca=None):
        return ["--listen", "0", "--tls-cert", self.dir / certificate, "--tls-key", self.dir / key,
                *(["--tls-client-ca", self.dir / ca] if ca else [])]

    def start(self, *files):
        server = self.enterContext(subprocess.Popen(["pmucnt-exporter", *self.options(*files)],
                                                    stderr=subprocess.PIPE, text=True))
        self.addCleanup(server.kill)
        self.port = int(re.search(r"https://127\.0\.0\.1:(\d+)/", server.stderr.readline())[1])

    def fetch(self, name=None, version=ssl.TLSVersion.MAXIMUM_SUPPORTED):
        context = ssl.create_default_context(cafile=self.dir / "ca.crt")
        context.maximum_version = version
        if name:
            context.load_cert_chain(self.dir / f"{name}.crt", self.dir / f"{name}.key")
        with contextlib.closing(http.client.HTTPSConnection(
                "127.0.0.1", self.port, timeout=TIMEOUT_S, context=context)) as client:
            client.request("GET", "/metrics")
            return client.getresponse().read()

    def test_it_serves_only_https(self):
        self.start("untidy.crt", "untidy.key")
        with socket.create_connection(("127.0.0.1", self.port), TIMEOUT_S) as plain:
            plain.sendall(REQUEST)
            with contextlib.suppress(ConnectionError):
                self.assertNotIn(b"HTTP", plain.recv(100))
        self.assertIn(b"pmucnt_up", self.fetch())

    def test_a_client_needs_a_certificate_for_clients_from_the_authority(self):
        self.start("server.crt", "server.key", "ca.crt")
        for version in ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3:
            for name in None, "stranger", "server":
                with self.subTest(name), self.assertRaises((ConnectionError, ssl.SSLError)):
                    self.fetch(name, version)
            self.assertIn(b"pmucnt_up", self.fetch("client", version))

    def test_wrong_files_are_named(self):
        for files, why in ((["absent", "server.key"], "absent: No such file"),
                           ([".", "server.key"], "not a regular file"),
                           (["server.crt", "client.key"], "client.key are not"),
                           (["server.crt", "server.key", "ca.key"], "has no certificate")):
            done = exporter(*self.options(*files))
            self.assertEqual(done.returncode, 1)
            self.assertIn(why, done.stderr)


class Options(unittest.TestCase):
    def test_wrong_usage_gets_one_line(self):
        bad_addresses = "", "127.0.0.1", "127.0.0.1:", "127.0.0.1:65536", "::1:80", "[::1]", "1 2"
        for options in (*(["--listen", address] for address in bad_addresses),
                        ["--once", "--listen", "0"], ["--once", "-I", "2s"], ["--once", "extra"],
                        ["--textfile", "unused", "-I", "15"], ["--once", "--set", "db"],
                        ["--per", "socket,machine"], ["--per", "socket", "--once"],
                        ["--per", "core", "--node-names"], ["--source", "perf", "--per", "pod"],
                        ["-e", "cycels"], ["--tls-cert", "unused"], ["--tls-client-ca", "unused"]):
            with self.subTest(options):
                result = exporter(*options)
                self.assertEqual((result.returncode, result.stderr.count("\n")), (2, 1))


if __name__ == "__main__":
    main()
