"""The plot style, spectrograms and players, from plain arrays."""

lazy from vclab.display.players import Html
lazy from vclab.display.spectrograms import draw_power
lazy from vclab.display.style import Picture, new_figure

__all__ = ["Html", "Picture", "draw_power", "new_figure"]
