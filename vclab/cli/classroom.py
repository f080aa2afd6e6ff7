"""The commands for running a class."""

import typer

app = typer.Typer()
