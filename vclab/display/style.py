"""One look for every figure, with colours that colour-blind readers can tell apart."""

import base64
import html
import io
from dataclasses import dataclass
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
GREY = "#777777"
COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY)
WIDTH_INCHES = 9.0

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "font.size": 9.5,
    "image.cmap": "magma",
    "legend.frameon": False,
}


def _styled(kind: type, methods: str) -> Any:
    """A subclass whose methods see `STYLE`, so that the user's own settings need never change."""
    in_style: Any = matplotlib.rc_context(STYLE)
    return type(kind.__name__, (kind,), {x: in_style(getattr(kind, x)) for x in methods.split()})


_Axes = _styled(
    Axes,
    "__init__ annotate clear contour contourf hexbin imshow legend pcolormesh scatter set_title "
    "set_xticklabels set_yticklabels set_xticks set_yticks set_xscale set_yscale text twinx twiny "
    "inset_axes secondary_xaxis secondary_yaxis",
)


class _Figure(_styled(Figure, "colorbar draw legend suptitle supxlabel supylabel text")):  # type: ignore[misc]
    def add_subplot(self, *place: Any, **options: Any) -> Axes:
        kind = {} if options.get("projection") else {"axes_class": _Axes}
        return super().add_subplot(*place, **kind | options)


def new_figure(
    rows: int = 1,
    columns: int = 1,
    *,
    height: float = 2.8,
    width: float = WIDTH_INCHES,
    **grid: Any,
) -> tuple[Figure, Any]:
    """A figure in the course's style, and its axes. Sizes are in inches."""
    figure = _Figure(figsize=(width, height), dpi=96, layout="constrained")
    return figure, figure.subplots(rows, columns, **grid)


@dataclass(frozen=True, repr=False)
class Picture:
    """A finished figure, with a description for readers who cannot see it."""

    png: bytes
    alt: str

    @classmethod
    def of(cls, figure: Figure, alt: str) -> Picture:
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        image = Image.frombuffer("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba()))
        # A palette makes a spectrogram a third of the size.
        image = image.convert("RGB").quantize(255, Image.Quantize.MAXCOVERAGE)
        image.save(file := io.BytesIO(), "PNG", compress_level=4)
        return cls(file.getvalue(), alt)

    @property
    def html(self) -> str:
        source = f"data:image/png;base64,{base64.b64encode(self.png).decode()}"
        return f'<img alt="{html.escape(self.alt)}" style="max-width:100%" src="{source}">'

    def __repr__(self) -> str:
        return "<Picture>"

    def _repr_png_(self) -> tuple[bytes, dict[str, str]]:
        return self.png, {"alt": self.alt}
