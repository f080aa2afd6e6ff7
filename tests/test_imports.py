import inspect
import pkgutil
import subprocess
import sys
from importlib import import_module

import pytest

import vclab

PACKAGES = [
    "vclab",
    *(one.name for one in pkgutil.walk_packages(vclab.__path__, "vclab.") if one.ispkg),
]


@pytest.mark.parametrize(
    "name", [one for one in PACKAGES if hasattr(import_module(one), "__all__")]
)
def test_every_listed_name_loads_and_no_file_shadows_one(name):
    package = import_module(name)
    files = {one.name for one in pkgutil.iter_modules(package.__path__)}
    for listed in package.__all__:
        assert inspect.ismodule(getattr(package, listed)) == (listed in files)


def test_the_command_line_starts_without_the_slow_libraries():
    code = "import sys, vclab.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "typer" in loaded
    assert not {"cv2", "matplotlib", "numba", "pandas", "scipy", "torch"} & set(loaded)
