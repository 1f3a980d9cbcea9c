"""Random expressions of each type, with Saxon as a second opinion."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bamstudio import ExpressionError, evaluate
from tests.support.examples import examples

saxonche = pytest.importorskip("saxonche", reason="needs the extra `dev`")

ZONES = st.sampled_from(["Z", "+01:00", "-05:30", "+14:00"])
DAYS = st.sampled_from(["1999-12-31", "2000-01-01", "2024-02-29", "2026-03-29"])
CLOCKS = st.sampled_from(["00:00:00", "23:59:59.75", "12:30:05", "24:00:00"])
LEAVES = {
    "integer": st.integers(-9, 40).map("({})".format),
    "decimal": st.decimals(-50, 50, places=2).map("({:f})".format),
    "string": st.text("ab A-é😀", max_size=5).map("'{}'".format),
    "boolean": st.sampled_from(["true()", "false()"]),
    "duration": st.sampled_from(["PT0S", "PT1.5S", "-PT0.25S", "P1DT2H", "-PT90M"]).map(
        "xs:dayTimeDuration('{}')".format
    ),
    "dateTime": st.builds("xs:dateTime('{}T{}{}')".format, DAYS, CLOCKS, ZONES),
    "date": st.builds("xs:date('{}{}')".format, DAYS, ZONES),
    "time": st.builds("xs:time('{}{}')".format, CLOCKS, ZONES),
}
OFFSET = "xs:dayTimeDuration('-PT10H')"
# A quotient is rounded, because XPath leaves the number of its digits open. So is the start of a substring, because
# Saxon gives nothing for substring('abc', 3.1).
FORMS = {
    "integer": "integer + integer; integer * integer; integer mod integer; decimal idiv decimal; - integer; "
    "string-length( string ); compare( string , string ); xs:integer( decimal ); hours-from-duration( duration ); "
    "days-from-duration( duration ); day-from-date( date ); year-from-dateTime( dateTime ); minutes-from-time( time )",
    "decimal": "decimal - integer; decimal * decimal; decimal mod decimal; round( decimal ); floor( decimal ); "
    "ceiling( decimal ); abs( decimal ); round-half-to-even( decimal div decimal , 4); "
    "round-half-to-even( decimal , integer mod 3); seconds-from-duration( duration ); seconds-from-time( time )",
    "string": "concat( string , decimal , date ); substring( string , round( decimal )); "
    "substring( string , integer , decimal ); "
    "upper-case( string ); normalize-space( string ); translate( string , string , string ); string( duration ); "
    "substring-before( string , string ); substring-after( string , string ); replace( string , '(a|b)+', '[$1]')",
    "boolean": "decimal lt integer; string >= string; dateTime le dateTime; date eq date; time gt time; not( string ); "
    "duration < duration; contains( string , string ); ends-with( string , string ); matches( string , '^a.*\\s', 'i')",
    "duration": "dateTime - dateTime; date - date; time - time; duration + duration; duration * 3; "
    "timezone-from-date( date )",
    "dateTime": "dateTime + duration; dateTime - duration; xs:dateTime( date ); "
    f"adjust-dateTime-to-timezone( dateTime , {OFFSET})",
    "date": f"date + duration; date - duration; xs:date( dateTime ); adjust-date-to-timezone( date , {OFFSET})",
    "time": f"time + duration; time - duration; xs:time( dateTime ); adjust-time-to-timezone( time , {OFFSET})",
}


@st.composite
def expressions(draw, type, depth=3):
    if depth == 0 or (depth < 3 and draw(st.booleans())):
        return draw(LEAVES[type])
    form = draw(st.sampled_from([*FORMS[type].split("; "), f"if ( boolean ) then {type} else {type}"]))
    return f"({' '.join(draw(expressions(word, depth - 1)) if word in LEAVES else word for word in form.split())})"


@pytest.fixture(scope="module")
def saxon():
    processor = saxonche.PySaxonProcessor(license=False)
    xpath = processor.new_xpath_processor()
    xpath.declare_namespace("xs", "http://www.w3.org/2001/XMLSchema")
    return xpath


@pytest.mark.parametrize("type", LEAVES)
@settings(max_examples=examples(250))
@given(data=st.data())
def test_saxon_agrees(saxon, type, data):
    expression = f"string({data.draw(expressions(type))})"
    try:
        ours = evaluate(expression)
    except ExpressionError as error:
        ours = error.message
    try:
        assert ours == saxon.evaluate_single(expression).get_string_value(encoding="UTF-8")
    except saxonche.PySaxonApiError as error:
        # Saxon itself fails on a few calls of substring.
        assume("Unknown exception" not in str(error) and "UnicodeString.substring" not in str(error))
        assert ours == "Division by zero."


def test_the_start_of_a_substring_is_rounded_before_it_is_compared_with_the_length():
    assert [evaluate(f"substring('abc', {start})") for start in (1.5, 3.1, 3.5)] == ["bc", "c", ""]
