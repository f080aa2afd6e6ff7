"""The commands for taking the course."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vclab.cli.options import PLAIN
lazy from vclab.corpora import download
lazy from vclab.teaching.demo import run_demo
lazy from vclab.teaching.lab import open_lab

app = typer.Typer()
data = typer.Typer(help="Get the real recordings.", **PLAIN)
app.add_typer(data, name="data")


@app.command()
def demo(output: Annotated[Path, Option("-o", "--output", metavar="DIR")] = Path("demo")) -> None:
    """Convert speech with every system, and write a report."""
    print("\n".join(run_demo(output)))


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def lab(context: typer.Context, folder: Annotated[str, Argument(metavar="[DIR]")] = "") -> None:
    """Open the course in JupyterLab.

    The lessons in DIR are first brought up to date, and any that you have edited are kept.
    Further options go to JupyterLab.
    """
    if folder.startswith("-"):
        raise typer.Exit(open_lab(None, [folder, *context.args]))
    raise typer.Exit(open_lab(Path(folder) if folder else None, context.args))


@data.command()
def fetch(
    parts: Annotated[
        list[str] | None, Argument(help="From `vclab data status`, or all. Default: the lessons'.")
    ] = None,
) -> None:
    """Download what the lessons use (160 MB), or go on with a download."""
    wanted = list(download.PARTS) if "all" in (parts or ()) else parts or download.FOR_LESSONS
    print(f"The recordings are in {download.fetch(wanted)}")


@data.command()
def status() -> None:
    """Show which parts of them are there."""
    print(f"Folder: {download.data_folder()}")
    for part, (present, listed) in download.status().items():
        command = "vclab data fetch" + ("" if part in download.FOR_LESSONS else f" {part}")
        hint = f"  Get the rest with: {command}" if present < listed else ""
        print(f"{part:12} {present:4} of {listed:3} files{hint}")
