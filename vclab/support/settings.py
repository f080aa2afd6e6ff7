"""Checking a setting against the type and the range that its own annotation declares."""

import functools
import inspect
import json
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from vclab.support.errors import VclabError

Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=1e6)]
Count = Annotated[int, Field(ge=1, le=1_000_000)]
Iterations = Annotated[int, Field(ge=0, le=10_000)]
Neighbours = Annotated[int, Field(ge=0, le=1000)]
FrameStep = Annotated[int, Field(ge=1, le=20)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]


@functools.cache
def declared(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """The settings of a function or a dataclass: its parameters that have a default."""
    parameters = inspect.signature(function, eval_str=True).parameters
    return {name: one for name, one in parameters.items() if one.default is not one.empty}


def checked(setting: inspect.Parameter, value: Any) -> Any:
    """The value as the setting's type. Text from a command line may stand for any type."""
    readings = [os.fspath(value) if isinstance(value, os.PathLike) else value]
    if isinstance(value, str):
        with suppress(ValueError):
            readings.append(json.loads(value.lower().replace("none", "null")))
    kind = setting.annotation
    if kind is setting.empty:  # in a class of the user's, the default shows the type
        kind = type(setting.default) if isinstance(setting.default, int | float | str) else Any
        readings = readings[-1:] if kind is Any else readings
    for reading in readings:
        try:
            return _adapter(kind).validate_python(reading)
        except ValidationError as error:
            wanted = error.errors()[0]["msg"].removeprefix("Input ").partition(", unable")[0]
    raise VclabError(f"{setting.name} {wanted}, not {value!r}.")


@functools.cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind, config={"arbitrary_types_allowed": True})
