"""`vclab demo`: every system converts one sentence, and one page shows them all."""

import html
from dataclasses import dataclass
from pathlib import Path

from vclab.corpora.corpus import Corpus
from vclab.display.players import players
from vclab.evaluation.distortion import RECIPE, mcd
from vclab.speech.files.media import save_recording
from vclab.speech.recording import Recording
from vclab.support.errors import VclabError
from vclab.support.extras import has_extra, install_hint
from vclab.support.files import atomic_write, refuse_existing
from vclab.systems.presets import PRESETS
from vclab.teaching import data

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
    corpus = data.corpus("audio-visual")
    model = data.model("nmf", kind="audio-visual")
    (clean, target), noisy = data.pair("audio-visual"), data.in_noise(model, "audio-visual")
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
    corpus = data.corpus("sentences")
    source, target = data.pair()
    sounds, scores = {"source": source.recording}, {"source": mcd(source, target)}
    remark = ""
    for method in PRESETS:
        if method == "neural-exemplar" and not has_extra("neural"):
            remark = f"{method} is left out: it {install_hint('neural')}"
            continue
        try:
            result = data.model(method).convert(source)
        except VclabError as error:  # such as no network for the encoder
            remark = f"{method} is left out: {error}"
            continue
        sounds[method], scores[method] = result.recording, mcd(result.features, target)
    sounds["target"] = target.recording
    return Section("clean", "Clean speech", corpus, sounds, scores, remark)
