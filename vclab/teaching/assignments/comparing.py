"""Setting a student's converter beside its reference."""

from dataclasses import replace

from vclab.corpora.corpus import Corpus
from vclab.experiments.comparison import Comparison
from vclab.teaching import data
from vclab.teaching.assignments.guards import NotYet

# The same for both, and with no polish, so that any difference is the converter's own.
RENDERING = {
    "denoise": False,
    "vocoder": "world",
    "map_pitch": True,
    "aperiodicity": "target",
    "source_detail": 0,
    "target_detail": 0,
    "global_variance": 0,
}


def small_corpus(kind: data.Kind = "sentences", training: int = 20, held_out: int = 3) -> Corpus:
    """The first few sentences of the lessons' corpus. It prints which corpus that is."""
    data.describe(kind)
    whole = data.corpus(kind)
    return replace(
        whole,
        source_train=whole.source_train[:training],
        target_train=whole.target_train[:training],
        target_only_train=whole.target_only_train[:training],
        development=whole.development[:held_out],
        test=(),
    )


def expect_close(comparison: Comparison, yours: str, reference: str, db: float = 0.1) -> None:
    """Check that two systems' mean MCDs lie within `db` of each other."""
    if comparison.failures:
        raise NotYet("\n".join(comparison.failures))
    gap = comparison.estimate(yours, minus=reference).mean
    if not abs(gap) <= db:
        raise NotYet(f"{yours} is {gap:+.2f} dB from {reference}, and should be within {db} dB.")
    print(f"Right: {yours} is {gap:+.2f} dB from {reference}.")
