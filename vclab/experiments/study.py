"""What a reproduction is asked to do, and what the cells of both papers share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from vclab.corpora.corpus import Corpus, Utterance
from vclab.experiments.scorer import Scorer
from vclab.speech.features import Features, analyse, check_has_speech
from vclab.speech.labelling import with_phone_times
from vclab.speech.recording import Recording
from vclab.support.parallel import keep_usable
from vclab.systems.presets import Preset, find_preset


@dataclass(frozen=True)
class Study:
    corpora: tuple[Corpus, ...]
    settings: tuple[tuple[str, Any], ...]
    noise_files: tuple[Path, ...]
    quick: bool
    judges: bool
    fingerprint: str  # so that nothing made from other data or code is reused

    def preset(self, method: str) -> Preset:
        """The `paper` preset, with those of the changed settings that it has."""
        preset = find_preset(method, "paper")
        return preset.changed(**{n: value for n, value in self.settings if n in preset.declared})


class HeldOut(NamedTuple):
    source: Utterance
    target: Utterance | None
    clean: Features

    def word_errors(self, scorer: Scorer, sound: Recording) -> dict[str, Any]:
        text = self.source.text or (self.target.text if self.target else "")
        row = scorer.word_errors(sound, text, self.source)
        return {"words": row["words"], "wer_percent": row["word_errors_percent"]} if row else {}


def held_out(scorer: Scorer) -> list[HeldOut]:
    """The trial's sentences, with phone times. Unusable ones are named and left out."""

    def read(pair: tuple[Utterance, Utterance | None]) -> HeldOut:
        both = [check_has_speech(analyse(one.load(), scorer.analysis)) for one in pair if one]
        return HeldOut(*pair, both[0])

    usable = keep_usable(read, scorer.trial.held_out, "Reading")
    timed = with_phone_times([one.clean for one in usable])
    return [one._replace(clean=clean) for one, clean in zip(usable, timed, strict=True)]
