import codecs
import resource
import signal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from bamstudio.document.document import Document
from bamstudio.document.nodes import scan
from bamstudio.document.rewriting import set_attribute
from bamstudio.document.text import Replacement, difference, splice
from bamstudio.errors import InputError

BODY = '<a x="é\u00a0">\r\n  <b/>\n</a>'
XML_TEXT = st.text(st.sampled_from("ab <>&\"'\t\n\r€😀]"), max_size=12)


@pytest.mark.parametrize(
    "data",
    [
        BODY.encode(),
        codecs.BOM_UTF8 + BODY.encode(),
        codecs.BOM_UTF16_BE + BODY.encode("utf-16-be"),
        BODY.encode("utf-16"),
        f"<?xml version='1.0' encoding='ISO-8859-1'?>{BODY}".encode("latin-1"),
    ],
)
def test_saving_gives_the_same_bytes(tmp_path, data):
    path = tmp_path / "a.mm"
    path.write_bytes(data)
    document = Document(path)
    assert document.text.endswith(BODY)
    document.save()
    assert path.read_bytes() == data


def test_a_write_that_fails_midway_leaves_the_old_file_whole(tmp_path):
    path = tmp_path / "a.mm"
    path.write_text("<a/>")
    document = Document(path)
    document.text = f"<a>{'x' * 100_000}</a>"
    usual, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, usual[1]))
    try:
        with pytest.raises(InputError, match="Cannot write this file"):
            document.save()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        signal.signal(signal.SIGXFSZ, handler)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.mm", "<a/>")]
    assert document.is_modified


def test_saving_keeps_a_link_and_the_permissions(tmp_path):
    target, link = tmp_path / "a.mm", tmp_path / "link.mm"
    target.write_text("<a/>")
    target.chmod(0o640)
    link.symlink_to(target)
    document = Document(link)
    document.text = "<b/>"
    document.save()
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "<b/>", 0o640)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('<?xml version="1.0"?>\n<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><a>&e;</a>', r"a\.mm:2:1: A DOCTYPE"),
        ("<a>" * 300 + "</a>" * 300, "deeper than the limit of 256"),
        ("<a>\n<b></a>", r"a\.mm:2:8: The XML is not well-formed"),
    ],
)
def test_refusals(text, complaint):
    with pytest.raises(InputError, match=complaint):
        scan(text, Path("a.mm"))


def test_spans_pass_over_comments_and_character_data():
    text = "<a><!-- <b> --><![CDATA[<c>]]><?p <d>?><e f='>'\n/></a>"
    [child] = scan(text, Path()).children
    assert text[child.start : child.end] == "<e f='>'\n/>"


@given(XML_TEXT, XML_TEXT)
def test_a_written_attribute_reads_back_in_lxml(first, second):
    text = "<a x='1'/>"
    for value in (first, second):
        text, _ = splice(text, [set_attribute(scan(text, Path()), "x", value)])
        assert etree.fromstring(text).get("x") == scan(text, Path()).get("x") == value


@given(XML_TEXT, XML_TEXT)
def test_a_difference_applies_and_undoes(old, new):
    changed, inverse = splice(old, [difference(old, new)])
    assert (changed, splice(changed, inverse)[0]) == (new, old)


def test_overlapping_replacements_are_a_bug():
    with pytest.raises(ValueError, match="overlap"):
        splice("abcd", [Replacement(0, 2, ""), Replacement(1, 3, "")])
