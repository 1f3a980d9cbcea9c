"""This module logs and shows faults in BAM Studio itself, so that the window can keep running."""

import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from types import TracebackType

from bamstudio.errors import InputError, system_failure
from bamstudio.ui.kit.banner import Banner
from bamstudio.workspace.user_folders import data_folder

_MAX_LOG_BYTES = 1_000_000


def show_internal_errors_in(banner: Banner) -> None:
    """Install an exception hook that shows uncaught errors in the banner, and logs those that are our own."""

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, InputError):
            banner.show_message(str(error))
            return
        if isinstance(error, OSError) and error.filename:
            banner.show_message(str(system_failure(error)))
            return
        log = data_folder() / "errors.log"
        heading = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC, BAM Studio {version('bamstudio')}\n"
        with suppress(OSError):
            log.parent.mkdir(parents=True, exist_ok=True)
            is_full = log.exists() and log.stat().st_size > _MAX_LOG_BYTES
            with log.open("w" if is_full else "a", encoding="utf-8", errors="backslashreplace") as file:
                file.writelines([heading, *traceback.format_exception(error), "\n"])
        banner.show_message(
            f"BAM Studio met an error of its own ({kind.__name__}). Your work is still here. Details are in {log}."
        )

    sys.excepthook = report
