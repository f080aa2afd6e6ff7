"""The options that several commands share."""

import json
from typing import Annotated, Any

from typer import Option

PLAIN: dict[str, Any] = {"no_args_is_help": True, "rich_markup_mode": None}

Overwrite = Annotated[bool, Option("--overwrite", help="Replace output that already exists.")]
Lips = Annotated[bool, Option(help="Use the lips, where there is video.")]
MouthBox = Annotated[
    tuple[float, float, float, float] | None,
    Option(metavar="LEFT TOP WIDTH HEIGHT", help="The mouth, in pixels, if no face is found."),
]
PitchRange = Annotated[
    tuple[float, float] | None, Option(metavar="LOW HIGH", help="In Hz. Default: estimated.")
]
SpeechRange = Annotated[
    float | None, Option(help="Count as speech what is this close to the peak. Default: estimated.")
]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting of the preset.")
]


def parsed(changes: list[str] | None) -> dict[str, Any]:
    settings = {}
    for change in changes or []:
        name, _, value = change.partition("=")
        try:
            settings[name] = json.loads(value.lower().replace("none", "null"))
        except json.JSONDecodeError:
            settings[name] = value
    return settings
