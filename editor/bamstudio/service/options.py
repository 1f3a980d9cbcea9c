"""This module defines the options with which a service is started."""

from collections.abc import Sequence
from dataclasses import dataclass

from bamstudio.project.formats.dashboard_layout import Gadget
from bamstudio.project.formats.service_settings import ServiceSettings
from bamstudio.project.loading import Project


@dataclass(frozen=True)
class ServiceOptions:
    """These options say which project a service runs, with which settings and clock, and whether it rebuilds first."""

    project: Project
    settings: ServiceSettings
    gadgets: Sequence[Gadget] = ()
    follows_wall: bool = True
    rebuilds: bool = False
    accepts_loss: bool = False
    renames: Sequence[tuple[str, str]] = ()
    """These are the old and the new id of each element that the user says was renamed."""
    removals: Sequence[str] = ()
    """These are the ids of the elements that the user says were removed, and not renamed."""
