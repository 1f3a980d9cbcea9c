"""This module holds the advice that the window adds to errors, which names the window's fields and buttons."""

from bamstudio.errors import Advice, ErrorCode

_SAY_WHAT_COLUMNS_HOLD = "Say on the left what the columns hold."
_MAP_IN_PREVIEW = "To say what the columns hold, preview the file on the File tab of the Simulate mode."

WIZARD_ADVICE: Advice = {
    ErrorCode.AMBIGUOUS_NUMBER: "Settle it by entering a dot or a comma as the Decimal mark.",
    ErrorCode.AMBIGUOUS_TIME: "Settle it with Time format: {formats}.",
    ErrorCode.AMBIGUOUS_ZONE: "Enter the Time zone.",
    ErrorCode.DOUBTFUL_COLUMN: "Choose the column of the {role} above.",
    ErrorCode.DOUBTFUL_STEPS: "If it is a step, tick it above.",
    ErrorCode.FAR_TIME: "If it is right, tick the box below.",
    ErrorCode.GUESSED_DAY_ORDER: "If that is wrong, enter a Time format.",
    ErrorCode.GUESSED_DECIMAL_MARK: "If that is wrong, enter the Decimal mark.",
    ErrorCode.GUESSED_ENCODING: "If that is wrong, enter the Encoding.",
    ErrorCode.NOT_A_TIME: "Check the Time format.",
    ErrorCode.ONE_EVENT_PER_CASE: (
        "If each row of a table is a whole case, choose the columns that hold the times of its steps."
    ),
    ErrorCode.SEVERAL_SHEETS: "Enter the name of one as the Sheet.",
    ErrorCode.TWO_DIGIT_YEAR: "If that is wrong, enter a Time format.",
    ErrorCode.WRONG_ENCODING: "Enter its Encoding, such as cp1252 or utf-16.",
}
"""This is the advice of the wizard that imports a log."""

LOG_ADVICE: Advice = {
    ErrorCode.AMBIGUOUS_NUMBER: "Settle it with the key decimal in columns.yaml.",
    ErrorCode.AMBIGUOUS_TIME: "Settle it with the key time_format in columns.yaml: {formats}.",
    ErrorCode.AMBIGUOUS_ZONE: "Set the model's time zone to that of the log.",
    ErrorCode.FAR_TIME: "If it is right, accept the far times.",
    ErrorCode.GUESSED_DAY_ORDER: "If that is wrong, set time_format in columns.yaml.",
    ErrorCode.GUESSED_DECIMAL_MARK: "If that is wrong, set decimal in columns.yaml.",
    ErrorCode.GUESSED_ENCODING: "If that is wrong, save the file as UTF-8.",
    ErrorCode.NO_EVENT_TYPE: "Give one with the key type or type_column in columns.yaml.",
    ErrorCode.NO_HEADER: _MAP_IN_PREVIEW,
    ErrorCode.NO_MAPPED_COLUMN: _MAP_IN_PREVIEW,
    ErrorCode.NO_TIME_COLUMN: _MAP_IN_PREVIEW,
    ErrorCode.NO_TYPE_COLUMN: _MAP_IN_PREVIEW,
    ErrorCode.NOT_A_TIME: "If it is one, set time_format in columns.yaml.",
    ErrorCode.PARTIAL_OVERLAP: "Choose how they count.",
    ErrorCode.SEVERAL_SHEETS: "Name one with the key sheet in columns.yaml.",
    ErrorCode.TWO_DIGIT_YEAR: "If that is wrong, set time_format in columns.yaml.",
    ErrorCode.UNFILLED_FIELD: _MAP_IN_PREVIEW,
    ErrorCode.WRONG_ENCODING: "Save it as UTF-8.",
}
"""This is the advice for the logs that a project lists, and for other files that the simulator plays."""

PREVIEW_ADVICE: Advice = {
    **LOG_ADVICE,
    ErrorCode.AMBIGUOUS_TIME: "Settle it with the time format {formats}.",
    ErrorCode.GUESSED_DAY_ORDER: "If that is wrong, enter a time format.",
    ErrorCode.NO_EVENT_TYPE: "Choose an event type on the left.",
    ErrorCode.NO_HEADER: _SAY_WHAT_COLUMNS_HOLD,
    ErrorCode.NO_MAPPED_COLUMN: _SAY_WHAT_COLUMNS_HOLD,
    ErrorCode.NO_TIME_COLUMN: _SAY_WHAT_COLUMNS_HOLD,
    ErrorCode.NO_TYPE_COLUMN: _SAY_WHAT_COLUMNS_HOLD,
    ErrorCode.NOT_A_TIME: "Check the time format.",
    ErrorCode.TWO_DIGIT_YEAR: "If that is wrong, enter a time format.",
    ErrorCode.UNFILLED_FIELD: _SAY_WHAT_COLUMNS_HOLD,
}
"""This is the advice of the dialog that shows a file before the simulator plays it."""

SERVICE_ADVICE: Advice = {
    ErrorCode.CANNOT_LISTEN: "Choose another port.",
    ErrorCode.EVENTS_PURGED: "You can rebuild from the events that are left.",
    ErrorCode.VALUES_DROPPED: "You can go on without them. Those figures then say that they are incomplete.",
    ErrorCode.MODEL_DOES_NOT_FIT_STORE: "A rebuild runs it on the stored events from the start.",
    ErrorCode.RENAMED_OR_REMOVED: "Start again, and say which it is.",
    ErrorCode.STORE_OF_ANOTHER_MODEL: "If it is another model, give its file another name.",
    ErrorCode.UNTRUSTED_CODE: "To trust it, open the Simulate mode.",
}
"""This is the advice of the Service mode, for a service that refuses to start."""
