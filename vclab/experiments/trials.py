"""Which sentences train a system, and which are held out to score it. Lesson 14."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from os import PathLike
from pathlib import Path

import numpy as np

from vclab.corpora import vcc2018
from vclab.corpora.catalogue import load_corpus
from vclab.corpora.corpus import Corpus, Utterance
from vclab.corpora.download import require
from vclab.corpora.folder import read_folder
from vclab.speech.features import check_usable
from vclab.speech.files.media import check_total_length
from vclab.speech.pairing import HOW_TO_PAIR, paired_indices, sentence_keys
from vclab.support.errors import VclabError
from vclab.support.parallel import attempt_all
from vclab.support.types import AnyPath

type Said = tuple[Utterance, ...]
type Keyed = tuple[str, tuple[Utterance, Utterance]]
type Folder = AnyPath | Sequence[Utterance]


@dataclass(frozen=True, repr=False)
class Trial:
    """One training, and the sentences that score it."""

    training: Corpus  # its own held-out splits play no part
    held_out: tuple[tuple[Utterance, Utterance | None], ...]
    word_tokens: Said = ()  # of the target, where the two speakers share words but no sentence


def named_corpora(names: Sequence[str | Corpus], split: str) -> list[Corpus]:
    """`vcc2018` stands for six pairs. Parts that the lessons do without are fetched now."""
    corpora = []
    for name in names:
        if isinstance(name, Corpus):
            corpora.append(name)
        elif name == "vcc2018":
            corpora += [load_corpus(f"vcc2018:{pair}") for pair in vcc2018.PAIRS]
        else:
            if name.startswith(("grid:s2", "grid:s3", "grid:s5")):
                load_corpus("grid")  # says how to get the rest, which is far larger
                require("grid-more")
            corpora.append(load_corpus(name))
            if name.startswith("arctic") and split == "test":
                require("arctic-test")
    return corpora


def own_corpus(source: Folder, target: Folder) -> Corpus:
    """Two speakers' folders, with nothing held out yet."""
    his, hers = (
        tuple(read_folder(x) if isinstance(x, str | PathLike) else x) for x in (source, target)
    )
    homes = [
        Path(x if isinstance(x, str | PathLike) else x[0].path.parent) for x in (source, target)
    ]
    names = [home.resolve().name for home in homes]
    return Corpus("-".join(names), " to ".join(names), False, his, hers, hers, (), ())


def split_up(
    corpus: Corpus, split: str, hold_out: int | None, folds: int | None, seed: int
) -> list[Trial]:
    """The corpus's own split, or else sentences drawn by the seed: some, or each fold in turn."""
    if split not in ("development", "test") or (hold_out and folds) or seed < 0:
        raise VclabError(
            "Give a split (development or test), a hold-out or folds, and a seed of 0 or more."
        )
    if hold_out is None and folds is None and (corpus.development or corpus.test):
        if not (pairs := getattr(corpus, split)):
            raise VclabError(f"{corpus.name} has no {split} split.")
        return [Trial(corpus, pairs)]

    is_grid = corpus.name.startswith("grid:")
    spare = corpus.development + (corpus.test if is_grid else ())
    sources = (*corpus.source_train, *(source for source, _ in spare))
    targets = (*corpus.target_only_train, *(() if is_grid else (target for _, target in spare)))
    source_keys, target_keys = sentence_keys(sources, targets)
    tokens: Said = ()
    if is_grid:
        grid = load_corpus("grid")
        tokens = tuple(target for _, target in grid.development + grid.test)
    elif all(one.words for one in sources + targets) and not {*source_keys} & {*target_keys}:
        tokens = targets[::3]  # folders such as GRID's, which share words but no sentence
    if tokens:  # each clip can be held out, and is scored against her words in other sentences
        partners = zip_longest(sources, tokens[: len(sources)])
        candidates = dict(zip(source_keys, partners, strict=True))
    else:  # of several takes, the first is scored
        indices = sorted(paired_indices(sources, targets), reverse=True)
        said = [(source_keys[i], (sources[i], targets[j])) for i, j in indices]
        check_total_length([one.path for one in sources])
        candidates = dict(attempt_all(_readable, said)[0])  # training names the broken files
    if not candidates:
        raise VclabError(f"{corpus.name}: the speakers share no sentence. {HOW_TO_PAIR}")

    order = np.random.default_rng(seed).permutation(sorted(candidates))
    count = min(10, len(order) // 3 + 1) if hold_out is None else hold_out
    if not (2 <= folds <= len(order) if folds is not None else 0 < count < len(order)):
        raise VclabError(
            f"{corpus.name}: the speakers share {len(order)} sentences. Hold out 1 to "
            f"{len(order) - 1} of them, or use 2 to {len(order)} folds."
        )

    unpartnered = set(corpus.target_only_train) - set(corpus.target_train)

    def trial(held: set[str]) -> Trial:
        his, hers = (
            tuple(
                one for one, key in zip(*side, strict=True) if key not in held and one not in tokens
            )
            for side in ((sources, source_keys), (targets, target_keys))
        )
        parallel = tuple(one for one in hers if one not in unpartnered)
        training = replace(corpus, source_train=his, target_train=parallel, target_only_train=hers)
        return Trial(training, tuple(candidates[key] for key in sorted(held)), tokens)

    return [
        trial(set(fold)) for fold in (np.array_split(order, folds) if folds else [order[:count]])
    ]


def _readable(pair: Keyed) -> Keyed:
    for one in pair[1]:
        check_usable(one.load())
    return pair
