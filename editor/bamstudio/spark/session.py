"""This module starts Spark, and says in plain words what is missing or went wrong. No other module imports pyspark."""

import logging
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from bamstudio.errors import InputError, quoted, shortened
from bamstudio.extras import how_to_get

_MIN_JAVA = 17
_INSTALL_JAVA = f"Install Java {_MIN_JAVA} (on Debian: apt-get install openjdk-17-jre-headless), or set JAVA_HOME."
_ON_THIS_MACHINE = {
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
}
_CAUSE = re.compile(r"^(?:\w+\.)*\w*(?:Error|Exception): .*", re.MULTILINE)


@contextmanager
def spark_context(master: str | None) -> Iterator[Any]:
    """Start a `SparkContext` for the length of a `with` block.

    Without a master, it takes that of Spark's own configuration, or else this machine's cores.
    """
    try:
        from py4j.protocol import Py4JError
        from pyspark import SparkConf, SparkContext
        from pyspark.errors import PySparkException
    except ImportError as error:
        raise InputError(f"--engine spark needs pyspark. {how_to_get('spark')}") from error
    _require_java()
    _prepare_environment()
    logging.root.addFilter(_is_not_of_py4j)
    on_interruption = signal.getsignal(signal.SIGINT)
    try:
        with _interruption_put_off():
            SparkContext._ensure_initialized()
        with SparkContext(conf=_configured(SparkConf(), master)) as spark:
            # Spark's own handler talks to Java in the middle of another call. Stopping cancels the jobs anyway.
            signal.signal(signal.SIGINT, on_interruption)
            yield spark
    except (Py4JError, PySparkException, ConnectionError) as error:
        raise InputError(f"Spark could not finish the replay: {_cause(error)}") from error


@contextmanager
def _interruption_put_off() -> Iterator[None]:
    """Defer Ctrl+C until the block is over.

    Java ignores Ctrl+C. Abandoned while it starts, it would go on, and write a stack trace into the terminal.
    """
    interruptions: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, _frame: interruptions.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if interruptions:
            signal.raise_signal(signal.SIGINT)


def _is_not_of_py4j(record: logging.LogRecord) -> bool:
    """Tell whether a log record is not from py4j, which logs a traceback of what it then raises, Ctrl+C included."""
    return Path(record.pathname).parent.name != "py4j"


def _require_java() -> None:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=Path(home, "bin") if home else None)
    if java is None:
        place = f" in JAVA_HOME, {quoted(home, 200)}" if home else ""
        raise InputError(f"--engine spark finds no Java{place}. {_INSTALL_JAVA}")
    output = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr
    if (version := re.search(r'version "(?:1\.)?(\d+)', output)) and int(version[1]) < _MIN_JAVA:
        raise InputError(f"--engine spark finds only Java {version[1]}. {_INSTALL_JAVA}")


def _prepare_environment() -> None:
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    if "SPARK_CONF_DIR" not in os.environ and "SPARK_HOME" not in os.environ:
        os.environ["SPARK_CONF_DIR"] = str(files("bamstudio_resources") / "spark")


def _configured(settings: Any, master: str | None) -> Any:
    settings.setAppName("BAM Studio").setMaster(master or settings.get("spark.master", "local[*]"))
    settings.set("spark.ui.showConsoleProgress", str(sys.stderr.isatty()).lower())
    if re.fullmatch(r"local(\[.*\])?", settings.get("spark.master")):
        for name, value in _ON_THIS_MACHINE.items():
            settings.setIfMissing(name, value)
    return settings


def _cause(error: Exception) -> str:
    """Return a short reason for a Spark error.

    A worker's Python error is the last line of a traceback inside Java's.
    """
    text = type(error).__name__
    with suppress(Exception):  # Java's part of the text is fetched from a process that may be gone.
        text = str(error)
    if "No module named 'bamstudio'" in text:
        return "a worker does not have BAM Studio. Install it on each, and name its Python in PYSPARK_PYTHON."
    if "SparkContext has been shutdown" in text or "stopped SparkContext" in text:
        return "the master did not answer, or it ended the application. Check the master's address and its log."
    causes = _CAUSE.findall(text.replace("\n: ", "\n")) or [text]
    in_python = [cause for cause in causes if "." not in cause.partition(":")[0]]
    cause = (in_python or causes)[0].removeprefix("org.apache.spark.SparkException: ")
    return shortened(" ".join(cause.split()), 400)
