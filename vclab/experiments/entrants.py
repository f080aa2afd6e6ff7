"""What can be compared: a method, a class, or a folder of another tool's output. Lesson 14."""

import re
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from vclab.corpora.corpus import Corpus, Utterance
from vclab.corpora.folder import read_folder
from vclab.speech.pairing import sentence_keys
from vclab.support.errors import VclabError
from vclab.support.settings import checked, declared
from vclab.systems.naming import named_system
from vclab.systems.presets import PRESETS, Preset, find_preset

UNCONVERTED, TARGET = "unconverted", "target"


@dataclass(frozen=True)
class Entrant:
    """With neither a preset nor files, it is one of the two baselines."""

    label: str
    preset: Preset | None = None
    lips: bool = True
    files: tuple[Utterance, ...] = ()
    version: str = ""  # of a user's code, so that results of the old one are not reused


def entrants_of(systems: Sequence[Any] | Mapping[str, Any]) -> list[Entrant]:
    """Each is "METHOD", "METHOD:paper,NAME=VALUE", a class, (either, settings) or a folder."""
    systems = [systems] if isinstance(systems, str | type | PathLike) else systems
    named = systems.items() if isinstance(systems, Mapping) else [("", one) for one in systems]
    entrants = [_entrant(str(label), system) for label, system in named]
    labels = [UNCONVERTED, TARGET, *(one.label.casefold() for one in entrants)]
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise VclabError(
            f"Two systems are called {twice[0]!r}. Rename one, or give a dictionary of labels."
        )
    return [Entrant(UNCONVERTED), *entrants, Entrant(TARGET)]


def held_out_as(
    corpus: Corpus, folders: list[tuple[Utterance, ...]], most: int | None
) -> Corpus | None:
    """Where other tools have converted only some of a user's sentences, hold those out."""
    sources, targets = corpus.source_train, corpus.target_train
    his, hers, *theirs = sentence_keys(sources, targets, *folders)
    shared = set(his) & set(hers)
    held = shared.intersection(*theirs)
    if corpus.development or held == shared or not held:
        return None
    pairs = [(sources[his.index(key)], targets[hers.index(key)]) for key in sorted(held)]
    sources = tuple(one for one, key in zip(sources, his, strict=True) if key not in held)
    targets = tuple(one for one, key in zip(targets, hers, strict=True) if key not in held)
    return Corpus(
        corpus.name, corpus.description, False, sources, targets, targets, (*pairs[:most],), ()
    )


def as_folder_name(text: str) -> str:
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]+', "-", text).strip(". ") or "-"


def _entrant(label: str, system: Any) -> Entrant:
    system, settings = system if isinstance(system, tuple) else (system, {})
    settings, version = dict(settings), ""
    if isinstance(system, str | PathLike) and system not in PRESETS and Path(system).is_dir():
        name = as_folder_name(label or Path(system).resolve().name)
        return Entrant(name, files=tuple(read_folder(system)))
    if isinstance(system, str | PathLike):
        found = re.fullmatch(r"((.+\.py):\w+|[^:,]*)[:,]?(.*)", str(system), re.DOTALL)
        assert found
        for part in filter(None, found[3].split(",")):
            name, _, value = part.strip().rpartition("=")
            settings[name or "preset"] = value
        system = named_system(found[1])
        version = Path(found[2]).read_text("utf-8", "replace") if found[2] else ""
    else:
        version = uuid.uuid4().hex  # a class may lean on anything in its notebook
    changes = [value if name == "preset" else f"{name}={value}" for name, value in settings.items()]
    lips = checked(declared(Entrant)["lips"], settings.pop("lips", True))
    preset = find_preset(system, settings.pop("preset", "best")).changed(**settings)
    name = as_folder_name(label or "-".join([preset.method, *changes]))
    return Entrant(name, preset, lips, version=version)
