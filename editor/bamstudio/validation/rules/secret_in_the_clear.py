"""An endpoint would send its token or its broker password to another machine without encryption. Use an `https://` or
`stomp+ssl://` address.
"""

from collections.abc import Iterator
from urllib.parse import urlsplit

from bamstudio.analysis.findings import Finding
from bamstudio.model import connectivity_kinds as declared
from bamstudio.network import is_loopback
from bamstudio.project.loading import Project

CODE = "CWMMV5068W"


def check(project: Project) -> Iterator[Finding]:
    for endpoint in project.model.root.of_kind(*declared.ENDPOINTS):
        kind = declared.ENDPOINTS[endpoint.kind]
        field, (plain, encrypted) = kind.url, kind.ports
        address = urlsplit(endpoint.get(field).strip())
        has_secret = endpoint.get(declared.TOKEN_VARIABLE).strip() or endpoint.get(declared.PASSWORD_VARIABLE).strip()
        if has_secret and address.scheme == plain and not (kind.upgrades_to_tls or is_loopback(address.hostname or "")):
            yield Finding(f"Anyone on the way could read the secret. Use {encrypted}:// instead.", endpoint, field)
