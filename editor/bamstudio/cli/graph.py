"""The command `bamstudio graph` writes a model's monitoring flow as a picture or a DOT file."""

from pathlib import Path

import click

from bamstudio.cli import parameters
from bamstudio.document.files import replacing
from bamstudio.errors import InputError, quoted, suggestion
from bamstudio.flow.dot import as_dot
from bamstudio.model.elements import Element
from bamstudio.project.loading import Project, load_project
from bamstudio.ui.requirements import FOR_ANY_SCREEN, require_libraries
from bamstudio.validation.validator import validate
from bamstudio.workspace.output_kinds import FLOW
from bamstudio.workspace.outputs import check_outputs


@click.command("graph")
@click.argument("model", type=click.Path(path_type=Path))
@click.option("-o", "--output", required=True, type=parameters.output_file((".svg", ".png", ".dot")))
@click.option("--around", metavar="ID", help="Only this context, or what leads to and from this element.")
@click.option("--fold", is_flag=True, help="In a picture, draw each auxiliary chain as one node.")
def command(model: Path, output: Path, around: str | None, fold: bool) -> None:
    """Write the monitoring flow as .svg, .png or .dot."""
    project = load_project(model)
    check_outputs([(output, FLOW)], project)
    nodes = project.flow.showing(_named(around, project) if around else project.model.root)
    if output.suffix.lower() == ".dot":
        with replacing(output) as file:
            file.write(as_dot(project.flow, project.model.root, nodes).encode())
    else:
        require_libraries(FOR_ANY_SCREEN)
        from bamstudio.ui.flow.export import export_without_screen  # Only pictures need Qt.

        export_without_screen(project, nodes if around else None, output, unfold=not fold)
    if validate(project, only_errors=True):
        click.echo(
            f"{project.model.path}: The model has errors, so links may be missing. See `bamstudio validate`.", err=True
        )
        raise SystemExit(1)


def _named(path: str, project: Project) -> Element:
    elements = [element for element in project.model.elements if element.kind.is_listed]
    found = [element for element in elements if f"/{element.path}".endswith(f"/{path}")]
    if len(found) > 1:
        raise InputError(f"--around: name one of {', '.join(element.path for element in found)}.")
    if not found:
        raise InputError(
            f"--around: there is no {quoted(path)}.{suggestion(path, (element.id for element in elements))}"
        )
    return found[0]
