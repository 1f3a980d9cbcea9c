"""This module sends outbound messages as e-mail."""

import smtplib
import ssl
from collections.abc import Sequence
from contextlib import suppress
from email.message import EmailMessage
from email.utils import formatdate, parseaddr

from bamstudio.connectivity.bindings import Endpoint
from bamstudio.errors import InputError, shortened
from bamstudio.network import is_loopback
from bamstudio.service.transports.addresses import Address, one_line
from bamstudio.service.transports.messages import Message, RefusedError, field_texts
from bamstudio.service.transports.worker import TIMEOUT_SECONDS

_MAX_SUBJECT_LENGTH = 120
_NEEDS_LOGIN = 530


class MailTransport:
    """This transport sends each message as one e-mail over SMTP, and keeps its connection open between them."""

    batch_size = 1

    def __init__(self, address: Address, endpoint: Endpoint) -> None:
        if not f"{address.user}{address.password}".isascii():
            raise InputError(f"The user and the password of the endpoint {endpoint.id} must be in ASCII.")
        self._address, self._endpoint = address, endpoint
        self._server: smtplib.SMTP | None = None

    def send(self, messages: Sequence[Message]) -> None:
        [message] = messages
        try:
            refused = (self._server or self._connect()).send_message(self._mail(message))
        except smtplib.SMTPRecipientsRefused as error:
            codes = [code for code, _ in error.recipients.values()]
            raise _failure(f"it refuses {_listed(error.recipients)}", *codes) from error
        except smtplib.SMTPDataError as error:
            raise _failure(f"it answers {_reply(error.smtp_code, error.smtp_error)}", error.smtp_code) from error
        except smtplib.SMTPResponseException as error:
            problem = f"it answers {_reply(error.smtp_code, error.smtp_error)}"
            is_too_large = isinstance(error, smtplib.SMTPSenderRefused) and error.smtp_code == 552
            raise (RefusedError if is_too_large else OSError)(problem) from error
        if refused:
            raise RefusedError(f"it reached all but {_listed(refused)}")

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
        fields = ", ".join(field_texts(message.event, message.zone))
        subject = one_line(f"{message.event.type} ({fields})".removesuffix(" ()"))
        # A value that looks like an encoded word would be decoded, line breaks and all.
        mail["Subject"] = shortened(subject.replace("=?", "= ?"), _MAX_SUBJECT_LENGTH)
        mail["From"], mail["To"] = endpoint.sender, ", ".join(endpoint.recipients)
        mail["Date"] = formatdate(usegmt=True)
        mail["Message-ID"] = f"<{message.id}@{parseaddr(endpoint.sender)[1].rpartition('@')[2]}>"
        mail["Auto-Submitted"] = "auto-generated"
        mail.set_content(message.text, cte="quoted-printable")
        return mail


def _failure(problem: str, *codes: int) -> Exception:
    is_final = all(code >= 500 and code != _NEEDS_LOGIN for code in codes)
    return RefusedError(problem) if is_final else OSError(problem)


def _listed(refusals: dict[str, tuple[int, bytes]]) -> str:
    return ", ".join(f"{recipient} ({_reply(*reply)})" for recipient, reply in refusals.items())


def _reply(code: int, text: bytes | str) -> str:
    return f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}"


def transport(address: Address, endpoint: Endpoint) -> MailTransport:
    """Return the transport that mails to the endpoint's recipients."""
    return MailTransport(address, endpoint)
