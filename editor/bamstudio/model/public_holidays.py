"""This module gives the public holidays of countries and their regions, as the package `holidays` knows them.

The package is imported on first use, since most models do without it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.metadata import version

from bamstudio.errors import nearest_name, quoted
from bamstudio.expressions.errors import EvaluationError

_SMALL_WORDS = {"and": "and", "of": "of", "the": "the", "da": "da", "dr": "DR"}


@dataclass(frozen=True)
class PublicHolidays:
    """These are the days off in a country, or in one region of it. Test a date with `in`."""

    country: str
    region: str = ""

    def __contains__(self, day: date) -> bool:
        return day in _days_off(self.country, self.region, day.year)

    @property
    def place(self) -> str:
        """Return the name of the country, with that of the region in brackets."""
        name = countries()[self.country]
        return f"{name} ({regions(self.country)[self.region]})" if self.region else name


def public_holidays(country: str, region: str = "") -> PublicHolidays:
    """Return the holidays of a place that is given by its codes. Raises `EvaluationError` if there is no such place."""
    code = country_code(country)
    return PublicHolidays(code, region and region_code(code, region))


@cache
def countries() -> dict[str, str]:
    """Return the English name of each country by its ISO 3166 code, in the order of the names."""
    from holidays.registry import COUNTRIES

    return {
        code: " ".join(_SMALL_WORDS.get(word, word.capitalize()) for word in module.split("_"))
        for module, (_, code, *_) in sorted(COUNTRIES.items())
    }


@cache
def regions(country: str) -> dict[str, str]:
    """Return the name of each region of a known country by its code, in the order of the names."""
    from holidays import country_holidays

    known = country_holidays(country)
    aliases = known.get_subdivision_aliases()
    names = {code: max(aliases.get(code) or [code], key=len) for code in known.subdivisions}
    return dict(sorted(names.items(), key=lambda pair: pair[1]))


def country_code(text: str) -> str:
    """Return the code of a country in the package's spelling. Raises `EvaluationError` if it is unknown."""
    return _code(text, countries(), "the code of a country whose holidays are known", "Write two letters, such as DE")


def region_code(country: str, text: str) -> str:
    """Return the code of a known country's region in the package's spelling. Raises `EvaluationError` if unknown."""
    known = regions(country)
    advice = f"There are: {', '.join(sorted(known))}" if known else "It has none, so leave this blank"
    return _code(text, known, f"the code of a region of {countries()[country]}", advice)


def data_version() -> str:
    """Return the version of the package. Another version may know other holidays."""
    return version("holidays")


def _code(text: str, names: Mapping[str, str], what: str, advice: str) -> str:
    if code := next((code for code in names if code.casefold() == text.casefold()), None):
        return code
    codes = {name: code for code, name in names.items()}
    if meant := nearest_name(text, codes):
        advice = f"Write {codes[meant]} for {meant}"
    raise EvaluationError(f"{quoted(text)} is not {what}. {advice}")


@cache
def _days_off(country: str, region: str, year: int) -> frozenset[date]:
    from holidays import country_holidays

    return frozenset(country_holidays(country, subdiv=region or None, years=year))
