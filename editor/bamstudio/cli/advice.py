"""This module words the command line's advice on errors, which names its options."""

from bamstudio.errors import Advice, ErrorCode

COMMAND_ADVICE: Advice = {
    ErrorCode.AMBIGUOUS_NUMBER: "Settle it with --decimal . or --decimal ,",
    ErrorCode.AMBIGUOUS_TIME: "Settle it with --time-format {formats}.",
    ErrorCode.AMBIGUOUS_ZONE: "Name the zone with --timezone.",
    ErrorCode.CANNOT_LISTEN: "See --host and --port.",
    ErrorCode.DOUBTFUL_COLUMN: "Name it with --{role}-column.",
    ErrorCode.DOUBTFUL_STEPS: "Name each step with --step-column.",
    ErrorCode.EVENTS_PURGED: "Add --accept-loss to rebuild from the rest.",
    ErrorCode.VALUES_DROPPED: "Add --rebuild to work them out again, or --accept-loss to go on without them.",
    ErrorCode.FAR_TIME: "If it is right, add --accept-far-times.",
    ErrorCode.GUESSED_DAY_ORDER: "See --time-format.",
    ErrorCode.GUESSED_DECIMAL_MARK: "See --decimal.",
    ErrorCode.GUESSED_ENCODING: "If that is wrong, see --encoding.",
    ErrorCode.MODEL_DOES_NOT_FIT_STORE: (
        "Add --rebuild to run it on the stored events from the start, or name another --store."
    ),
    ErrorCode.NEEDS_WHOLE_FILE: "See --time-format and --decimal.",
    ErrorCode.NO_EVENT_TIME: (
        "Name the column or field that holds it with --time-column, set a creation time path in the model, "
        "or give one time for all with --start."
    ),
    ErrorCode.NO_EVENT_TYPE: "Give one with --type or --type-column.",
    ErrorCode.NO_HEADER: "See --type-column, --time-column and --map.",
    ErrorCode.NO_LOGS: "Name the event files to replay.",
    ErrorCode.NO_MAPPED_COLUMN: "See --map.",
    ErrorCode.NO_TIME_COLUMN: "See --time-column.",
    ErrorCode.NO_TYPE_COLUMN: "See --type or --type-column.",
    ErrorCode.NOT_A_TIME: "See --time-format.",
    ErrorCode.ONE_EVENT_PER_CASE: (
        "If each row of a table is a whole case, name the columns that hold the times of its steps with --step-column."
    ),
    ErrorCode.PARTIAL_OVERLAP: "Give --repeats once if they are, or --repeats all if every row counts.",
    ErrorCode.RENAMED_OR_REMOVED: (
        "For each, add --rename OLD=NEW to move what is stored, as in --rename {old}={new}, "
        "or add --remove OLD if it is no rename."
    ),
    ErrorCode.SEVERAL_SHEETS: "Choose one with --sheet.",
    ErrorCode.STORE_OF_ANOTHER_MODEL: "Name another --store or, if the model was renamed, add --rename {old}={new}.",
    ErrorCode.TWO_DIGIT_YEAR: "See --time-format.",
    ErrorCode.UNFILLED_FIELD: "See --map.",
    ErrorCode.UNTRUSTED_CODE: "If you trust it, add --trust-code.",
    ErrorCode.WRONG_ENCODING: "Name its encoding, as in --encoding cp1252 or --encoding utf-16.",
}
