import base64
import io
import re
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from vclab import VclabError
from vclab.display.players import players


def test_players_share_one_gain(speech):
    html = players({"loud": speech, "soft": replace(speech, samples=speech.samples / 4)}).html
    clips = re.findall(r'audio/mpeg;base64,([^"]+)', html)
    loud, soft = (soundfile.read(io.BytesIO(base64.b64decode(clip)))[0] for clip in clips)
    assert loud.std() / soft.std() == pytest.approx(4, rel=0.05)
    assert len(html) < 2 * len(speech.samples), "the audio is not compressed"


def test_nan_is_refused(speech):
    with pytest.raises(VclabError, match=r"broken: .*NaN"):
        players({"broken": replace(speech, samples=speech.samples * np.nan)})


def test_a_label_stays_text(speech):
    html = players({'<b>"$\\x$"': speech}, pictures=True).html
    assert "<b>" not in html
    assert "&lt;b&gt;&quot;" in html
