"""Things for a notebook to show: a figure with its sounds, a table, a function's source."""

import ast
import html
import inspect
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from IPython.display import Markdown, display

from vclab.display.players import Html, players
from vclab.display.spectrograms import Sound
from vclab.display.style import Picture


@dataclass(frozen=True, repr=False)
class Panel:
    """A picture, a caption and sounds. The same panel serves as a still and inside a widget."""

    picture: Picture | None
    caption: str = ""
    sounds: Mapping[str, Sound] = field(default_factory=dict)

    @property
    def html(self) -> str:
        picture = self.picture.html if self.picture else ""
        row = players(self.sounds).html if self.sounds else ""
        return f'{picture}<p style="line-height:1.4">{html.escape(self.caption)}</p>{row}'

    def _ipython_display_(self) -> None:
        # Shown apart, the picture and the caption survive on sites that strip players out.
        if self.picture:
            display(self.picture)
        if self.caption:
            print(textwrap.fill(self.caption, 100))
        if self.sounds:
            display(players(self.sounds))


def table(frame: pd.DataFrame, decimals: int = 1) -> Html:
    """A data frame with rounded numbers, and its index if that has a name."""
    frame = frame.reset_index() if any(frame.index.names) else frame

    def cell(tag: str, value: object) -> str:
        text = (
            f"{value:.{decimals}f}".replace("nan", "") if isinstance(value, float) else str(value)
        )
        return f'<{tag} style="text-align:left">{html.escape(text)}</{tag}>'

    rows = ["".join(cell("th", name) for name in frame.columns)]
    rows += ["".join(cell("td", value) for value in row) for row in frame.itertuples(index=False)]
    head, *body = (f"<tr>{row}</tr>\n" for row in rows)
    return Html(f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>")


def source_of(function: Callable[..., Any]) -> str:
    """A function's source, without its decorators."""
    text = textwrap.dedent(inspect.getsource(function))
    return "\n".join(text.splitlines()[ast.parse(text).body[0].lineno - 1 :])


def show_source(*functions: Callable[..., Any]) -> Markdown:
    """The package's own code, so that a lesson never drifts from it."""
    return Markdown("```python\n" + "\n\n\n".join(map(source_of, functions)) + "\n```")
