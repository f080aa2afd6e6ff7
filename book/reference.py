"""The reference: one page for each layer, of the names that it exports."""

import inspect
from importlib import import_module
from pathlib import Path

import vclab


def section(package_name: str, underline: str) -> str:
    package = import_module(package_name)
    entries, subpackages = [], []
    for name in package.__all__:
        member, path = getattr(package, name), f"{package_name}.{name}"
        if inspect.isclass(member):
            entries.append(f".. autoclass:: {path}")
        elif callable(member):
            entries.append(f".. autofunction:: {path}")
        elif not inspect.ismodule(member):
            entries.append(f".. py:data:: {path}")
        elif package is vclab:
            continue  # a layer, which has a page of its own
        elif hasattr(member, "__all__"):
            subpackages.append(section(path, "-"))
        else:
            # Some of its members are listed above too, and may have only one entry in the index.
            subpackages.append(
                f"{path}\n{'-' * len(path)}\n\n.. automodule:: {path}\n   :no-index:"
            )
    title = f"{package_name}\n{underline * len(package_name)}"
    return "\n\n".join([title, inspect.getdoc(package) or "", *entries, *subpackages]) + "\n"


def write_reference(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob("*.rst"):
        old.unlink()
    layers = [f"vclab.{name}" for name in vclab.__all__ if inspect.ismodule(getattr(vclab, name))]
    for name in ["vclab", *layers]:
        (folder / f"{name}.rst").write_text(section(name, "="), "utf-8")
