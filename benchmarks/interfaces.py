"""Time and memory through each way in: the command line, Python and the widgets.

    python -m benchmarks.interfaces commands | growth | lessons | widgets

It uses the real recordings, and reads peak memory from the operating system (Linux or macOS).
"""

import os
import shutil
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
from data_scripts.store_outputs import run
from vclab.corpora.catalogue import load_corpus
from vclab.speech import Recording, add_noise, load_recording
from vclab.support.extras import has_extra
from vclab.support.notices import muted
from vclab.systems.interface import needs
from vclab.systems.model import Model
from vclab.systems.presets import PRESETS, find_preset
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


def joined(seconds: int, rate: int, path: Path) -> Path:
    """One file of sentences that no model here has trained on, over and over if need be."""
    said = load_corpus("arctic-reversed").target_only_train[60:]
    samples = np.concatenate([one.load().resampled(rate).samples for one in said])
    soundfile.write(path, np.resize(samples, rate * seconds), rate)
    return path


def commands(folder: Path) -> None:
    os.environ["VCLAB_CACHE"] = str(folder / "cache")
    corpus, minute = load_corpus("arctic"), joined(60, 16000, folder / "minute.wav")
    (sentence, wanted), out = corpus.development[0], ["-o", folder / "out", "--overwrite"]
    clean = [source.load() for source, _ in corpus.development[40:45]]
    inputs = clean, [add_noise(one, snr_db=5) for one in clean], [load_recording(minute)]
    table_head("Method", "`train`", "`convert`, 3 s", "Sentences", "In noise", "A minute")
    for method in METHODS:
        file, os.environ["VCLAB_CACHE"] = folder / f"{method}.npz", str(folder / method)
        training = command("train", method, "--corpus", "arctic", "-o", file)
        converting, model = command("convert", file, sentence.path, *out), vclab.load(file)
        model.convert(wanted.path)  # which is in no cache, so all is loaded now
        with muted():
            speeds = [f"{times_real_time(model, one):.0f} ×" for one in inputs]
        table_row(f"`{method}`", training, converting, *speeds)

    table_head("Task", "Time")
    table_row("`vclab --help`", f"{timed(partial(command, '--help'), 3)[0]:.2f} s")
    table_row("`vclab score`, one pair", command("score", sentence.path, wanted.path))
    first = {"NUMBA_CACHE_DIR": str(folder / "numba"), "VCLAB_CACHE": str(folder / "first")}
    train = ["train", "nmf", "--corpus", "arctic", "-o", folder / "first.npz"]
    table_row("The first `train nmf` after `pip install`", command(*train, **first))
    convert = ["convert", folder / "first.npz", sentence.path, *out]
    table_row("The first `convert` after that", command(*convert, **first))


def times_real_time(model: Model, recordings: list[Recording]) -> float:
    seconds = sum(timed(partial(model.convert, one))[0] for one in recordings)
    return sum(one.seconds for one in recordings) / seconds


def growth(folder: Path) -> None:
    table_head("Task", "Time and memory")
    corpus, methods = load_corpus("arctic"), ("target-gmm", "model-mapping", "nmf", "joint-gmm")
    sources = load_corpus("arctic-reversed").target_only_train
    for copies in (4, 12):  # of 300 sentences: 57 and 172 minutes
        for role, said in (("source", sources), ("target", corpus.target_only_train)):
            (home := folder / f"{role}{copies}").mkdir()
            for copy, one in product(range(copies), said):
                (home / f"{copy}x{one.path.name}").symlink_to(one.path)
        for method in methods:
            speakers = ["--target", folder / f"target{copies}"]
            if needs(find_preset(method).system, "source"):
                speakers += ["--source", folder / f"source{copies}"]
            taken = command("train", method, *speakers, "-o", folder / f"{method}{copies}.npz")
            table_row(f"`train {method}`, {300 * copies:,} sentences a speaker", taken)
    noisy = add_noise(load_recording(joined(600, 48000, folder / "10.wav")), snr_db=5)
    soundfile.write(folder / "10.wav", noisy.samples / np.abs(noisy.samples).max(), noisy.rate)
    joined(3600, 48000, folder / "60.wav")
    for method in methods:
        file = folder / f"{method}.npz"
        command("train", method, "--corpus", "arctic", "-o", file)
        for minutes, kind in ((10, "in noise"), (60, "clean")):
            taken = command("convert", file, folder / f"{minutes}.wav", "-o", folder / method)
            table_row(f"`convert` with `{method}`, {minutes} minutes at 48 kHz, {kind}", taken)


def lessons(folder: Path) -> None:
    table_head("Lesson", "Time")
    for path in sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb")):
        table_row(path.stem, f"{timed(partial(run, Path(shutil.copy(path, folder))))[0]:.0f} s")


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
        parts = {part.__name__: part for part in (commands, growth, lessons, widgets)}
        parts[sys.argv[1]](Path(scratch))
