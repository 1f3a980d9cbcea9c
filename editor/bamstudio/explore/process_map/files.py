"""This module writes a process map to a file."""

from collections.abc import Callable, Sequence
from pathlib import Path

from bamstudio.document.files import replacing
from bamstudio.explore.process_map.dot import as_dot
from bamstudio.explore.process_map.drawing import MapDrawing
from bamstudio.explore.process_map.svg import as_svg


def save_map(drawing: MapDrawing, path: Path, to_png: Callable[[bytes], bytes], notes: Sequence[str] = ()) -> None:
    """Write a map in the format that the path's suffix names. `to_png` converts SVG, which takes Qt."""
    suffix = path.suffix.lower()
    content = (as_dot if suffix == ".dot" else as_svg)(drawing, notes).encode()
    with replacing(path) as file:
        file.write(to_png(content) if suffix == ".png" else content)
