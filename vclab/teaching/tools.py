"""What every notebook imports."""

from vclab.display.players import players
from vclab.teaching.exercises import check, solution
from vclab.teaching.panels import show_source, table

__all__ = ["check", "players", "show_source", "solution", "table"]
