"""One module a lesson: its figures, as plain functions, and the widgets made from them."""

import pkgutil
from collections.abc import Callable
from importlib import import_module

from vclab.teaching.widgets import Explorer


def widget_makers() -> dict[str, Callable[[], Explorer]]:
    """Every lesson's widgets by name, for the tests and the benchmark that drive them all."""
    modules = {
        one.name: import_module(f"{__name__}.{one.name}") for one in pkgutil.iter_modules(__path__)
    }
    return {
        f"{lesson}.{name}": maker
        for lesson, module in modules.items()
        for name, maker in vars(module).items()
        if name.endswith("_widget")
    }
