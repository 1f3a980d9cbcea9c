"""This module compiles and runs XPath tests and XSLT stylesheets, which can reach no file and no network.

Every fault in them is raised as an `InputError`.
"""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from lxml import etree

from bamstudio import limits
from bamstudio.connectivity.classifiers.xml_view import xml_view
from bamstudio.connectivity.classifiers.xslt_worker import TOO_MUCH_MEMORY
from bamstudio.document.wellformed import parse_document
from bamstudio.errors import InputError, quoted, shortened

Namespaces = tuple[tuple[str, str], ...]

_XSL = "{http://www.w3.org/1999/XSL/Transform}"
_READS = (f"{_XSL}include", f"{_XSL}import")
_WRITES = (
    f"{_XSL}document",
    f"{_XSL}result-document",
    "{http://exslt.org/common}document",
    "{http://icl.com/saxon}output",
    "{org.apache.xalan.xslt.extensions.Redirect}write",
    "{http://xmlsoft.org/XSLT/namespace}document",
)
_EXPRESSION_ATTRIBUTES = ("select", "test", "match", "use", "value")
_STRING = re.compile(r"""'[^']*'|"[^"]*\"""")
_IN_BRACES = re.compile(r"\{[^{}]*\}")
_PREFIX = re.compile(r"(?<![\w.])([^\W\d][\w.-]*):(?!:)")
_CALL = re.compile(r"(?<![\w.])([^\W\d][\w.-]*(?::[\w.-]+)?)\s*\(")
_BEFORE_BRACKETS = re.compile(
    "last|position|count|id|local-name|namespace-uri|name|string|concat|starts-with|contains|substring-before|"
    "substring-after|substring|string-length|normalize-space|translate|boolean|not|true|false|lang|number|sum|floor|"
    "ceiling|round|node|text|comment|processing-instruction|and|or|div|mod"
)
_XSLT_FUNCTIONS = (
    "key",
    "format-number",
    "current",
    "unparsed-entity-uri",
    "generate-id",
    "system-property",
    "element-available",
    "function-available",
)
_INSTRUCTIONS = re.compile(
    "stylesheet|transform|template|apply-templates|apply-imports|call-template|param|with-param|variable|value-of|"
    "copy|copy-of|for-each|sort|if|choose|when|otherwise|element|attribute|attribute-set|text|comment|number|message|"
    "processing-instruction|fallback|output|key|decimal-format|namespace-alias|strip-space|preserve-space"
)
_NO_MEMORY = re.compile("memory allocation|out of memory|malloc failed", re.IGNORECASE)
_CACHE_SIZE = 256


@lru_cache(_CACHE_SIZE)
def compiled_test(test: str, namespaces: Namespaces) -> etree.XPath:
    """Compile a classifier's XPath test, and check its names.

    By itself, libxml2 notices an unknown name only when it evaluates it, which may be months later.
    """
    code = _STRING.sub("''", test)
    for prefix in _PREFIX.findall(code):
        if prefix != "xml" and prefix not in dict(namespaces):
            raise InputError(f"The prefix {quoted(prefix)} is not declared in the model.")
    for name in _CALL.findall(code):
        if not _BEFORE_BRACKETS.fullmatch(name):
            raise InputError(f"XPath 1.0 has no function {quoted(name)}.")
    if "$" in code:
        raise InputError("A classifier has no variables.")
    try:
        etree.XPath(test)
        # As in a stylesheet, a path starts above the root element.
        compiled = etree.XPath(f"boolean((/)[boolean({test})])", namespaces=dict(namespaces), regexp=False)
        compiled(etree.Element("probe"))
    except etree.XPathError as error:
        raise InputError(f"This is not XPath 1.0: {str(error).lower()}.") from error
    return compiled


@lru_cache(_CACHE_SIZE)
def compiled_stylesheet(text: str, path: Path) -> etree.XSLT:
    """Compile a stylesheet. Raises `InputError` if it is not XSLT 1.0, or if it reads or writes files."""
    root = parse_document(text, path)
    for element in root.iter(etree.Element):
        if problem := _element_error(element):
            raise InputError(problem, path, element.sourceline)
    if root.tag not in (f"{_XSL}stylesheet", f"{_XSL}transform") and f"{_XSL}version" not in root.attrib:
        message = f"This is no stylesheet: its root must be <xsl:stylesheet> in the namespace {_XSL[1:-1]}."
        raise InputError(message, path, root.sourceline)
    etree.clear_error_log()
    try:
        compiled = etree.XSLT(root, access_control=etree.XSLTAccessControl.DENY_ALL, regexp=True)
    except etree.XSLTParseError as error:
        raise _error_from_log(error.error_log, str(error), path) from error
    return compiled


def is_match(test: str, namespaces: Namespaces, message: str) -> bool:
    try:
        return bool(compiled_test(test, namespaces)(_view(message)))
    except etree.XPathError as error:
        raise InputError(str(error).lower()) from error


def transformed(stylesheet: str, path: Path, message: str) -> str:
    """Apply a stylesheet to a message, and return the resulting XML, or "" if the result has no element."""
    transform = compiled_stylesheet(stylesheet, path)
    try:
        result = transform(_view(message))
    except (etree.XSLTApplyError, re.error) as error:
        raise _error_from_log(transform.error_log, str(error), path) from error
    root = result.getroot()
    if root is None:
        return ""
    text = etree.tostring(root, encoding="unicode", pretty_print=True, with_tail=False)
    if next(root.itersiblings(etree.Element), None) is not None:
        raise InputError("it gave several root elements. Put <events> around them")
    if len(text) > limits.EVENT_BYTES:
        raise InputError(f"its result is over the limit of {limits.EVENT_BYTES // limits.MEGABYTE} MB")
    return text


@lru_cache(1)
def _view(message: str) -> Any:
    return xml_view(message).getroottree()


def _element_error(element: etree._Element) -> str | None:
    local_name, is_instruction = etree.QName(element).localname, str(element.tag).startswith(_XSL)
    name = f"{element.prefix}:{local_name}" if element.prefix else local_name
    if element.tag in _READS:
        return f"<{name}> is not accepted, because it reads another file. Copy that file's templates into this one."
    if element.tag in _WRITES:
        return f"<{name}> is not accepted, because it writes a file."
    if is_instruction and not _INSTRUCTIONS.fullmatch(local_name):
        return f"XSLT 1.0 has no <{name}>."
    for attribute, value in element.attrib.items():
        is_expression = is_instruction and attribute in _EXPRESSION_ATTRIBUTES
        code = str(value) if is_expression else " ".join(_IN_BRACES.findall(str(value)))
        if error := _name_error(_STRING.sub("''", code), element):
            return error
    return None


def _name_error(code: str, element: etree._Element) -> str | None:
    for name in _CALL.findall(code):
        if name == "document":
            return "document() is not accepted, because it reads files."
        if not (":" in name or name in _XSLT_FUNCTIONS or _BEFORE_BRACKETS.fullmatch(name)):
            return f"XSLT 1.0 has no function {quoted(name)}."
    for prefix in _PREFIX.findall(code):
        if prefix != "xml" and prefix not in element.nsmap:
            return f"The prefix {quoted(prefix)} is not declared in the stylesheet."
    return None


def _error_from_log(log: Any, fallback: str, path: Path) -> InputError:
    """Return an `InputError` made from libxslt's log, which gives the place first and then what went wrong there."""
    line = next((entry.line for entry in log if entry.line > 0), None)
    messages = [entry.message.strip() for entry in log]
    if any("infinite" in message and "recursion" in message for message in messages):
        return InputError(
            f"its templates call each other deeper than the limit of {limits.TEMPLATE_DEPTH:,}", path, line
        )
    # When memory runs out, libxslt reports a variable as undefined, though not as undeclared.
    has_lost_variable = "Undefined variable" in messages and not any(
        "not been declared" in message for message in messages
    )
    if has_lost_variable or any(_NO_MEMORY.search(message) for message in messages):
        return InputError(TOO_MUCH_MEMORY, path, line)
    details = [
        message.rstrip(".")
        for message in messages
        if not message.startswith(("compilation error", "runtime error", "unknown error"))
    ]
    return InputError(shortened("; ".join(list(dict.fromkeys(details))[:3]) or fallback, 300), path, line)
