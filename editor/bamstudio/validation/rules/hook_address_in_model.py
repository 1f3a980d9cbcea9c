"""The address of a chat's web hook is written in the model. Whoever can read the model can then post to the channel.
Keep the address in an environment variable, and give the endpoint the name of that variable.
"""

from collections.abc import Iterator

from bamstudio.analysis.binding_links import is_hook
from bamstudio.analysis.findings import Finding
from bamstudio.model import connectivity_kinds as declared
from bamstudio.network import is_loopback, split_address
from bamstudio.project.loading import Project

CODE = "CWMMV5101W"


def check(project: Project) -> Iterator[Finding]:
    for endpoint in project.model.root.of_kind(*declared.ENDPOINTS):
        address = split_address(endpoint.get(declared.HTTP_URL).strip(), "http", "https")
        if (
            address
            and not is_loopback(address.hostname or "")
            and is_hook(endpoint, project.analysis, declared.CHAT_FORMATS)
        ):
            message = "Anyone who reads this address can post to the channel. Keep it in an address variable instead."
            yield Finding(message, endpoint, declared.HTTP_URL)
