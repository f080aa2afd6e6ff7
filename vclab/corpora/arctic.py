"""The CMU ARCTIC databases (Kominek and Black, 2003)."""

import re
from collections.abc import Iterable
from pathlib import Path

from vclab.corpora.corpus import Corpus, Pair, Utterance

PARALLEL_TRAIN = range(1, 51)
TARGET_ONLY_TRAIN = range(1, 301)
TEST = range(301, 401)
DEVELOPMENT = (*range(521, 561), *range(501, 521))


def read_prompts(speaker_folder: Path) -> dict[str, str]:
    """File stem → text, from the speaker's own prompts or from the list that all speakers share."""
    places = speaker_folder / "etc" / "txt.done.data", speaker_folder.parent / "cmuarctic.data"
    text = next((path.read_text("utf-8-sig") for path in places if path.exists()), "")
    return dict(re.findall(r'\(\s*(\S+)\s+"(.*)"\s*\)', text))


def arctic_corpus(root: Path, source: str = "bdl", target: str = "slt") -> Corpus:
    """One speaker to another, from a folder that holds `cmu_us_SPEAKER_arctic/`."""

    def sentences(speaker: str, numbers: Iterable[int]) -> tuple[Utterance, ...]:
        folder = root / f"cmu_us_{speaker}_arctic"
        prompts = read_prompts(folder)
        names = [f"arctic_a{number:04}" for number in numbers]
        return tuple(Utterance(folder / "wav" / f"{n}.wav", prompts.get(n, "")) for n in names)

    def pairs(numbers: Iterable[int]) -> tuple[Pair, ...]:
        return tuple(zip(sentences(source, numbers), sentences(target, numbers), strict=True))

    return Corpus(
        f"arctic:{source}-{target}",
        f"real recordings, CMU ARCTIC speaker {source} to {target}",
        is_synthetic=False,
        source_train=sentences(source, PARALLEL_TRAIN),
        target_train=sentences(target, PARALLEL_TRAIN),
        target_only_train=sentences(target, TARGET_ONLY_TRAIN),
        development=pairs(DEVELOPMENT),
        test=pairs(TEST),
    )
