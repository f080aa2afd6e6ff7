"""`vclab demo`: two small comparisons, on one page."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from vclab.corpora.corpus import Corpus
from vclab.experiments.bench import compare
from vclab.experiments.comparison import PAGE
from vclab.support.extras import has_extra, install_hint
from vclab.support.files import refuse_existing, write_file
from vclab.systems.presets import PRESETS
from vclab.teaching import data

SIGNATURE = '<meta name="generator" content="vclab demo">'
SENTENCES = 2


def run_demo(folder: Path) -> list[str]:
    """Write the WAV files and `report.html`. Returns what to tell the user."""
    report = folder / "report.html"
    is_repeat = report.exists() and SIGNATURE.encode() in report.read_bytes()
    if not is_repeat:
        refuse_existing(report)
    methods, said = [*PRESETS], []
    if not has_extra("neural"):
        methods.remove("neural-exemplar")
        said.append(f"neural-exemplar is left out: it {install_hint('neural')}")
    with_and_without = {"nmf-audio-only": "nmf:lips=false", "nmf-with-lips": "nmf"}
    sections: dict[str, tuple[str, Corpus, Any, str]] = {
        "clean": ("Clean speech", data.corpus("sentences"), methods, "clean"),
        "noisy": ("In white noise at 0 dB", data.corpus("audio-visual"), with_and_without, "white"),
    }
    body = [f"<h1>vclab demo</h1><p>{SENTENCES} sentences show little: the manual has the means."]
    body += said
    for name, (heading, corpus, systems, noise) in sections.items():
        small = replace(
            corpus,
            development=corpus.development[:SENTENCES],
            target_only_train=corpus.target_train,
        )
        comparison = compare(systems, corpus=small, noise=noise, snr_db=0, output=folder / name)
        body += [f"<h2>{heading}</h2>", comparison._repr_html_()]
        said += [f"{heading}: {corpus.description}.", *comparison.failures]
    write_file(report, PAGE.format("demo", "\n".join(body)), overwrite=is_repeat)
    return [*said, f"Open {report}"]
