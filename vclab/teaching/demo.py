"""`vclab demo`: every system converts one sentence, and one page shows them all."""

import html
from dataclasses import dataclass
from pathlib import Path

from vclab.corpora.catalogue import available_corpus
from vclab.corpora.corpus import Corpus
from vclab.display.players import players
from vclab.evaluation.distortion import RECIPE, mcd
from vclab.speech.features import analyse
from vclab.speech.media import save_recording
from vclab.speech.noise import add_noise
from vclab.speech.recording import Recording
from vclab.support.files import atomic_write, refuse_existing
from vclab.systems.training import train

SIGNATURE = '<meta name="generator" content="vclab demo">'
PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">{signature}<title>vclab demo</title>
<style>body {{font: 16px/1.5 sans-serif; max-width: 900px; margin: 2em auto; padding: 0 1em}}
th, td {{text-align: left; padding: 2px 24px 2px 0}}</style></head>
<body><h1>vclab demo</h1>
<p>{recipe}; lower is closer to the target. One sentence shows little: the manual has the means.</p>
{sections}</body></html>
"""


@dataclass(frozen=True)
class Section:
    name: str
    heading: str
    corpus: Corpus
    sounds: dict[str, Recording]
    scores: dict[str, float]
    remark: str = ""

    @property
    def html(self) -> str:
        rows = "".join(f"<tr><td>{k}</td><td>{v:.2f}</td></tr>" for k, v in self.scores.items())
        text = html.escape(self.sounds["target"].text)
        return (
            f"<h2>{self.heading}</h2><p>Data: {self.corpus.description}. The target says “{text}” "
            f"{html.escape(self.remark)}</p>{players(self.sounds, pictures=True).html}"
            f"<table><tr><th>Sound</th><th>MCD (dB)</th></tr>{rows}</table>"
        )


def run_demo(folder: Path) -> list[str]:
    """Write the WAV files and `report.html`. Returns what to tell the user."""
    report = folder / "report.html"
    is_repeat = report.exists() and SIGNATURE.encode() in report.read_bytes()
    if not is_repeat:
        refuse_existing(report)
    sections = [_in_noise(), _clean()]
    for section in sections:
        for label, sound in section.sounds.items():
            path = folder / f"{section.name}-{label.replace(' ', '-')}.wav"
            save_recording(sound, path, overwrite=is_repeat)
    body = "\n".join(section.html for section in sections)
    with atomic_write(report, overwrite=is_repeat) as scratch:
        scratch.write_text(PAGE.format(signature=SIGNATURE, recipe=RECIPE, sections=body), "utf-8")
    said = [f"{one.heading}: {one.corpus.description}. {one.remark}".strip() for one in sections]
    return [*said, f"Open {report}"]


def _in_noise() -> Section:
    corpus = available_corpus("audio-visual")
    model = train("nmf", corpus=corpus)
    clean, target = (analyse(utterance.load()) for utterance in corpus.development[0])
    noisy = model.analyse(add_noise(clean.recording, "white", snr_db=0))
    results = {
        "nmf audio only": model.convert(noisy, lips=False),
        "nmf with lips": model.convert(noisy),
    }
    features = {"source": noisy} | {label: result.features for label, result in results.items()}
    scores = {label: mcd(one, target, aligned_by=clean) for label, one in features.items()}
    outputs = {label: result.recording for label, result in results.items()}
    sounds = {"source": noisy.recording, **outputs, "target": target.recording}
    return Section("noisy", "In white noise at 0 dB", corpus, sounds, scores)


def _clean() -> Section:
    corpus = available_corpus("sentences")
    source, target = (analyse(utterance.load()) for utterance in corpus.development[0])
    sounds, scores = {"source": source.recording}, {"source": mcd(source, target)}
    result = train("nmf", corpus=corpus, lips=False).convert(source)
    sounds["nmf"], scores["nmf"] = result.recording, mcd(result.features, target, aligned_by=source)
    return Section("clean", "Clean speech", corpus, sounds | {"target": target.recording}, scores)
