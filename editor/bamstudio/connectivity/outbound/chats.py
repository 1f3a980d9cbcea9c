"""This module writes the messages that the web hooks of Slack and Microsoft Teams take."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from bamstudio.connectivity.outbound.inert_text import for_slack, unlinked
from bamstudio.connectivity.outbound.notices import Burst, Notice, Wording
from bamstudio.errors import shortened

_MAX_LISTED = 10
_MAX_SLACK_LENGTH = 4_000
"""Slack may split a longer text into several messages."""
_MAX_TEAMS_LENGTH = 13_000
"""Teams takes 28 KB, which it counts in UTF-16."""
_MAX_NAME_LENGTH = 80


def fitting(burst: Burst, wording: Wording, write: Callable[[Sequence[Notice]], str], max_length: int) -> str:
    """Write a message that lists as many of the burst's first alerts as fit, and at least the start of one."""
    notices = wording.notices(burst, _MAX_LISTED)
    while len(text := write(notices)) > max_length:
        if len(notices) > 1:
            notices.pop()
        elif len(sentence := notices[0].sentence) > _MAX_NAME_LENGTH:
            notices[0] = notices[0]._replace(sentence=shortened(sentence, len(sentence) // 2))
        else:
            break
    return text


def heading(burst: Burst, wording: Wording) -> str:
    return f"{burst.size:,} alerts from {_name(wording)}"


def rest(burst: Burst, listed: Sequence[Notice]) -> str:
    """Return the words for the alerts that a message does not list, if there are any."""
    return f"and {burst.size - len(listed):,} more" if burst.size > len(listed) else ""


def slack_message(burst: Burst, wording: Wording) -> str:
    def link(address: str, label: str) -> str:
        return address and f"<{address.replace('&', '&amp;')}|{label}>"

    def joined(*parts: str) -> str:
        return " · ".join(filter(None, parts))

    def write(notices: Sequence[Notice]) -> str:
        inbox, first = link(wording.inbox_link, "Open the inbox"), notices[0]
        if burst.size == 1:
            footer = joined(for_slack(_name(wording)), first.time, link(first.link, "Open the case") or inbox)
            return f"{for_slack(first.sentence)}\n{footer}"
        lines = (joined(f"• {for_slack(one.sentence)}", one.time, link(one.link, "Open the case")) for one in notices)
        title = f"*{for_slack(heading(burst, wording))}*"
        return "\n".join(filter(None, (title, *lines, joined(rest(burst, notices), inbox))))

    return json.dumps({"text": fitting(burst, wording, write, _MAX_SLACK_LENGTH)}, ensure_ascii=False)


def teams_message(burst: Burst, wording: Wording) -> str:
    """Write an Adaptive Card. Its texts are runs of rich text, the one kind in which Teams reads no Markdown."""

    def block(*runs: dict[str, Any], **style: str) -> dict[str, Any]:
        return {"type": "RichTextBlock", "inlines": list(runs), **style}

    def run(text: str, **style: Any) -> dict[str, Any]:
        return {"type": "TextRun", "text": unlinked(text), **style}

    def action(address: str, title: str) -> dict[str, str]:
        return {"type": "Action.OpenUrl", "title": title, "url": address}

    def item(notice: Notice) -> dict[str, Any]:
        link = [run("Open the case", color="Accent", selectAction=action(notice.link, "Open the case"))]
        return block(run(notice.sentence), run(f" {notice.time} ", isSubtle=True), *link * bool(notice.link))

    def write(notices: Sequence[Notice]) -> str:
        first, address = notices[0], wording.link(burst)
        if burst.size == 1:
            footer = run(f"{_name(wording)} · {first.time}", isSubtle=True)
            body = [block(run(first.sentence, weight="Bolder")), block(footer, spacing="Small")]
        else:
            body = [block(run(heading(burst, wording), weight="Bolder")), *map(item, notices)]
            body += [block(run(more))] if (more := rest(burst, notices)) else []
        title = "Open the inbox" if address == wording.inbox_link else "Open the case"
        card = {
            "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
            "type": "AdaptiveCard",
            "version": "1.2",
            "body": body,
            "actions": [action(address, title)] if address else [],
        }
        attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
        return json.dumps({"type": "message", "attachments": [attachment]})

    return fitting(burst, wording, write, _MAX_TEAMS_LENGTH)


def _name(wording: Wording) -> str:
    return shortened(wording.model_name, _MAX_NAME_LENGTH)
