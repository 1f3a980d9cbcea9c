"""This module fits the stored histories of KPIs to a model."""

from datetime import timedelta
from decimal import Decimal
from typing import Any

from bamstudio.expressions.types import Type
from bamstudio.model import kinds
from bamstudio.service.changes.change import ModelChange
from bamstudio.service.changes.record import Role
from bamstudio.service.store.schema import read_note, write_note

_SAMPLE_TYPES: dict[Type | None, tuple[type, ...]] = {
    Type.INTEGER: (int,),
    Type.DECIMAL: (int, Decimal),
    Type.DURATION: (timedelta,),
}


class KpiHistories:
    """This class renames the stored samples of KPIs, and drops those of a KPI that has another type now.

    It goes by the samples themselves, since a store of version 2 records no KPI's type.
    """

    def __init__(self, change: ModelChange) -> None:
        self._connection = change.connection
        self.renamed = renamed = change.matching.renamed(change.matching.stored, Role.KPI)
        self._stored = read_note(change.connection, "kpi_history", [])
        replaced = set(renamed.values()) - renamed.keys()
        self._samples: list[list[Any]] = [
            [time, {renamed.get(id_, id_): value for id_, value in values.items() if id_ not in replaced}]
            for time, values in self._stored
        ]
        self.restarted = [
            kpi.id
            for kpi in change.project.model.of_kind(kinds.KPI)
            if not all(_fits(values.get(kpi.id), kpi.value_type) for _, values in self._samples)
        ]
        """These are the ids of the KPIs whose histories start afresh."""
        for _, values in self._samples:
            for id_ in self.restarted:
                values.pop(id_, None)

    def save(self) -> None:
        if self._samples != self._stored:
            write_note(self._connection, "kpi_history", self._samples)


def _fits(sample: object, type_: Type | None) -> bool:
    return sample is None or type(sample) in _SAMPLE_TYPES.get(type_, ())
