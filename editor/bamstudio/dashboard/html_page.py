"""This module writes a dashboard as one HTML page that needs no other file, no network and no script."""

from collections.abc import Iterable, Sequence
from importlib.resources import files

from lxml import etree

from bamstudio.dashboard.figures import Figure
from bamstudio.dashboard.html_cards import rows_of_cards
from bamstudio.dashboard.html_tags import Node, tag
from bamstudio.errors import counted
from bamstudio.expressions.display import readable
from bamstudio.expressions.local_times import localized, time_with_zone
from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.loading import Project
from bamstudio.runtime.engine import Engine
from bamstudio.runtime.outcomes import Fate

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def page(
    project: Project,
    subtitle: str,
    gadgets: Sequence[Gadget],
    figures: Sequence[Figure],
    before: Iterable[Node] = (),
    after: Iterable[Node] = (),
) -> bytes:
    """Return the HTML of a dashboard, between other parts."""
    name = project.model.root.name
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", content=_POLICY, **{"http-equiv": "Content-Security-Policy"}),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", name),
        tag("style", (files("bamstudio_resources") / "report" / "style.css").read_text("utf-8")),
    )
    body = tag("body", tag("h1", name), tag("p", subtitle, css_class="muted"))
    body.extend([*before, *rows_of_cards(project, gadgets, figures), *after])
    html = tag("html", head, body, lang="en")
    return etree.tostring(html, method="html", encoding="utf-8", doctype="<!DOCTYPE html>")


def subtitle_of(engine: Engine) -> str:
    if engine.clock is None:
        return "No event has arrived."
    failed = engine.fates[Fate.FAILED]
    events = counted(engine.fates.total(), "event") + (f", of which {failed:,} failed" if failed else "")
    zone = engine.project.model.zone
    return f"From {readable(localized(engine.started, zone))} to {time_with_zone(engine.clock, zone)}: {events}."
