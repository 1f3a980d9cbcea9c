"""This module reads a service's tokens from the environment, and finds the one that a caller has given."""

import hashlib
import hmac
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from bamstudio.errors import InputError
from bamstudio.service.roles import Role

SINGLE_VARIABLE = "BAMSTUDIO_TOKEN"
_VARIABLE = re.compile(rf"BAMSTUDIO_({'|'.join(Role.__members__)})_TOKEN(?:_(.+))?")
_BEARER_TOKEN = re.compile(r"[A-Za-z0-9._~+/-]+=*")
_MIN_LENGTH, _MIN_DIFFERENT = 20, 6
_ADVICE = "Make one with: openssl rand -hex 24"


@dataclass(frozen=True)
class Token:
    """A token is a secret that gives a role. Only its digest is kept, so that it cannot reach a log or an answer."""

    variable: str
    role: Role
    name: str
    """This is the end of the variable's name, in small letters. It is blank if the token has no name."""
    digest: bytes = field(repr=False)


def variable_of(role: Role) -> str:
    return f"BAMSTUDIO_{role.name}_TOKEN"


def read_tokens(environment: Mapping[str, str]) -> list[Token]:
    """Return the tokens that are set, or raise `InputError` if one is misspelled, weak or used twice."""
    single = environment.get(SINGLE_VARIABLE)
    tokens = [Token(SINGLE_VARIABLE, Role.ADMIN, "", _digest(single))] if single else []
    for variable in sorted(environment):
        if not (match := _VARIABLE.fullmatch(variable)):
            _refuse_misspelling(variable)
            continue
        secret = environment[variable].strip()  # A secret that comes from a file often ends in a line break.
        if weakness := _weakness(secret):
            raise InputError(f"The token in {variable} {weakness}. {_ADVICE}")
        if twin := find_token(tokens, secret):
            raise InputError(f"{twin.variable} and {variable} hold the same token. Each needs its own. {_ADVICE}")
        tokens.append(Token(variable, Role[match[1]], (match[2] or "").lower(), _digest(secret)))
    return tokens


def has_tokens(environment: Mapping[str, str]) -> bool:
    return bool(environment.get(SINGLE_VARIABLE)) or any(map(_VARIABLE.fullmatch, environment))


def find_token(tokens: Sequence[Token], secret: str) -> Token | None:
    """Return the token with this secret. The time taken tells nothing about any token, not even its length."""
    digest = _digest(secret)
    found = [token for token in tokens if hmac.compare_digest(token.digest, digest)]
    return found[0] if found else None


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode(errors="surrogatepass")).digest()


def _weakness(secret: str) -> str:
    if len(secret) < _MIN_LENGTH:
        return f"has fewer than {_MIN_LENGTH} characters" if secret else "is empty"
    if not _BEARER_TOKEN.fullmatch(secret):
        return "may have only the letters A to Z, digits, the signs - . _ ~ + / and, at its end, ="
    repeats = any(secret[shift:] == secret[:-shift] for shift in range(1, len(secret) // 2 + 1))
    return "repeats itself, and is easy to guess" if repeats or len(set(secret)) < _MIN_DIFFERENT else ""


def _refuse_misspelling(variable: str) -> None:
    """Refuse a name such as BAMSTUDIO_TOKEN_VIEW, which would leave a service open that is meant to be protected."""
    first, *words = variable.upper().split("_")
    if first == "BAMSTUDIO" and len(words) > 1 and {"TOKEN", "TOKENS"} & {*words[:2]}:
        for word in words[:2]:
            if roles := get_close_matches(word, Role.__members__, 1, 0.75):
                raise InputError(f"{variable} is not the name of a token. Did you mean {variable_of(Role[roles[0]])}?")
