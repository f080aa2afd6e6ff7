"""Exercises that check themselves. Every answer is in `solutions`."""

from vclab.teaching.exercises import solutions
from vclab.teaching.exercises.checking import check, solution

__all__ = ["check", "solution", "solutions"]
