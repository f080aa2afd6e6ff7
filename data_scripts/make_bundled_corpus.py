"""Make the synthetic corpus in vclab/corpora/synthetic.

Needs `pip install piper-tts huggingface_hub` and the `flite` program. Piper draws random numbers
of its own, so each run gives slightly different speech: run `make notebooks` afterwards.
Piper needs onnxruntime, which has no build for Python 3.15 yet.

    python -m data_scripts.make_bundled_corpus
"""

import json
import subprocess
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

from data_scripts import drawn_face
from vclab.corpora.bundled import FOLDER, SOURCE, TARGET
from vclab.speech.files.media import load_recording
from vclab.speech.noise import coloured_noise
from vclab.speech.phones import with_phones
from vclab.speech.recording import Recording

RATE = 16000
DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
DIGIT_STRINGS = 48
SENTENCES_PER_EXTRA_VOICE = 10
SPEECH_LEVEL, ROOM_LEVEL = 0.07, 0.0004  # root mean square
STEP = 8  # dropping three bits, far below the room noise, makes the files a third smaller

type Voice = Callable[[str], Recording]


def piper_voice(name: str) -> Voice:
    locale, speaker, quality = name.split("-")
    stem = f"en/{locale}/{speaker}/{quality}/{name}"
    files = [hf_hub_download("rhasspy/piper-voices", stem + end) for end in (".onnx", ".onnx.json")]
    voice = PiperVoice.load(*files)

    def say(text: str) -> Recording:
        chunks = list(voice.synthesize(text, SynthesisConfig(length_scale=1.05)))
        samples = np.concatenate([chunk.audio_float_array for chunk in chunks])
        return Recording(samples, chunks[0].sample_rate)

    return say


def flite_voice(name: str) -> Voice:
    def say(text: str) -> Recording:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "speech.wav"
            subprocess.run(["flite", "-voice", name, "-t", text, "-o", path], check=True)
            return load_recording(path)

    return say


def in_a_room(speech: Recording, margin_seconds: float, seed: int) -> Recording:
    samples = speech.resampled(RATE).samples
    samples = np.pad(samples * SPEECH_LEVEL / samples.std(), round(margin_seconds * RATE))
    samples = samples + ROOM_LEVEL * coloured_noise("pink", len(samples), RATE, seed)
    return Recording(samples.clip(-0.99, 0.99), RATE)


def write(recording: Recording, path: Path, seed: int) -> None:
    pcm = (np.round(recording.samples * 32768 / STEP) * STEP).astype(np.int16)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".flac":
        soundfile.write(path, pcm, RATE, compression_level=1.0)
        return
    with av.open(path, "w") as container:
        video = container.add_stream("libx264", drawn_face.FRAME_RATE, {"crf": "27"})
        video.width, video.height = drawn_face.WIDTH, drawn_face.HEIGHT
        audio = container.add_stream("flac", RATE, layout="mono")
        for picture in drawn_face.draw_video(recording.phones, recording.seconds, seed):
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, "gray")))
        sound = av.AudioFrame.from_ndarray(pcm[None], "s16", "mono")
        sound.sample_rate, sound.pts = RATE, 0
        container.mux([*audio.encode(sound), *audio.encode(), *video.encode()])


def main() -> None:
    random = np.random.default_rng(0)
    lines = Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines()
    sentences = {f"sentences_{number:02}": line for number, line in enumerate(lines)}
    digits = {
        f"digits_{number:02}": " ".join(random.choice(DIGITS, random.integers(3, 6))) + "."
        for number in range(DIGIT_STRINGS)
    }
    scripts = {
        SOURCE: (piper_voice("en_US-john-medium"), digits | sentences),
        TARGET: (piper_voice("en_US-ljspeech-medium"), digits | sentences),
    }
    extras = {"cori": piper_voice("en_GB-cori-high")}
    extras |= {f"flite-{name}": flite_voice(name) for name in ("awb", "rms", "kal16")}
    for index, (speaker, voice) in enumerate(extras.items()):
        share = list(sentences.items())[index * SENTENCES_PER_EXTRA_VOICE :]
        scripts[speaker] = voice, dict(share[:SENTENCES_PER_EXTRA_VOICE])

    labels: dict[str, dict[str, object]] = {}
    for speaker, (voice, texts) in scripts.items():
        for name, text in texts.items():
            seed = len(labels)
            recording = in_a_room(voice(text), 0.6 if name in digits else 0.25, seed)
            recording = with_phones(replace(recording, text=text, name=name))
            file_name = f"{speaker}/{name}.{'mkv' if speaker == SOURCE else 'flac'}"
            write(recording, FOLDER / file_name, seed)
            words, phones = (
                [(label, round(start, 2), round(end, 2)) for label, start, end in segments]
                for segments in (recording.words, recording.phones)
            )
            labels[file_name] = {"text": text, "words": words, "phones": phones}
    rows = ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in labels.items())
    (FOLDER / "labels.json").write_text(f"{{\n{rows}\n}}\n", "utf-8")


if __name__ == "__main__":
    main()
