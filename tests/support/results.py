"""This module compares a result with an expected one. Numbers and durations may differ by rounding."""

import re
from decimal import Decimal

import pytest

_DURATION = re.compile(r"(-?)P(?=.)(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")


def assert_matches(actual, expected, path="result"):
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_matches(actual[name], value, f"{path}.{name}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), path
        for position, pair in enumerate(zip(actual, expected, strict=True)):
            assert_matches(*pair, f"{path}[{position}]")
    elif isinstance(expected, float | Decimal):
        assert float(actual) == pytest.approx(float(expected), rel=1e-9), path
    elif isinstance(expected, str) and _DURATION.fullmatch(expected):
        assert _seconds(actual) == pytest.approx(_seconds(expected), abs=1e-3), path
    else:
        assert actual == expected, path


def _seconds(duration):
    sign, *parts = _DURATION.fullmatch(duration).groups()
    length = sum(float(part or 0) * unit for part, unit in zip(parts, (86400, 3600, 60, 1), strict=True))
    return -length if sign else length
