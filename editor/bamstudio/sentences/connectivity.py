"""This module writes the sentences that say what endpoints and bindings do."""

import re
from collections.abc import Callable
from contextlib import suppress

from bamstudio.analysis.binding_links import is_hook, is_source, sent_rules
from bamstudio.analysis.causes import Causes
from bamstudio.analysis.rules import alert_types
from bamstudio.errors import counted
from bamstudio.expressions.types import Type
from bamstudio.model import connectivity_kinds as declared
from bamstudio.model import rule_kinds
from bamstudio.model.elements import Element
from bamstudio.model.emitted_types import sent_types
from bamstudio.model.metamodel import Field, Kind
from bamstudio.model.written_values import FieldValueError, typed
from bamstudio.sentences.durations import exact_duration

_FORMATS = {
    "json": "JSON",
    "cbe": "Common Base Events",
    "xml": "XML",
    "text": "text",
    "slack": "Slack messages",
    "teams": "Teams cards",
    "template": "its template says",
}
_CREDENTIALS = re.compile(r"(?<=//)[^/]*@")
_AFTER_HOST = re.compile(r"(//[^/?#]*)[/?#].*", re.DOTALL)
_MAX_TYPES_NAMED = 3


def _endpoint(endpoint: Element, causes: Causes) -> str | None:
    kind = declared.ENDPOINTS[endpoint.kind]
    given = {field.attribute: endpoint.get(field).strip() for field in endpoint.kind.fields}
    address = _address(endpoint, kind.url)
    if is_hook(endpoint, causes.analysis):
        address = _AFTER_HOST.sub(r"\1/…", address)
    known = {name: text for name, text in (given | {"address": address}).items() if text}
    try:
        sentence = kind.sentence.format_map(known)
    except KeyError:  # The sentence names something that is still blank.
        sentence = None
    if not kind.is_web:
        return sentence
    posting = "posts messages to the service" if is_source(endpoint, causes.analysis) else None
    return f"a system that {' and '.join(filter(None, (posting, sentence)))}" if posting or sentence else None


def _inbound_binding(binding: Element, causes: Causes) -> str | None:
    endpoint = causes.analysis.target(binding)
    if endpoint is None:
        return None
    sentence = f"takes {_format(binding, declared.INBOUND_FORMAT)} from {endpoint.name}"
    if type_name := binding.get(declared.MESSAGE_TYPE).strip():
        sentence += f", as {type_name} unless a type is stated"
    default = binding.get(declared.DEFAULT_TRANSFORMATION).strip()
    otherwise = f"transformed with {default}" if default else "discarded"
    if classifiers := binding.of_kind(declared.CLASSIFIER):
        tried = counted(len(classifiers), "classifier")
        return f"{sentence}. A message of unknown shape is tried on {tried}, and otherwise {otherwise}"
    return f"{sentence}. A message of unknown shape is {otherwise}"


def _outbound_binding(binding: Element, causes: Causes) -> str | None:
    endpoint = causes.analysis.target(binding)
    if endpoint is None:
        return None
    types = list(dict.fromkeys(filter(None, sent_types(binding))))
    if rules := [rule.name for rule in sent_rules(binding, causes.analysis)]:
        alerts = [name for name in types if name in rule_kinds.ALERT_TYPES]
        which = "the" if len(alerts) == len(rule_kinds.ALERT_TYPES) else f"the {' and '.join(alerts)}"
        named = " and ".join(rules) if len(rules) <= _MAX_TYPES_NAMED else counted(len(rules), "rule")
        what = " and ".join([*(f"{name} events" for name in types if name not in alerts), f"{which} alerts of {named}"])
    elif len(types) > _MAX_TYPES_NAMED:
        what = f"events of {len(types)} types"
    else:
        has_alerts = any(map(alert_types, causes.analysis.model.of_kind(*rule_kinds.RULES)))
        what = f"{' and '.join(types)} events" if types else "every outbound event" + " and alert" * has_alerts
    sentence = f"sends {what} to {endpoint.name}, as {_format(binding, declared.OUTBOUND_FORMAT)}"
    if condition := " ".join(binding.get(declared.SEND_CONDITION).split()):
        sentence += f", but only if {condition}"
    with suppress(FieldValueError):
        if window := typed(binding, declared.GROUP_WITHIN, Type.DURATION):
            sentence += f". Alerts that follow a message within {exact_duration(window)} go together"
    return sentence


def _format(binding: Element, field: Field) -> str:
    return _FORMATS.get(binding.choice(field), binding.choice(field))


def _address(endpoint: Element, field: Field) -> str:
    if variable := endpoint.get(declared.URL_VARIABLE).strip():
        return f"the address in {variable}"
    return _CREDENTIALS.sub("", endpoint.get(field).strip())


DESCRIBERS: dict[Kind, Callable[[Element, Causes], str | None]] = {
    **dict.fromkeys(declared.ENDPOINTS, _endpoint),
    declared.INBOUND_BINDING: _inbound_binding,
    declared.OUTBOUND_BINDING: _outbound_binding,
}
