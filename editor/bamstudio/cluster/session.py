"""Starts Spark, and says in plain words what is missing or went wrong. No other module imports it."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

from bamstudio.errors import InputError, quoted, shortened
from bamstudio.extras import how_to_get

_OLDEST_JAVA = 17
_INSTALL_JAVA = f"Install Java {_OLDEST_JAVA} (on Debian: apt-get install openjdk-17-jre-headless), or set JAVA_HOME."
_ON_THIS_MACHINE = {
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
}
_CAUSE = re.compile(r"^(?:\w+\.)*\w*(?:Error|Exception): .*", re.MULTILINE)


@contextmanager
def spark_context(master: str | None) -> Iterator[Any]:
    """Without a master, it takes that of Spark's own configuration, or else this machine's cores."""
    try:
        from py4j.protocol import Py4JError
        from pyspark import SparkConf, SparkContext
        from pyspark.errors import PySparkException
    except ImportError as error:
        raise InputError(f"--engine spark needs pyspark. {how_to_get('spark')}") from error
    _require_java()
    _prepare_environment()
    try:
        SparkContext._ensure_initialized()
        with SparkContext(conf=_configured(SparkConf(), master)) as spark:
            yield spark
    except (Py4JError, PySparkException, ConnectionError) as error:
        raise InputError(f"Spark could not finish the replay: {_cause(error)}") from error


def _require_java() -> None:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=Path(home, "bin") if home else None)
    if java is None:
        raise InputError(
            f"--engine spark finds no Java{f' in JAVA_HOME, {quoted(home, 200)}' * bool(home)}. {_INSTALL_JAVA}"
        )
    said = subprocess.run([java, "-version"], capture_output=True, text=True, check=False).stderr
    if (version := re.search(r'version "(?:1\.)?(\d+)', said)) and int(version[1]) < _OLDEST_JAVA:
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
    """The error of a worker's Python is the last line of a traceback inside Java's."""
    text = type(error).__name__
    with suppress(Exception):  # Java's part of the text is fetched from a process that may be gone.
        text = str(error)
    if "No module named 'bamstudio'" in text:
        return "a worker does not have BAM Studio. Install it on each, and name its Python in PYSPARK_PYTHON."
    causes = _CAUSE.findall(text.replace("\n: ", "\n")) or [text]
    in_python = [each for each in causes if "." not in each.partition(":")[0]]
    return shortened(" ".join((in_python or causes)[0].split()), 400)
