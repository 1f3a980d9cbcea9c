"""This module sends outbound messages as e-mail."""

import smtplib
import ssl
from collections.abc import Sequence
from contextlib import suppress
from email.message import EmailMessage
from email.utils import formatdate, parseaddr

from bamstudio.connectivity.bindings import Endpoint
from bamstudio.connectivity.outbound.messages import Message
from bamstudio.errors import InputError, shortened
from bamstudio.network import is_loopback
from bamstudio.service.transports.addresses import Address
from bamstudio.service.transports.transport import IncompleteError, RefusedError, UnexplainedError
from bamstudio.service.transports.worker import TIMEOUT_SECONDS

_MAX_SUBJECT_LENGTH = 120
_CLOSING, _NEEDS_LOGIN, _OVER_LIMIT = 421, 530, 552


class MailTransport:
    """This transport sends each message as one e-mail over SMTP, and keeps its connection open between them."""

    batch_size = 1

    def __init__(self, address: Address, endpoint: Endpoint) -> None:
        if not f"{address.user}{address.password}".isascii():
            raise InputError(f"The user and the password of the endpoint {endpoint.id} must be in ASCII.")
        self._address, self._endpoint = address, endpoint
        self._server: smtplib.SMTP | None = None

    def send(self, messages: Sequence[Message]) -> str:
        [message] = messages
        recipients = [address for address in self._endpoint.recipients if address not in message.settled]
        refusals, is_sent = self._transact(message, recipients) if recipients else ({}, False)
        settled = dict(message.settled) | dict.fromkeys(set(recipients) - refusals.keys() if is_sent else (), "")
        replies = {address: _reply(*reply) for address, reply in refusals.items()}
        for address, (code, _) in refusals.items():
            # Beside recipients that were accepted, 552 may only mean that there were too many (RFC 5321, 4.5.3.1.10).
            if _is_final(code) and not (is_sent and code == _OVER_LIMIT):
                settled[address] = replies[address]
        is_final, has_reached = settled.keys() >= set(recipients), "" in settled.values()
        if missed := {address: reply for address, reply in (settled | replies).items() if reply}:
            listed = ", ".join(f"{address} ({reply})" for address, reply in missed.items())
            if not (has_reached or is_final):
                raise OSError(f"it refuses {listed}")
            raise IncompleteError(f"it {'reached all but' if has_reached else 'refuses'} {listed}", settled, is_final)
        return f"it takes the mail for {', '.join(recipients)}"

    def _transact(self, message: Message, recipients: list[str]) -> tuple[dict[str, tuple[int, bytes]], bool]:
        """Send a mail, and return the replies for the recipients that were refused, and whether any other has it."""
        if self._server and not self._server.sock:  # After a 421, smtplib has closed the connection.
            self.close()
        try:
            return (self._server or self._connect()).send_message(self._mail(message), to_addrs=recipients), True
        except smtplib.SMTPRecipientsRefused as error:
            return error.recipients, False
        except smtplib.SMTPResponseException as error:
            code, problem = error.smtp_code, f"it answers {_reply(error.smtp_code, error.smtp_error)}"
            if isinstance(error, smtplib.SMTPDataError) and code not in (_CLOSING, _NEEDS_LOGIN):
                raise (RefusedError if _is_final(code) else UnexplainedError)(problem) from error
            is_too_large = isinstance(error, smtplib.SMTPSenderRefused) and code == _OVER_LIMIT
            raise (RefusedError if is_too_large else OSError)(problem) from error

    def close(self) -> None:
        server, self._server = self._server, None
        if server:
            with suppress(OSError):
                server.quit()
            server.close()

    def _connect(self) -> smtplib.SMTP:
        address, context = self._address, ssl.create_default_context()
        if address.is_encrypted:
            self._server = smtplib.SMTP_SSL(address.host, address.port, timeout=TIMEOUT_SECONDS, context=context)
        else:
            self._server = smtplib.SMTP(address.host, address.port, timeout=TIMEOUT_SECONDS)
            self._start_tls(self._server, context)
        if address.user:
            self._server.login(address.user, address.password)
        return self._server

    def _start_tls(self, server: smtplib.SMTP, context: ssl.SSLContext) -> None:
        address = self._address
        server.ehlo_or_helo_if_needed()
        is_local = is_loopback(address.host)
        if is_local and not address.user:  # A machine's own relay seldom has a certificate for localhost.
            return
        if server.has_extn("starttls"):
            server.starttls(context=context)
        elif address.user and not is_local:
            raise OSError("it offers no STARTTLS, and the password is not sent in clear")

    def _mail(self, message: Message) -> EmailMessage:
        endpoint, mail = self._endpoint, EmailMessage()
        # A value that looks like an encoded word would be decoded, line breaks and all.
        mail["Subject"] = shortened(message.subject.replace("=?", "= ?"), _MAX_SUBJECT_LENGTH)
        mail["From"], mail["To"] = endpoint.sender, ", ".join(endpoint.recipients)
        mail["Date"] = formatdate(usegmt=True)
        mail["Message-ID"] = f"<{message.id}@{parseaddr(endpoint.sender)[1].rpartition('@')[2]}>"
        mail["Auto-Submitted"] = "auto-generated"
        mail.set_content(message.text, cte="quoted-printable")
        return mail


def _is_final(code: int) -> bool:
    return code >= 500 and code != _NEEDS_LOGIN


def _reply(code: int, text: bytes | str) -> str:
    return f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}"


def transport(address: Address, endpoint: Endpoint) -> MailTransport:
    """Return the transport that mails to the endpoint's recipients."""
    return MailTransport(address, endpoint)
