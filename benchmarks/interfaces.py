"""Time and memory through each way in: the command line, Python and the widgets.

    python -m benchmarks.interfaces commands | growth | widgets

It uses the real recordings, and reads peak memory from the operating system (Linux or macOS).
"""

import os
import subprocess
import sys
import time
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

import vclab
from benchmarks.timing import table_head, table_row, timed
from vclab.algorithms.nmf import estimate_activity, unit_sum
from vclab.corpora.catalogue import load_corpus
from vclab.corpora.corpus import Utterance
from vclab.corpora.speakers import read_speaker
from vclab.speech.features import analyse, with_lips
from vclab.speech.settings import Analysis
from vclab.support.extras import has_extra
from vclab.systems.presets import PRESETS
from vclab.teaching.lessons import widget_makers
from vclab.teaching.widgets import extremes

METHODS = [method for method in PRESETS if method != "neural-exemplar" or has_extra("neural")]
# A child inherits its parent's peak memory, so each command gets a small parent of its own.
LAUNCHER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def command(*arguments: object, **environment: str) -> str:
    """The seconds and the peak memory of one `vclab` command."""
    start = time.perf_counter()
    words = [sys.executable, "-m", "vclab", *map(str, arguments)]
    peak = subprocess.check_output(
        [sys.executable, "-c", LAUNCHER, *words], env=os.environ | environment
    )
    gigabytes = int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e9
    return f"{time.perf_counter() - start:.1f} s, {gigabytes:.1f} GB"


def joined(utterances: list[Utterance], seconds: int, path: Path) -> Path:
    samples = np.concatenate([one.load().samples for one in utterances])[: 16000 * seconds]
    soundfile.write(path, samples, 16000)
    return path


def commands(folder: Path) -> None:
    os.environ["VCLAB_CACHE"] = str(folder / "cache")
    corpus, others = load_corpus("arctic"), [*load_corpus("arctic-reversed").target_only_train[60:]]
    (sentence, wanted), out = corpus.development[0], ["-o", folder / "out", "--overwrite"]
    minute, ten_minutes = (
        joined(others, seconds, folder / f"{seconds}.wav") for seconds in (60, 600)
    )
    table_head(
        "Method",
        "`train`",
        "`convert`, 3 s",
        "Python, 3 s",
        "`convert`, 1 min",
        "`convert`, 10 min",
    )
    for index, method in enumerate(METHODS):
        file, cold = folder / f"{method}.npz", {"VCLAB_CACHE": str(folder / method)}
        training = command("train", method, "--corpus", "arctic", "-o", file, **cold)
        short, long, longest = (
            command("convert", file, one, *out, **cold)
            for one in (sentence.path, minute, ten_minutes)
        )
        model = vclab.load(file)
        model.convert(sentence.path)
        new = corpus.development[index + 1][0].load()
        table_row(
            f"`{method}`",
            training,
            short,
            f"{3 * timed(partial(model.convert, new))[0] / new.seconds:.2f} s",
            long,
            longest,
        )

    table_head("Task", "Time")
    table_row("`vclab --help`", f"{timed(partial(command, '--help'), 3)[0]:.2f} s")
    compiling = command(
        "convert", folder / "nmf.npz", sentence.path, *out, NUMBA_CACHE_DIR=str(folder / "numba")
    )
    table_row(
        "The first `convert` with `nmf` after installing, which compiles the solver", compiling
    )
    table_row("`vclab score`, one pair", command("score", sentence.path, wanted.path))
    clip = load_corpus("grid").test[0][0].load()
    seconds, features = timed(partial(analyse, clip))
    table_row("`analyse`, 3 s", f"{seconds:.2f} s")
    table_row(
        "`with_lips`, 3 s of 360 × 288 video", f"{timed(partial(with_lips, features))[0]:.2f} s"
    )
    for state in ("cold", "warm"):
        table_row(
            f"`vclab demo`, real recordings, {state} feature cache",
            command("demo", "-o", folder / "demo"),
        )


def growth(folder: Path) -> None:
    table_head("Task", "Usual size", "About ten times")
    corpus = load_corpus("arctic-reversed")
    speech = read_speaker(corpus.target_only_train, Analysis(8000))
    spectra = unit_sum(np.vstack([one.spectrum for one in speech]))
    solve = [
        partial(estimate_activity, spectra[-520:], spectra[:size]) for size in (18_000, 180_000)
    ]
    table_row(
        "Activities of 520 frames: 18,000 and 180,000 exemplars",
        *(f"{timed(one, 3)[0]:.2f} s" for one in solve),
    )
    for method, setting in (("target-gmm", "mixtures"), ("model-mapping", "sd_mixtures")):
        train = [
            "train",
            method,
            "--corpus",
            "arctic",
            "--preset",
            "paper",
            "-o",
            folder / "m.npz",
            "--overwrite",
        ]
        sizes = [
            command(
                *train, "--set", f"{setting}={size}", VCLAB_CACHE=str(folder / f"{method}{size}")
            )
            for size in (1720, 13760)
        ]
        table_row(f"`train {method} --preset paper`: 1,720 and 13,760 mixtures", *sizes)
        model, new = vclab.load(folder / "m.npz"), corpus.development[1][1].load()
        model.convert(corpus.development[0][1].path)
        table_row(
            "… converting 3 s with it",
            "",
            f"{3 * timed(partial(model.convert, new))[0] / new.seconds:.2f} s",
        )

    hour, speakers = folder / "hour", load_corpus("arctic")
    for role, said in (("source", speakers.source_train), ("target", speakers.target_train)):
        (hour / role).mkdir(parents=True)
        for copy, one in product(range(23), said):  # 23 copies of 50 sentences
            (hour / role / f"{copy}-{one.path.name}").symlink_to(one.path)
    both = ["--source", hour / "source", "--target", hour / "target", "-o", folder / "hour.npz"]
    table_row("`train nmf` on an hour of each speaker", "", command("train", "nmf", *both))


def widgets(folder: Path) -> None:
    table_head("Widget", "Median move", "Slowest move")
    for name, make in widget_makers().items():
        widget, seconds = make(), []
        for control in widget.controls.values():
            start = control.value
            for value in set(extremes(control)) - {start}:
                seconds.append(timed(partial(setattr, control, "value", value))[0])
            control.value = start
        table_row(name, f"{np.median(seconds):.2f} s", f"{max(seconds):.2f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        {"commands": commands, "growth": growth, "widgets": widgets}[sys.argv[1]](Path(scratch))
