"""Systems by the names that a command line gives them."""

import runpy
import sys
from pathlib import Path

from vclab.support.errors import VclabError
from vclab.systems.interface import System


def named_system(name: str) -> str | type[System]:
    """`FILE.py:Class` runs that file and gives its class. Any other name is a method's."""
    file, colon, class_name = name.rpartition(".py:")
    if not colon:
        return name
    if not (path := Path(f"{file}.py")).is_file():
        raise VclabError(f"{path}: there is no such file.")
    sys.path.append(str(path.resolve().parent))  # it may import the files beside it
    try:
        system = runpy.run_path(str(path)).get(class_name)
    except SyntaxError as error:
        raise VclabError(f"{error.filename}, line {error.lineno}: {error.msg}.") from error
    if not isinstance(system, type):
        raise VclabError(f"{path}: has no class {class_name!r}.")
    return system
