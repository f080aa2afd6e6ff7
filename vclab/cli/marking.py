"""The commands for setting and marking the assignments."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from vclab.cli.options import Overwrite
lazy from vclab.teaching.assignments.marking import mark_folder, summary
lazy from vclab.teaching.assignments.versions import write_versions

app = Typer()
Assignment = Annotated[str, Argument(help="1 to 5, or the source notebook of your own variant.")]


@app.command()
def assign(assignment: Assignment, folder: Path, overwrite: Overwrite = False) -> None:
    """Write an assignment's student version, solution and source into a folder."""
    print(*write_versions(assignment, folder, overwrite), sep="\n")


@app.command()
def mark(
    assignment: Assignment,
    folder: Path,
    seed: Annotated[int, Option(min=0, help="Draws the hidden inputs. Keep it to yourself.")],
    output: Annotated[Path, Option("-o", "--output", metavar="CSV")] = Path("marks.csv"),
    seconds: Annotated[int, Option(min=1, help="The limit for one submission.")] = 300,
    overwrite: Overwrite = False,
) -> None:
    """Mark a folder of submitted notebooks. This runs their code, with your rights."""
    rows = mark_folder(assignment, folder, output, seed=seed, seconds=seconds, overwrite=overwrite)
    print(summary(rows, output))
