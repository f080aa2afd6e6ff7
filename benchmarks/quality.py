"""The manual's tables of quality, each one call of `vclab.compare`. Needs the judges extra.

python -m benchmarks.quality clean | test | noise | levels | noises | lips | peer
[--sentences N] [-o DIR]
"""

import argparse
from dataclasses import replace
from pathlib import Path

import soundfile

import vclab
from vclab.corpora import Corpus
from vclab.experiments import Comparison
from vclab.experiments.tables import markdown
from vclab.experiments.trials import named_corpora

BOTH_WAYS = ["arctic:bdl-slt", "arctic:slt-bdl"]
PARALLEL, TWO_NOISES = ["joint-gmm", "nmf"], ["white", "restaurant"]
WITH_WORLD = (
    "joint-gmm:vocoder=world,source_detail=0.1,detail_blur_frames=1.5,"
    "target_detail=0,frame_step=1,exemplar_share=0.45,neighbours=24"
)
TUNED_ON = {"arctic": 14, "vcc2018": 4}  # the first development sentences chose the settings


def corpora(names: list[str], count: int) -> list[Corpus]:
    """Every system trains on the same sentences, and is scored on some that chose no setting."""
    return [
        replace(
            one,
            target_only_train=one.target_train,
            development=one.development[TUNED_ON[one.name.partition(":")[0]] : 40][:count],
        )
        for one in named_corpora(names, "development")
    ]


def clean(count: int, folder: Path) -> Comparison:
    systems = {"joint-gmm-world": WITH_WORLD}
    systems |= {name: name for name in ("joint-gmm", "nmf", "model-mapping", "neural-exemplar")}
    return vclab.compare(
        systems, corpus=corpora([*BOTH_WAYS, "vcc2018"], count or 4), output=folder
    )


def test_split(first: int, count: int) -> list[Corpus]:
    """`count` of ARCTIC's test sentences from man to woman, and the next ones the other way."""
    return [
        replace(one, test=one.test[first + turn * count :][:count])
        for turn, one in enumerate(named_corpora(BOTH_WAYS, "test"))
    ]


def test(count: int, folder: Path) -> Comparison:
    speakers = test_split(40, count or 30)
    return vclab.compare(PARALLEL, corpus=speakers, split="test", output=folder)


def noise(count: int, folder: Path) -> Comparison:
    speakers = test_split(0, count or 20)
    return vclab.compare(PARALLEL, corpus=speakers, split="test", noise=TWO_NOISES, output=folder)


def levels(count: int, folder: Path) -> Comparison:
    speakers, ratios = corpora(BOTH_WAYS, count or 3), [0, 10, 20]
    return vclab.compare(PARALLEL, corpus=speakers, noise=TWO_NOISES, snr_db=ratios, output=folder)


def noises(count: int, folder: Path) -> Comparison:
    speakers, others = corpora(BOTH_WAYS, count or 3), ["pink", "crowd", "street", "train"]
    return vclab.compare(PARALLEL, corpus=speakers, noise=others, output=folder)


def lips(count: int, folder: Path) -> Comparison:
    systems = {"audio-only": "nmf:lips=false", "with-lips": "nmf"}
    return vclab.compare(
        systems, corpus="grid", folds=5, noise="white", snr_db=0, judges=False, output=folder
    )


def peer(count: int, folder: Path) -> Comparison:
    """The usual pipeline comes in as any other tool does: as a folder of its output."""
    from benchmarks.peer import RATE, Peer  # needs the oracles extra

    (corpus,) = corpora(["arctic:bdl-slt"], count or 20)
    trained = Peer(
        *([one.path for one in said] for said in (corpus.source_train, corpus.target_train))
    )
    (sounds := folder / "nnmnkwii").mkdir(parents=True, exist_ok=True)
    for source, _ in corpus.development:
        samples = trained.convert(source.path)[1]
        soundfile.write(sounds / source.name, samples / max(abs(samples).max(), 1), RATE)
    return vclab.compare([sounds, "joint-gmm"], corpus=corpus, output=folder)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (clean, test, noise, levels, noises, lips, peer)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--sentences", type=int, default=0, help="for each pair of speakers")
    parser.add_argument("-o", "--output", type=Path, default=Path("results"))
    options = parser.parse_args()
    result = parts[options.part](options.sentences, options.output / options.part)
    print(
        markdown(result.table()),
        markdown(result.table(result.scores.system.unique()[1])),
        sep="\n\n",
    )
    print(*result.notes, sep="\n")
