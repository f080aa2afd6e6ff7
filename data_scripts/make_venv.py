"""Set up .venv for the Makefile, or say in one line what is in the way.

Any Python 3 must be able to run this far enough to learn that it is too old.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

VENV = Path(".venv")
PYTHON = VENV / "bin" / "python"
INSTALLED = VENV / ".installed"
OLDEST = (3, 15)


def succeeds(python: object, code: str) -> bool:
    command = [str(python), "-c", code]
    found = shutil.which(command[0])
    return bool(found) and subprocess.call(command, stderr=subprocess.DEVNULL) == 0


def can_be_kept(python_was_named: bool) -> bool:
    check = f"import pip, sys; assert sys.version_info >= {OLDEST}"
    if python_was_named:
        check += f"; assert sys.version == {sys.version!r}"
    return succeeds(PYTHON, check)


def check_tools() -> None:
    version = "{}.{}".format(*sys.version_info)
    if sys.version_info[:2] < OLDEST:
        sys.exit(f"Python {version} is too old. Name 3.15 or newer: make PYTHON=python3.15")
    if not succeeds(sys.executable, "import ensurepip, venv"):
        sys.exit(f"Python has no venv module. On Debian: sudo apt install python{version}-venv")
    compiler = (os.environ.get("CXX") or sysconfig.get_config_var("CXX") or "c++").split()[0]
    if not shutil.which(compiler) or not Path(sysconfig.get_path("include"), "Python.h").exists():
        sys.exit(
            "pyworld needs a C++ compiler and Python's headers. On Debian: sudo apt install g++ "
            f"python{version}-dev. Or use conda, which brings both: see docs/install.md"
        )


def main() -> None:
    is_new = not can_be_kept(python_was_named="--named" in sys.argv)
    changed = max(Path(name).stat().st_mtime for name in ("pyproject.toml", "constraints.txt"))
    if not is_new and INSTALLED.exists() and INSTALLED.stat().st_mtime >= changed:
        return
    steps = [[str(PYTHON), "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e.[test,lint]"]]
    steps.append([str(PYTHON), "-m", "vclab.systems.warming"])
    if is_new:
        check_tools()
        steps.insert(0, [os.path.realpath(sys.executable), "-m", "venv", "--clear", str(VENV)])
    if any(subprocess.call(step) for step in steps):
        if is_new:
            shutil.rmtree(VENV, ignore_errors=True)
        sys.exit("The installation failed, for the reason above. See docs/install.md")
    INSTALLED.touch()


if __name__ == "__main__":
    main()
