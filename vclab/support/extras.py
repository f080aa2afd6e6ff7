"""Optional parts of the installation."""

from importlib.util import find_spec

from vclab.support.errors import VclabError

MODULES = {
    "neural": ("torch", "transformers"),
    "judges": ("torch", "transformers", "resemblyzer", "distillmos"),
    "grading": ("otter",),
    "cluster": ("distributed",),
}


def has_extra(extra: str) -> bool:
    return all(find_spec(module) for module in MODULES[extra])


def install_hint(extra: str) -> str:
    return f'needs the {extra} extra: in the vclab folder, run pip install ".[{extra}]"'


def require_extra(extra: str, wanted_by: str) -> None:
    if not has_extra(extra):
        raise VclabError(f"{wanted_by} {install_hint(extra)}")
