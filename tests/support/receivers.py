"""The receivers are real HTTP and mail servers on loopback, which keep what they are sent."""

import email
import email.policy
import json
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def make_certificate(folder):
    """Write a self-signed certificate for 127.0.0.1 and its key to one file. SSL_CERT_FILE makes a service trust it."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    about = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *about], check=True, capture_output=True
    )
    certificate.write_text(certificate.read_text() + key.read_text())
    return certificate


def _context(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    return context


class Posted(NamedTuple):
    path: str
    headers: dict
    text: str
    status: int


class HttpReceiver:
    """This server records each POST, and replies with the status that `answer` gives. A certificate turns on https."""

    def __init__(self, certificate=None):
        self.requests, self.headers = [], {"Location": "/elsewhere"}
        self.stalls = False
        """When this is set, the server sends no body, and waits for the sender to hang up."""
        self.interim = []
        """These are the 1xx statuses that come before each answer."""
        self._certificate = certificate
        self.answer = lambda path, text: 200
        self._port = free_port()
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self._port}"
        self.start()

    def taken(self, path="/alerts"):
        return [json.loads(each.text) for each in self.requests if (each.path, each.status) == (path, 200)]

    def start(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                length = int(self.headers["Content-Length"])
                if len(body := self.rfile.read(length)) < length:
                    return
                status = receiver.answer(self.path, body.decode())
                receiver.requests.append(Posted(self.path, dict(self.headers), body.decode(), status))
                if status is None:  # The server crashes.
                    return
                for interim in receiver.interim:
                    self.wfile.write(f"HTTP/1.1 {interim} Wait\r\nLink: </a>\r\n\r\n".encode())
                self.send_response_only(status)
                for name, value in receiver.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                with suppress(OSError):  # The sender may be content with the status.
                    if receiver.stalls:
                        self.rfile.read()
                    self.wfile.write(f"You sent {self.headers['Authorization']} to {self.path}".encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self._port), Handler)
        if self._certificate:
            self._server.socket = _context(self._certificate).wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


class MailReceiver:
    """This server records mail, and refuses addresses that start with "nobody". `tls` is "starttls", "smtps" or ""."""

    def __init__(self, tls="", certificate=None):
        self.mails, self.logins, self.port = [], [], free_port()
        self.recipients = []
        """This has the list of accepted recipients for each mail."""
        self.refusal = lambda address, accepted: "550 No such user" if address.startswith("nobody") else None
        self._options = {"auth_require_tls": tls == "starttls", "authenticator": self._log_in}
        if tls:
            self._options["tls_context" if tls == "starttls" else "ssl_context"] = _context(certificate)
        self.start()

    def start(self):
        from aiosmtpd.controller import Controller

        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="test", **self._options)
        self._controller.start()

    def stop(self):
        self._controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if refusal := self.refusal(address, envelope.rcpt_tos):
            return refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.recipients.append(envelope.rcpt_tos)
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def _log_in(self, server, session, envelope, mechanism, given):
        from aiosmtpd.smtp import AuthResult

        self.logins.append((given.login.decode(), given.password.decode()))
        return AuthResult(success=True)
