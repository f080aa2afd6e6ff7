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


def grid_corpus(root: Path, source: str = "s1", target: str = "s4") -> Corpus:
    """From a folder that holds the speakers' folders and `alignments/`. Only s1 has set splits."""
    if target != "s4":
        raise VclabError("GRID's target is s4, as in grid:s2-s4.")
    splits = json.loads(SPLITS.read_text("utf-8"))

    def clip(speaker: str, name: str) -> Utterance:
        sound = root / speaker / f"{name}.wav"
        return read_clip(sound if sound.exists() else sound.with_suffix(".mpg"))

    def pairs(split: str) -> tuple[Pair, ...]:
        names = splits[split] if source == "s1" else ()
        return tuple((clip(source, his), clip(target, hers)) for his, hers in names)

    clips = (
        splits["source_train"]
        if source == "s1"
        else [p.stem for p in sorted((root / source).iterdir())]
    )
    sources = tuple(clip(source, name) for name in clips)
    targets = tuple(clip(target, name) for name in splits["target_train"])
    name, description = (
        f"grid:{source}-{target}",
        f"real recordings with video, GRID speaker {source} to {target}",
    )
    return Corpus(
        name, description, False, sources, targets, targets, pairs("development"), pairs("test")
    )
