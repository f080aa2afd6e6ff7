"""Scripts that make the files which ship with vclab. Run each with `python -m`."""
