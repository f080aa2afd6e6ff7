"""The `vclab` command. Each command imports what it needs, so that `--help` answers at once."""

import io
import sys

import typer

from vclab.cli import classroom, course, marking, research, voices
from vclab.cli.options import PLAIN
from vclab.support.errors import VclabError

app = typer.Typer(
    help="Voice conversion: a course, and the systems that it teaches.",
    add_completion=False,
    pretty_exceptions_enable=False,
    **PLAIN,
)
for group in (course, voices, research, classroom, marking):
    app.add_typer(group.app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console can show every name
    try:
        app()
    except (VclabError, OSError) as error:
        sys.exit(f"Error: {error}")
