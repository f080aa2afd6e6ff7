"""The GRID audio-visual corpus (Cooke, Barker, Cunningham and Shao, 2006)."""

import json
from pathlib import Path

from vclab.corpora.corpus import Corpus, Pair, Utterance
from vclab.speech.recording import Segment
from vclab.support.errors import VclabError

TICKS_PER_SECOND = 25000
PAUSES = {"sil", "sp"}
SPLITS = Path(__file__).with_name("grid-splits.json")


def read_word_times(path: Path) -> tuple[Segment, ...]:
    """The words of an `.align` file, whose lines are `start end word`."""
    words = []
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), start=1):
        if not line.strip():
            continue
        try:
            start, end, word = line.lower().split()
            if word not in PAUSES:
                words.append(
                    Segment(word, *(int(tick) / TICKS_PER_SECOND for tick in (start, end)))
                )
        except ValueError:
            raise VclabError(f"{path}, line {number}: expected 'start end word'.") from None
    return tuple(words)


def alignment_of(clip: Path) -> Path:
    """Where GRID keeps a clip's word times: `alignments/sN/` beside `sN/`."""
    return clip.parent.parent / "alignments" / clip.parent.name / f"{clip.stem}.align"


def read_clip(clip: Path) -> Utterance:
    """A GRID clip with its words and their times."""
    words = read_word_times(alignment_of(clip))
    return Utterance(clip, " ".join(word.label for word in words), words)


def grid_corpus(root: Path) -> Corpus:
    """Speaker s1 to speaker s4, from a folder that holds `s1/`, `s4/` and `alignments/`."""
    splits = json.loads(SPLITS.read_text("utf-8"))

    def clip(speaker: str, name: str) -> Utterance:
        sound = root / speaker / f"{name}.wav"
        return read_clip(sound if sound.exists() else sound.with_suffix(".mpg"))

    def pairs(split: str) -> tuple[Pair, ...]:
        return tuple((clip("s1", source), clip("s4", target)) for source, target in splits[split])

    sources = tuple(clip("s1", name) for name in splits["source_train"])
    targets = tuple(clip("s4", name) for name in splits["target_train"])
    description = "real recordings with video, GRID speaker s1 to s4"
    return Corpus(
        "grid", description, False, sources, targets, targets, pairs("development"), pairs("test")
    )
