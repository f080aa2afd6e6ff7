"""Phone times for many recordings at once. Lesson 09."""

from collections.abc import Sequence

from vclab.speech.features import Features
from vclab.speech.phones import with_phones
from vclab.speech.recording import Recording
from vclab.support.errors import VclabError
from vclab.support.notices import notify
from vclab.support.parallel import map_processes


def with_phone_times(speech: Sequence[Features]) -> list[Features]:
    """Align whatever has a transcript. A failure is named, and leaves that recording as it was."""
    waiting = [one for one in speech if one.recording.text and not one.recording.phones]
    outcomes = map_processes(_try_aligning, [one.recording for one in waiting], "Aligning")
    aligned = {}
    for features, outcome in zip(waiting, outcomes, strict=True):
        if isinstance(outcome, VclabError):
            notify(f"Not aligned: {outcome}")
        else:
            aligned[features] = features.with_labels(recording=outcome)
    return [aligned.get(one, one) for one in speech]


def _try_aligning(recording: Recording) -> Recording | VclabError:
    try:
        return with_phones(recording)
    except VclabError as error:
        return error
