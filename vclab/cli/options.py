"""The options that several commands share."""

from typing import Annotated, Any

from typer import Option

from vclab.support.errors import VclabError

PLAIN: dict[str, Any] = {"no_args_is_help": True, "rich_markup_mode": None}
NOT_SETTINGS = {"self", "method", "preset", "lips", "mouth_box", "corpus", "source", "target"}
NOT_SETTINGS |= {"source_speaker", "target_speaker"}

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
    """The values stay text. Each setting reads its own, since only it knows what "none" means."""
    settings = {}
    for change in changes or []:
        name, equals, value = (part.strip() for part in change.partition("="))
        if not equals or name in NOT_SETTINGS:
            raise VclabError(f"--set takes a setting's NAME=VALUE, not {change!r}. See --help.")
        settings[name] = value
    return settings
