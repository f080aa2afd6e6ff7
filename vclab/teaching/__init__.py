"""The lessons' figures, widgets and exercises, the demo, and the way into JupyterLab."""

lazy from vclab.teaching import data

__all__ = ["data"]
