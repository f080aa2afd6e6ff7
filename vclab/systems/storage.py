"""Dataclasses of arrays and settings as `.npz` files. Nothing is pickled, so no file runs code.

Lesson 13.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from vclab.support.errors import VclabError
from vclab.support.files import atomic_write
from vclab.support.types import AnyPath, Array

FORMAT_VERSION = 1


def write(value: Any, path: AnyPath, *, overwrite: bool, compress: bool = False) -> None:
    """Each array becomes an entry of its own. All else goes into one JSON entry, `description`."""
    arrays: dict[str, Any] = {}
    description = json.dumps(_describe(value, "", arrays))
    with atomic_write(path, overwrite=overwrite) as scratch, scratch.open("wb") as file:
        save = np.savez_compressed if compress else np.savez
        save(file, format_version=FORMAT_VERSION, description=description, **arrays)


@contextmanager
def reading(path: AnyPath) -> Iterator[tuple[dict[str, Any], dict[str, Array]]]:
    """Yield a file's description and arrays. Whatever is wrong with them becomes a clear error."""
    try:
        with np.lib.npyio.NpzFile(path, allow_pickle=False) as stored:  # type: ignore[arg-type]
            if (version := int(stored["format_version"])) > FORMAT_VERSION:
                raise VclabError(
                    f"{path}: has format {version}, from a newer vclab. Upgrade vclab to open it."
                )
            yield json.loads(str(stored["description"])), dict(stored)
    except VclabError:
        raise
    except OSError as error:
        raise VclabError(f"{path}: cannot be read ({error.strerror}). Check the name.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise VclabError(
            f"{path}: is damaged, or is not a vclab model. Give the .npz file that training wrote, "
            "or train again."
        ) from error


def rebuild(kind: Any, description: Any, arrays: dict[str, Array], **kinds: Any) -> Any:
    """The inverse of `_describe`, led by type annotations. `kinds` overrules those of fields."""
    if description is None:
        return None
    if isinstance(kind, UnionType):
        kind = get_args(kind)[0]
    if isinstance(description, list):
        item_kind = get_args(kind)[0] if get_origin(kind) is tuple else Any
        return tuple(rebuild(item_kind, item, arrays) for item in description)
    if not isinstance(description, dict):
        return description
    if "array" in description:
        return arrays[description["array"]]
    kinds = get_type_hints(kind) | kinds
    return kind(**{name: rebuild(kinds[name], part, arrays) for name, part in description.items()})


def _describe(value: Any, name: str, arrays: dict[str, Array]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return {"array": name}
    if isinstance(value, tuple):
        return [_describe(item, f"{name}.{index}", arrays) for index, item in enumerate(value)]
    if is_dataclass(value):
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
        return {key: _describe(v, f"{name}.{key}".lstrip("."), arrays) for key, v in parts.items()}
    return value.item() if isinstance(value, np.generic) else value
