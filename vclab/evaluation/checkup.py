"""`vclab check`: are these recordings fit to train on? Lesson 13."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from vclab.corpora.corpus import Utterance
from vclab.corpora.folder import read_folder
from vclab.corpora.speakers import screen_speaker, with_whole_lips
from vclab.display.style import Picture, new_figure
from vclab.speech.features import Features
from vclab.speech.files import screening
from vclab.speech.pairing import HOW_TO_PAIR
from vclab.speech.pitch import estimate_pitch_range
from vclab.speech.recording import Box
from vclab.speech.settings import Analysis, Speaker
from vclab.speech.video.mouth import track_mouth
from vclab.support.errors import VclabError
from vclab.support.parallel import attempt_all
from vclab.support.types import AnyPath, Array

SHEET_COLUMNS, SHEET_MOST = 8, 96


@dataclass(repr=False)
class Checkup:
    """`problems` keep a file out of training. `remarks` are worth a look, and stop nothing."""

    summaries: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    rows: list[dict[str, object]] = field(default_factory=list)
    mouths: dict[str, Array] = field(default_factory=dict)
    lost_mouths: int = 0  # how many videos do not show the mouth throughout

    @property
    def table(self) -> pd.DataFrame:
        """Each file's length, clipping, noise level and pitch."""
        return pd.DataFrame(self.rows)

    @property
    def contact_sheet(self) -> Picture | None:
        """A mouth from each video, to see at a glance whether the crops are right."""
        if not (shown := [*self.mouths.items()][:SHEET_MOST]):
            return None
        rows = -(-len(shown) // SHEET_COLUMNS)
        figure, grid = new_figure(rows, SHEET_COLUMNS, height=0.95 * rows)
        for axes in grid.flat:
            axes.set_axis_off()
        for axes, (name, mouth) in zip(grid.flat, shown, strict=False):
            axes.imshow(mouth, cmap="gray", vmin=0, vmax=255)
            axes.set_title(name[:18], fontsize=7, pad=2, parse_math=False)
        return Picture.of(figure, "One mouth crop from each video.")

    def __repr__(self) -> str:
        lines = [*self.summaries, *(f"Remark: {text}" for text in self.remarks)]
        lines += [f"Problem: {text}" for text in self.problems]
        verdict = "Fit to train on."
        if self.lost_mouths:
            verdict = (
                f"The sound will do, but the lips of {self.lost_mouths} of the videos will not."
            )
        return "\n".join(lines if self.problems else [*lines, verdict])


def check_folders(
    *folders: AnyPath | Sequence[Utterance],
    speaker: Speaker | None = None,
    mouth_box: Box | None = None,
) -> Checkup:
    """Check one speaker's recordings, or a source's and a target's and how they pair up."""
    if len(folders) not in (1, 2):
        raise VclabError("Give one folder, or a source's and a target's.")
    checkup = Checkup()
    speakers = [
        _check_speaker(folder, checkup, speaker, mouth_box, len(folders) == 2) for folder in folders
    ]
    if len(speakers) == 2:
        pairing = screening.match_speakers(*speakers)
        checkup.summaries.append(f"{len(pairing.pairs)} pairs of files hold the same sentence.")
        checkup.problems += pairing.problems.values()
        checkup.remarks += pairing.remarks
        if not pairing.pairs and pairing.remarks:
            checkup.problems.append(HOW_TO_PAIR)
    return checkup


def _check_speaker(
    folder: AnyPath | Sequence[Utterance],
    checkup: Checkup,
    speaker: Speaker | None,
    mouth_box: Box | None,
    is_paired: bool,
) -> list[Features]:
    utterances = (
        folder
        if isinstance(folder, Sequence) and not isinstance(folder, str)
        else read_folder(folder)
    )
    home = utterances[0].path.absolute().parent
    name = home.parent.name if home.name == "wav" else home.name  # as ARCTIC lays speakers out
    screened = screen_speaker(utterances, Analysis(), speaker, f"{name}/", is_paired)
    speech = screened.speech
    filmed = [one for one in speech if one.recording.video]
    _, lost = attempt_all(lambda one: with_whole_lips(one, mouth_box), filmed, "Lips")
    mouths, _ = attempt_all(lambda one: _mouth(one, mouth_box), filmed)
    checkup.mouths |= {key: crop for key, crop in mouths if key not in checkup.mouths}
    checkup.lost_mouths += len(lost)
    checkup.problems += map(str, screened.failures)
    checkup.remarks += [*screened.concerns, *map(str, lost)]

    for one in speech:
        pitch = one.f0[(one.f0 > 0) & one.is_speech]
        checkup.rows.append(
            {
                "file": one.recording.name,
                "seconds": one.recording.seconds,
                "speech (s)": screening.speech_seconds([one]),
                "clipped (%)": 100 * screened.clipped_shares[one.recording.name],
                "SNR (dB)": min(one.snr_db, 99.0),
                "pitch (Hz)": np.median(pitch) if len(pitch) else np.nan,
            }
        )
    if shortage := screening.shortage(speech, name):
        checkup.problems.append(shortage)
    else:
        recordings = [one.recording for one in speech]
        low, high = (speaker and speaker.pitch_range_hz) or estimate_pitch_range(recordings)
        seconds = screening.speech_seconds(speech)
        checkup.summaries.append(
            f"{name}: {len(speech)} files, {seconds:.0f} s of speech, "
            f"pitch sought from {low:.0f} to {high:.0f} Hz."
        )
    return speech


def _mouth(features: Features, mouth_box: Box | None) -> tuple[str, Array]:
    """The file's name, and the crop from the middle of the speech."""
    assert features.recording.video is not None
    track = track_mouth(replace(features.recording.video, mouth_box=mouth_box))
    middle = np.median(features.times[features.is_speech])
    return Path(features.recording.name).name, track.crops[np.abs(track.times - middle).argmin()]
