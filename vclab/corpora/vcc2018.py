"""Six speakers of the Voice Conversion Challenge 2018 (Lorenzo-Trueba et al.). No transcripts."""

from pathlib import Path

from vclab.corpora.corpus import Corpus, Utterance

# Woman to woman, man to man, and two pairs each way between the sexes.
PAIRS = ("SF2-TF1", "SM2-TM1", "SF3-TM1", "TF1-SM2", "SM3-TF1", "TM1-SF3")
TRAIN = 25  # of the 35 sentences. The rest are for development


def vcc2018_corpus(root: Path, source: str = "SF3", target: str = "TM1") -> Corpus:
    """One speaker to another, from a folder that holds `VCC2SF3/` and the like."""
    his, hers = (
        tuple(
            Utterance(root / f"VCC2{speaker}" / f"{number}.wav") for number in range(30001, 30036)
        )
        for speaker in (source, target)
    )
    name, pairs = f"vcc2018:{source}-{target}", tuple(zip(his, hers, strict=True))
    description = f"real recordings, VCC 2018 speaker {source} to {target}"
    return Corpus(
        name, description, False, his[:TRAIN], hers[:TRAIN], hers[:TRAIN], pairs[TRAIN:], ()
    )
