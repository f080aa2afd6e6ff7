"""Trees of arrays and settings as `.npz` files. Nothing is pickled, so no file runs code."""

import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from vclab.support.errors import VclabError
from vclab.support.files import atomic_write
from vclab.support.types import AnyPath, Array
from vclab.systems.format_1 import upgraded

FORMAT_VERSION = 2

# A stored kind → its class, and the stored name of each field in turn. Files know only these
# names, so classes and fields can be renamed. "means:K,D" has shape (K, D), "x?" may be None.
type Layouts = Mapping[str, tuple[type, str]]

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, MemoryError, OverflowError, RecursionError)
DAMAGE_OR_EDIT = (*DAMAGE, AttributeError, LookupError, TypeError, ValueError)


def write(
    value: Any, layouts: Layouts, path: AnyPath, *, overwrite: bool, compress: bool = False
) -> None:
    """Each array becomes an entry of its own. All else goes into one JSON entry, `description`."""
    arrays: dict[str, Any] = {}
    kinds = {kind: (name, layout) for name, (kind, layout) in layouts.items()}

    def describe(part: Any, place: str) -> Any:
        if isinstance(part, np.ndarray) and not part.dtype.hasobject:
            arrays[place] = part
            return {"array": place}
        if isinstance(part, tuple | list):
            return [describe(item, f"{place}.{index}") for index, item in enumerate(part)]
        if type(part) in kinds:
            kind, layout = kinds[type(part)]
            stored = zip(_entries(layout), fields(part), strict=True)
            named = {name: getattr(part, field.name) for (name, _), field in stored}
            return {"kind": kind} | {k: describe(v, f"{place}.{k}") for k, v in named.items()}
        if isinstance(part, dict) and all(isinstance(key, str) for key in part):
            return {"table": {k: describe(v, f"{place}.{k}") for k, v in part.items()}}
        part = part.item() if isinstance(part, np.generic) else part
        if not isinstance(part, str | int | float | None):
            raise VclabError(
                f"{place}: a {type(part).__name__} cannot be saved. Keep arrays, numbers and text, "
                "or lists and dictionaries of them."
            )
        return part

    description = json.dumps(describe(value, "model"))
    with atomic_write(path, overwrite=overwrite) as scratch, scratch.open("wb") as file:
        save = np.savez_compressed if compress else np.savez
        save(file, format_version=FORMAT_VERSION, description=description, **arrays)


def read[Result](path: AnyPath, layouts: Layouts, build: Callable[[Any], Result]) -> Result:
    """`build` gets what `write` was given. Whatever is wrong becomes one clear line."""
    try:
        with np.lib.npyio.NpzFile(path, allow_pickle=False) as stored:  # type: ignore[arg-type]
            if (version := int(stored["format_version"])) > FORMAT_VERSION:
                raise VclabError(f"has format {version}, from a newer vclab. Upgrade to open it.")
            description = json.loads(str(stored["description"]))
            description = upgraded(description) if version == 1 else description
            return build(_rebuilt(description, stored, layouts))
    except VclabError as error:
        raise VclabError(f"{path}: {error}") from None
    except OSError as error:
        raise VclabError(f"{path}: cannot be read ({error.strerror}). Check the name.") from error
    except DAMAGE_OR_EDIT as error:
        raise VclabError(
            f"{path}: is damaged, or is not a vclab model. Give the .npz file that training wrote, "
            "or train again."
        ) from error


def _rebuilt(part: Any, arrays: Mapping[str, Array], layouts: Layouts) -> Any:
    if isinstance(part, list):
        return tuple(_rebuilt(item, arrays, layouts) for item in part)
    if not isinstance(part, dict):
        return part
    if "array" in part:
        return arrays[part["array"]]
    if "table" in part:
        return {key: _rebuilt(value, arrays, layouts) for key, value in part["table"].items()}
    if part["kind"] not in layouts:
        raise VclabError(f"holds a {part['kind']!r}, which is unknown here. Upgrade vclab.")
    kind, layout = layouts[part["kind"]]
    sizes: dict[str, int] = {}
    values = []
    for name, letters in _entries(layout):
        values.append(value := _rebuilt(part.get(name), arrays, layouts))
        if value is None and f"{name}?" in layout:
            continue
        shape = getattr(value, "shape", None) or [len(value)] if letters else []
        if value is None or len(shape) < len(letters):
            raise ValueError(name)
        for letter, size in zip(letters, shape, strict=False):
            if not 0 < size == sizes.setdefault(letter, int(letter) if letter.isdigit() else size):
                raise ValueError(name)
        if isinstance(value, np.ndarray) and not np.isfinite(value).all():
            raise ValueError(name)
    whole = kind(*values)
    if hasattr(whole, "is_whole") and not whole.is_whole:  # what the shapes alone cannot show
        raise ValueError(part["kind"])
    return whole


def _entries(layout: str) -> list[tuple[str, list[str]]]:
    parts = (entry.partition(":") for entry in layout.split())
    return [(name.rstrip("?"), shape.split(",") if shape else []) for name, _, shape in parts]
