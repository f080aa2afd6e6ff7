"""Which of a widget's settings to draw, when all their combinations would be too many."""

import re
from collections.abc import Iterator, Mapping

from ipywidgets import ValueWidget

from vclab.teaching.widgets import settings

type Grid = list[list[int]]  # for each control, the positions that are kept
COUNTS = "zero one two three four five six seven eight nine ten eleven twelve"
WORDS = {word: number for number, word in enumerate(COUNTS.split())}


def bold_phrases(text: str) -> list[str]:
    return re.findall(r"\*\*(.+?)\*\*", " ".join(text.split()))


def numbers_in(phrase: str) -> set[float]:
    phrase = re.sub(r"(?<=\d),(?=\d{3})", "", phrase.replace("−", "-"))
    return {float(digits) for digits in re.findall(r"(?:(?<!\w)-)?\d+(?:\.\d+)?", phrase)}


def named_by(phrase: str, control: ValueWidget) -> set[int]:
    """The positions that a phrase such as "β = 0", "six" or "each output" may mean."""
    phrase = phrase.lower()
    numbers = numbers_in(phrase) | {WORDS[word] for word in phrase.split() if word in WORDS}

    def is_meant(label: str, value: object) -> bool:
        if isinstance(value, bool):
            return (
                True  # a switch has only two positions, and the text may name either in any words
            )
        if not isinstance(value, str) and numbers_in(label):
            return numbers_in(label) <= numbers
        return phrase in label.lower() or label.lower() in phrase

    return {place for place, setting in enumerate(settings(control)) if is_meant(*setting)}


def start_of(control: ValueWidget) -> int:
    return [value for _, value in settings(control)].index(control.value)


def growing_grids(controls: Mapping[str, ValueWidget], text: str) -> Iterator[Grid]:
    """From the start and the settings that `text` names in bold, up to every setting."""
    sizes = [len(settings(control)) for control in controls.values()]
    kept = [
        {start_of(control)}.union(*(named_by(phrase, control) for phrase in bold_phrases(text)))
        for control in controls.values()
    ]
    while True:
        yield [sorted(places) for places in kept]
        thin = [pair for pair in zip(kept, sizes, strict=True) if len(pair[0]) < pair[1]]
        if not thin:
            return
        # First let every control move at all. Then fill the widest gap of the thinnest one.
        places, size = min(thin, key=lambda pair: (len(pair[0]) > 1, len(pair[0]) / pair[1]))
        places.add(max(range(size), key=lambda new: min(abs(new - old) for old in places)))
