from bamstudio.cli.advice import COMMAND_ADVICE
from bamstudio.errors import ErrorCode
from bamstudio.ui.advice import LOG_ADVICE, PREVIEW_ADVICE, SERVICE_ADVICE, WIZARD_ADVICE

TABLES = LOG_ADVICE, PREVIEW_ADVICE, SERVICE_ADVICE, WIZARD_ADVICE
# The window reads no pipe, plays an event with no time at its clock, and plays a sample if there are no logs.
NEVER_IN_THE_WINDOW = {ErrorCode.NEEDS_WHOLE_FILE, ErrorCode.NO_EVENT_TIME, ErrorCode.NO_LOGS}
OF_IMPORTING = {ErrorCode.DOUBTFUL_COLUMN, ErrorCode.DOUBTFUL_STEPS, ErrorCode.ONE_EVENT_PER_CASE}


def test_the_window_advises_on_all_that_the_command_line_does():
    assert COMMAND_ADVICE.keys() - LOG_ADVICE.keys() - SERVICE_ADVICE.keys() == NEVER_IN_THE_WINDOW | OF_IMPORTING
    assert WIZARD_ADVICE.keys() >= OF_IMPORTING


def test_the_window_names_no_option_of_a_command():
    assert [text for table in TABLES for text in table.values() if "--" in text] == []
