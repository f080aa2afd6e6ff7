"""LibriSpeech (Panayotov, Chen, Povey and Khudanpur, 2015), for speaker-independent models."""

from collections import defaultdict
from pathlib import Path

from vclab.corpora.corpus import Utterance


def librispeech_speakers(root: Path) -> dict[str, list[Utterance]]:
    """Speaker → utterances, from any folder above `SPEAKER/CHAPTER/`."""
    speakers = defaultdict(list)
    for transcripts in sorted(root.rglob("*.trans.txt")):
        for line in transcripts.read_text("utf-8-sig").splitlines():
            name, _, text = line.partition(" ")
            # The transcripts may list more utterances than were downloaded.
            if (sound := transcripts.parent / f"{name}.flac").exists():
                speakers[name.partition("-")[0]].append(Utterance(sound, text))
    return dict(speakers)
