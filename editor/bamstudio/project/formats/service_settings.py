"""This module reads a project's service.yaml, which configures its service."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from bamstudio.errors import Advice, ErrorCode, InputError, quoted, suggestion
from bamstudio.events.catalog import Catalog
from bamstudio.events.definitions import EventDefinition
from bamstudio.events.readers.options import ReadOptions
from bamstudio.events.readers.times import TimeReader
from bamstudio.expressions.errors import EvaluationError
from bamstudio.expressions.types import NUMBERS, Type
from bamstudio.network import split_address
from bamstudio.project.formats.column_mappings import READING_KEYS, for_model, reading_options
from bamstudio.project.formats.yaml_nodes import YamlNode, parse_yaml
from bamstudio.project.loading import Project

FILE_NAME = "service.yaml"
FORMAT_VERSION = "1"
_COUNTS = {
    "collectors": range(1, 65),
    "query_batch_size": range(1, 50_001),
    "queue_threshold": range(1, 1_000_001),
    "ended_in_memory": range(100_000_001),
}
_DURATIONS = (
    "publishing_interval",
    "idle_sleep",
    "reorder_delay",
    "horizon",
    "grace",
    "match_wait",
    "resend_wait",
    "source_wait",
    "clock_step_wait",
    "history_interval",
    "history_retention",
)
_MAX_DURATION = timedelta(days=365_000)
_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
PURGE_KEYS = ("event", "from", "to", "older_than", "archive")
SOURCE_ADVICE: Advice = {
    ErrorCode.AMBIGUOUS_NUMBER: "Settle it with the key decimal.",
    ErrorCode.AMBIGUOUS_TIME: "Settle it with the key time_format {formats}.",
    ErrorCode.NO_EVENT_TYPE: "Give one with the key type or the key type_column.",
    ErrorCode.NO_HEADER: "See the keys type_column, time_column and columns.",
    ErrorCode.NO_MAPPED_COLUMN: "See the key columns.",
    ErrorCode.NO_TIME_COLUMN: "See the key time_column.",
    ErrorCode.NO_TYPE_COLUMN: "See the key type or the key type_column.",
    ErrorCode.NOT_A_TIME: "See the key time_format.",
    ErrorCode.WRONG_ENCODING: "Name its encoding with the key encoding, as in cp1252.",
}
"""This advice on a source that cannot be read names the keys of service.yaml."""


@dataclass(frozen=True)
class FileSource:
    """A file source is a growing file from which the service collects events."""

    path: Path
    reading: ReadOptions
    rotated_folder: Path | None = None
    """Rotation moves the file's old versions to this folder."""


@dataclass(frozen=True)
class TableSource:
    """A table source is a database table from which the service collects rows, in the order of one column."""

    url: str
    url_variable: str
    table: str
    order_by: str
    reading: ReadOptions


@dataclass(frozen=True)
class Summary:
    """A summary says which events to count over time, which fields to group them by, and which to add up."""

    event: str
    by: tuple[str, ...]
    sums: tuple[str, ...]
    time: str
    """This names the field that dates an event. If it is blank, the event's own time is used."""
    zone: tzinfo | None
    """This is the time zone that the summary names. With None, it follows the model."""


@dataclass(frozen=True)
class Purge:
    """A purge says which raw events to delete, whether to archive them first, and how often it runs if scheduled."""

    event: str = ""
    start: datetime | None = None
    end: datetime | None = None
    older_than: timedelta | None = None
    archive: bool = False
    every: timedelta = timedelta(days=1)


@dataclass(frozen=True)
class Retention:
    """Retention says for how long ended instances and resolved alerts are kept. None stands for ever."""

    ended_instances: timedelta | None = None
    alerts: timedelta | None = None
    every: timedelta = timedelta(hours=1)


@dataclass(frozen=True)
class ServiceSettings:
    """These settings are the content of service.yaml, with a default for everything that it omits."""

    topics: Mapping[str, str] = field(default_factory=dict)
    """This maps each `adaptor/topic` to its event type."""
    sources: Mapping[str, FileSource | TableSource] = field(default_factory=dict)
    summaries: Mapping[str, Summary] = field(default_factory=dict)
    purges: tuple[Purge, ...] = ()
    public_url: str = ""
    """People reach the service at this address. If it is blank, messages have no links."""
    retention: Retention = Retention()
    collectors: int = 2
    query_batch_size: int = 1_000
    queue_threshold: int = 20_000
    ended_in_memory: int = 10_000
    publishing_interval: timedelta = timedelta(seconds=5)
    idle_sleep: timedelta = timedelta(seconds=1)
    reorder_delay: timedelta | None = None
    horizon: timedelta = timedelta(days=366)
    grace: timedelta = timedelta(seconds=2)
    match_wait: timedelta = timedelta(seconds=5)
    resend_wait: timedelta = timedelta(seconds=5)
    source_wait: timedelta = timedelta(seconds=30)
    clock_step_wait: timedelta = timedelta(minutes=5)
    history_interval: timedelta = timedelta(minutes=5)
    history_retention: timedelta = timedelta(days=400)

    @property
    def held_in_memory(self) -> int:
        """Return how many held events stay in memory. Any more are read from the store when they are due."""
        return 10 * self.queue_threshold


def settings_file(model: Path) -> Path:
    return model.with_name(FILE_NAME)


def read_settings(project: Project) -> ServiceSettings:
    path, catalog = settings_file(project.model.path), project.catalog
    if not path.is_file():
        return ServiceSettings()
    allowed = ("version", "public_url", "topics", "sources", "summaries", "purges", "retention", *_COUNTS, *_DURATIONS)
    entries = parse_yaml(project.read(path), path, may_be_empty=True).of_version(FORMAT_VERSION).mapping(allowed)
    tuning: dict[str, Any] = {name: _duration(entries[name]) for name in _DURATIONS if name in entries}
    tuning |= {name: _count(entries[name], span) for name, span in _COUNTS.items() if name in entries}
    tuning["public_url"] = _public_url(entries["public_url"]) if "public_url" in entries else ""
    if tuning.get("history_interval", timedelta(0)).microseconds:
        raise entries["history_interval"].error("Whole seconds are needed here, such as PT5M, or PT0S for no history.")
    if "retention" in entries:
        kept = entries["retention"].mapping(("ended_instances", "alerts", "every"))
        tuning["retention"] = Retention(**{name: _duration(entry) for name, entry in kept.items()})
    topics = entries["topics"].mapping() if "topics" in entries else {}
    for name, entry in topics.items():
        if not re.fullmatch("[^/]+/[^/]+", name):
            raise entry.error(f"{quoted(name)} is not of the form adaptor/topic.")
    purges = entries["purges"].items() if "purges" in entries else []
    return ServiceSettings(
        {name: _definition(entry, catalog).name for name, entry in topics.items()},
        {name: _source(entry, project) for name, entry in _named(entries.get("sources")).items()},
        {name: _summary(entry, catalog) for name, entry in _named(entries.get("summaries")).items()},
        tuple(read_purge(purge, project, (*PURGE_KEYS, "every")) for purge in purges),
        **tuning,
    )


def read_purge(entry: YamlNode, project: Project, allowed: Collection[str] = PURGE_KEYS) -> Purge:
    entries = entry.mapping(allowed)
    if ("to" in entries) == ("older_than" in entries):
        raise entry.error("Say which events go, with either 'to' or 'older_than'.")
    start, end = (_time(entries[name], project.model.zone) if name in entries else None for name in ("from", "to"))
    if start and end and start >= end:
        raise entries["to"].error("'to' must be later than 'from'. The events at 'to' itself stay.")
    return Purge(
        _definition(entries["event"], project.catalog).name if "event" in entries else "",
        start,
        end,
        _duration(entries["older_than"]) if "older_than" in entries else None,
        "archive" in entries and entries["archive"].typed(Type.BOOLEAN),
        _duration(entries["every"]) if "every" in entries else Purge.every,
    )


def _public_url(entry: YamlNode) -> str:
    url = entry.text().strip()
    if not split_address(url, "http", "https") or re.search(r'[@?#|<>"\\]', url):
        raise entry.error("An address such as https://monitor.example.org is needed here, with no user and no query.")
    return url.rstrip("/")


def _named(entry: YamlNode | None) -> dict[str, YamlNode]:
    entries = entry.mapping() if entry else {}
    for name, node in entries.items():
        if not _NAME.fullmatch(name):
            raise node.error(f"Name {quoted(name)} with up to 40 small letters, digits and _, starting with a letter.")
    return entries


def _source(entry: YamlNode, project: Project) -> FileSource | TableSource:
    is_file = "file" in entry.mapping()
    own = ("file", "rotated_folder") if is_file else ("url", "url_variable", "table", "order_by")
    entries = entry.mapping((*own, *READING_KEYS), required=() if is_file else ("table", "order_by"))
    reading = for_model(replace(reading_options(entries), advice=SOURCE_ADVICE), project.model)
    if is_file:
        if (reading.encoding or "").startswith(("utf-16", "utf-32")):
            raise entries["encoding"].error("A growing file must be in UTF-8 or a one-byte encoding.")
        path, rotated = (project.model.path.parent / entries[name].text() if name in entries else None for name in own)
        assert path
        return FileSource(path, reading, rotated)
    url, variable, table, order_by = (entries[name].text() if name in entries else "" for name in own)
    if bool(url) == bool(variable):
        raise entry.error("Give either 'url' or 'url_variable', the name of an environment variable that holds it.")
    if re.match(r"[^/]*//[^/@]*:.*@", url) or "password" in parse_qs(urlsplit(f"?{url.partition('?')[2]}").query):
        raise entries["url"].error("A project file must not hold a password. Use 'url_variable' instead.")
    return TableSource(url, variable, table, order_by, reading)


def _summary(entry: YamlNode, catalog: Catalog) -> Summary:
    entries = entry.mapping(("event", "by", "sum", "time", "timezone"), required=("event",))
    definition = _definition(entries["event"], catalog)
    types = {"/".join(path): field.type for path, field in definition.leaves()}

    def names(key: str, wanted: Collection[Type] = (), role: str = "") -> tuple[str, ...]:
        listed = [] if key not in entries else entries[key].items() if entries[key].is_list else [entries[key]]
        for node in listed:
            if (name := node.text()) not in types:
                advice = suggestion(name, types) or f" It has {', '.join(types)}."
                raise node.error(f"{definition.name} has no field {quoted(name)}.{advice}")
            if wanted and types[name] not in wanted:
                raise node.error(f"{quoted(name)} is {types[name].with_article}, so it cannot be {role}.")
        return tuple(dict.fromkeys(node.text() for node in listed))

    time = names("time", (Type.STRING, Type.DATE_TIME, Type.DATE, Type.INTEGER), "a time")
    zone = reading_options({name: entries[name] for name in entries.keys() & {"timezone"}}).zone
    return Summary(definition.name, names("by"), names("sum", NUMBERS, "added up"), "".join(time[:1]), zone)


def _definition(entry: YamlNode, catalog: Catalog) -> EventDefinition:
    if definition := catalog.find(name := entry.text()):
        return definition
    raise entry.error(f"The event type {quoted(name)} is not defined.{suggestion(name, catalog.definitions)}")


def _count(entry: YamlNode, span: range) -> int:
    count: int = entry.typed(Type.INTEGER)
    if count not in span:
        raise entry.error(f"A number from {span[0]:,} to {span[-1]:,} is needed here.")
    return count


def _duration(entry: YamlNode) -> timedelta:
    duration: timedelta = entry.typed(Type.DURATION)
    if not timedelta(0) <= duration <= _MAX_DURATION:
        raise entry.error("A duration from zero to a thousand years is needed here, such as PT5S or P90D.")
    return duration


def _time(entry: YamlNode, zone: tzinfo) -> datetime | None:
    try:
        if time := TimeReader(ReadOptions(zone=zone)).event_time(entry.text()):
            return time
    except (EvaluationError, InputError):
        pass
    raise entry.error(f"{quoted(entry.text())} is not a time such as 2026-01-05 or 2026-01-05T18:00:00Z.")
