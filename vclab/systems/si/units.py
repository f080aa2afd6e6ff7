"""The units that model mapping recognises: phones, thirds of phones, or tied triphones.

A unit table is (left phone, phone, right phone, third) → unit. Lesson 09.
"""

import numpy as np

from vclab.speech.features import Features
from vclab.speech.phones import SILENCE
from vclab.support.types import Array

CLASSES = {
    "vowel": "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW",
    "front": "AE EH EY IH IY Y",
    "back": "AA AO OW UH UW W",
    "high": "IH IY UH UW",
    "low": "AA AE AH AO AW AY",
    "stop": "B D G K P T",
    "fricative": "DH F HH S SH TH V Z ZH",
    "sibilant": "CH JH S SH Z ZH",
    "nasal": "M N NG",
    "approximant": "L R W Y",
    "labial": "B F M P V W",
    "alveolar": "D L N S T Z",
    "palatal": "CH JH SH Y ZH",
    "velar": "G K NG",
    "rhotic": "ER R",
    "voiceless": "CH F HH K P S SH T TH SIL",
}
PHONES = (
    SILENCE,
    *sorted({*members.split() for members in CLASSES.values()} - {SILENCE}),
)


def frame_contexts(features: Features) -> Array:
    """Each frame's (left phone, phone, right phone, third), (frames, 4), from its phone times."""
    contexts = np.zeros((len(features), 4), int)
    phones = features.recording.phones
    numbers = [0, *(PHONES.index(phone.label) for phone in phones), 0]
    for position, phone in enumerate(phones):
        frames = features.frames_of(phone)
        contexts[frames, :3] = numbers[position : position + 3]
        contexts[frames, 3] = 3 * np.arange(len(frames)) // max(len(frames), 1)
    return contexts
