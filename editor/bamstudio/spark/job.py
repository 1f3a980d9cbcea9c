"""This module defines the job: the project and the options that are sent to every task of a replay."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bamstudio.editing.snapshot import ProjectSnapshot
from bamstudio.errors import InputError
from bamstudio.project.folders import data_files, file_stamp
from bamstudio.project.loading import Project, project_of_texts
from bamstudio.replay.log_replay import ReplayOptions
from bamstudio.spark.output_options import OutputOptions


@dataclass(frozen=True)
class PortableProject:
    """This holds a project's texts, which are sent with the tasks so that an edit during a run changes nothing."""

    path: Path
    sources: Mapping[Path, str]
    overrides: Mapping[str, object]
    trusts_code: bool

    @classmethod
    def of(cls, project: Project) -> "PortableProject":
        path = project.model.path.absolute()
        return cls(
            path, ProjectSnapshot(path, {path: project.model.text}).sources, project.overrides, project.trusts_code
        )

    def load(self) -> Project:
        """Build the project from its texts. Raises `InputError` if a data file is not the one that the driver saw."""
        project = project_of_texts(self.path, self.sources, self.overrides, self.trusts_code)
        for file in data_files(project.model):
            if str(file_stamp(file)) != self.sources.get(file):
                raise InputError("This file has changed during the run, or a worker sees another one.", file)
        return project


@dataclass(frozen=True)
class Job:
    """A job is all that a task needs to know of a replay. Each task loads the project from it anew."""

    portable: PortableProject
    options: ReplayOptions
    output: OutputOptions
    partitions: int
    """This is the number of engines. Each shuffle has one more partition, for its tasks' summaries to the driver."""

    @cached_property
    def project(self) -> Project:
        return self.portable.load()

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "project"}
