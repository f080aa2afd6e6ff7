"""The lessons' figures, widgets and exercises, the demo, and the way into JupyterLab."""
