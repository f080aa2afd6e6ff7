from .players import Html as Html
from .spectrograms import draw_power as draw_power
from .style import Picture as Picture
from .style import new_figure as new_figure
