"""The commands for taking the course."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vclab.cli.options import PLAIN

app = typer.Typer()
data = typer.Typer(help="Get the real recordings.", **PLAIN)
app.add_typer(data, name="data")


@app.command()
def demo(output: Annotated[Path, Option("-o", "--output", metavar="DIR")] = Path("demo")) -> None:
    """Convert speech with every system, and write a report."""
    from vclab.teaching.demo import run_demo

    print("\n".join(run_demo(output)))


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def lab(context: typer.Context, folder: Annotated[str, Argument(metavar="[DIR]")] = "") -> None:
    """Open the course in JupyterLab.

    Lessons that DIR lacks are copied there first. Further options go to JupyterLab.
    """
    from vclab.teaching.lab import open_lab

    if folder.startswith("-"):
        raise typer.Exit(open_lab(None, [folder, *context.args]))
    raise typer.Exit(open_lab(Path(folder) if folder else None, context.args))


@data.command()
def fetch() -> None:
    """Download them (180 MB), or go on with a download."""
    from vclab.corpora import download

    print(f"The recordings are in {download.fetch()}")


@data.command()
def status() -> None:
    """Show which of them are there."""
    from vclab.corpora import download

    print(f"Folder: {download.data_folder()}")
    counts = download.status()
    for corpus, (present, listed) in counts.items():
        print(f"{corpus:12} {present:4} of {listed} files")
    if any(present < listed for present, listed in counts.values()):
        print("Get the rest with: vclab data fetch")
