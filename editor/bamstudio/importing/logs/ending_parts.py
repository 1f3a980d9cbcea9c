"""This module generates the elements that end a case, note what follows its end, and close it for good."""

from collections.abc import Sequence
from datetime import timedelta

from bamstudio import limits
from bamstudio.errors import InputError
from bamstudio.importing.logs.activity_parts import EVENT_TIME, ActivityParts
from bamstudio.importing.logs.model_parts import ModelParts
from bamstudio.importing.logs.plan import activity_name
from bamstudio.importing.nodes import is_any_of, literal

_MAX_FOLLOW_UP_KPIS = 12
_WILDCARDS, _LOOK_ALIKES = "%_", "\N{FULLWIDTH PERCENT SIGN}\N{FULLWIDTH LOW LINE}"
"""A KPI's filter cannot escape its wildcards, so the list of follow-ups has look-alikes in their place."""


class EndingParts:
    """This builder adds the metric `ended` to a model, and the elements that depend on it."""

    def __init__(
        self, parts: ModelParts, activities: ActivityParts, key: str, ends: Sequence[str], follow_ups: Sequence[str]
    ) -> None:
        self._parts, self._activities, self._key, self._follow_ups = parts, activities, key, follow_ups
        last, happens = activities.last_activity, activities.any_happens
        reopens = f"{happens} and not({is_any_of(last, follow_ups)})" if follow_ups else happens
        time = f"if ({happens} and ({is_any_of(last, ends)})) then {EVENT_TIME} else if ({reopens}) then () else ended"
        if len(time) > limits.EXPRESSION_CHARACTERS:
            counts = f"{len(ends):,} ends and {len(follow_ups):,} follow-ups"
            raise InputError(f"A model cannot list {counts}. Check the activity column, or choose other ends.")
        note = "A follow-up, or a row with no activity, leaves it as it is. Any other activity reopens the case."
        self.ended = parts.metric("ended", "dateTime", time, note=note)
        parts.count_where("open cases", key, self.ended, "isNull")

    def add_reopening(self) -> None:
        """Add the case's state, which says whether it was reopened."""

        def state(own: str) -> str:
            ended = f"if ({own} = 'reopened' or {own} = 'ended again') then 'ended again' else 'ended'"
            unended = f"if (empty({own}) or {own} = 'open') then 'open' else 'reopened'"
            return f"if (exists({self.ended})) then ({ended}) else {unended}"

        parts = self._parts
        metric = parts.metric("case state", "string", state)
        parts.count_where("reopened cases", self._key, metric, "in", "'reopened'", "'ended again'")
        parts.dimension("case state", metric)

    def add_follow_ups(self) -> None:
        """Add the list of the follow-ups that a case has had, and a KPI for each of the commonest."""
        parts, last, counted = self._parts, self._activities.last_activity, self._follow_ups[:_MAX_FOLLOW_UP_KPIS]
        if not counted:
            return
        entry = f"concat('[', translate({last}, '{_WILDCARDS}', '{_LOOK_ALIKES}'), ']')"
        follows = f"exists({self.ended}) and exists({last}) and ({is_any_of(last, counted)})"

        def extended(own: str) -> str:
            is_new = f"empty({own}) or not(contains({own}, {entry}))"
            return f"if ({follows} and ({is_new})) then concat({own}, {entry}) else {own}"

        listed = parts.metric(
            "follow-ups",
            "string",
            extended,
            note="Each kind that came after the end is listed once, for the KPIs that count them.",
            is_hidden=True,
        )
        for activity in counted:
            pattern = literal(f"%[{activity.translate(str.maketrans(_WILDCARDS, _LOOK_ALIKES))}]%")
            parts.count_where(f"cases with {activity_name(activity)} after the end", self._key, listed, "like", pattern)

    def add_closing(self, days_open: int, promises: Sequence[str]) -> None:
        """Add the trigger that ends the instance. The promises are given by their ids."""
        note = "After a case has ended. A later event starts a new case."
        kept_open = self._parts.duration_parameter("time kept open", timedelta(days=days_open), note)
        time, note = f"{self.ended} + {kept_open}", ""
        if nothing_is_due := " and ".join(f"empty({promise}/due)" for promise in promises):
            time, note = f"if ({nothing_is_due}) then {time} else ()", "It waits for promises whose time is running."
        self._parts.deadline("is closed", time, note, terminateContext="true")
