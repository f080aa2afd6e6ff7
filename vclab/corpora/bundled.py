"""The synthetic corpus inside the package. It shows how things work, and proves nothing.

Lesson 00.
"""

import json
from pathlib import Path

from vclab.corpora.corpus import Corpus, Pair, Utterance
from vclab.speech.recording import Segment

FOLDER = Path(__file__).with_name("synthetic")
SOURCE, TARGET = "john", "ljspeech"
HELD_OUT = 4  # of each kind, for development and again for test


def bundled_speakers() -> dict[str, list[Utterance]]:
    """Voice → utterances, with automatic word and phone times."""
    speakers: dict[str, list[Utterance]] = {}
    for name, labels in json.loads((FOLDER / "labels.json").read_text("utf-8")).items():
        words, phones = (tuple(Segment(*row) for row in labels[key]) for key in ("words", "phones"))
        utterance = Utterance(FOLDER / name, labels["text"], words, phones)
        speakers.setdefault(utterance.path.parent.name, []).append(utterance)
    return speakers


def bundled_corpus(*kinds: str) -> Corpus:
    """A male voice with drawn lips to a female one. The kinds are "digits" and "sentences"."""
    speakers = bundled_speakers()
    train: list[Pair] = []
    development: list[Pair] = []
    test: list[Pair] = []
    for kind in kinds:
        pairs = zip(speakers[SOURCE], speakers[TARGET], strict=True)
        of_kind = [pair for pair in pairs if pair[0].path.name.startswith(kind)]
        train += of_kind[: -2 * HELD_OUT]
        development += of_kind[-2 * HELD_OUT : -HELD_OUT]
        test += of_kind[-HELD_OUT:]
    sources, targets = zip(*train, strict=True)
    name = "bundled" if len(kinds) > 1 else f"bundled-{kinds[0]}"
    description = f"synthetic voices with drawn lips, saying {' and '.join(kinds)}"
    return Corpus(name, description, True, sources, targets, targets, (*development,), (*test,))
