"""Files as people really record them must convert like clean ones."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import soundfile
import soxr

import vclab
from tests.media import tag_as_portrait, write_media
from vclab import VclabError
from vclab.evaluation.distortion import frame_distortion
from vclab.speech.features import analyse, with_lips
from vclab.speech.files import media
from vclab.speech.files.cleaning import without_bumps, without_hum
from vclab.speech.files.media import load_recording, read_pictures
from vclab.speech.noise import add_noise, speech_span


@pytest.fixture(scope="module", params=["nmf", "joint-gmm", "model-mapping"])
def model(request, sentences):
    source = None if request.param == "model-mapping" else sentences.source_train[:20]
    return vclab.train(request.param, source=source, target=sentences.target_train[:20], lips=False)


@pytest.fixture(scope="module")
def clean(sentences):
    return replace(sentences.development[0][0].load(), video=None, words=())


@pytest.fixture(scope="module")
def expected(model, clean):
    return model.convert(clean)


def assert_converts_alike(result, expected, limit_db, delays=range(-2, 30)):
    """Compare at the best delay, since codecs add some silence in front."""
    frames = np.flatnonzero(expected.source.is_speech)

    def moved(delay):
        return np.clip(frames + delay, 0, len(result.features) - 1)

    def distortion(delay):
        return frame_distortion(
            result.features.mel_cepstrum[moved(delay)], expected.features.mel_cepstrum[frames]
        ).mean()

    delay = min(delays, key=distortion)
    assert distortion(delay) < limit_db
    pitch, wanted = result.features.f0[moved(delay)], expected.features.f0[frames]
    assert np.isclose(pitch, wanted, rtol=0.1).mean() > 0.75
    assert np.isfinite(result.recording.samples).all()


@pytest.mark.parametrize(
    ("name", "subtype", "rate", "limit_db"),
    [
        ("8.wav", "PCM_U8", 16000, 4.5),
        ("16.WAV", "PCM_16", 44100, 1),
        ("24 bits.wav", "PCM_24", 96000, 1),
        ("32.wav", "PCM_32", 22050, 1),
        ("flöat:1.wav", "FLOAT", 48000, 1),
        ("a.flac", "PCM_16", 32000, 1),
        ("a.mp3", "MPEG_LAYER_III", 44100, 2),
        ("a.ogg", "VORBIS", 44100, 2),
        ("telephone.wav", "PCM_16", 8000, 3.5),
        ("low.wav", "PCM_16", 11025, 3.5),
    ],
)
def test_sample_formats_and_rates(model, clean, expected, tmp_path, name, subtype, rate, limit_db):
    samples = clean.resampled(rate).samples
    soundfile.write(tmp_path / name, 0.9 * samples / np.abs(samples).max(), rate, subtype)
    assert_converts_alike(model.convert(tmp_path / name), expected, limit_db)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.m4a", "aac"), ("a.opus", "libopus"), ("a.webm", "libopus")]
)
def test_phone_formats(model, clean, expected, tmp_path, name, codec):
    path = write_media(tmp_path / name, clean.resampled(48000).samples[None], 48000, codec)
    assert_converts_alike(model.convert(path), expected, 2)


SILENCE = np.zeros(16000)


def with_hum(samples, hertz, below_db):
    times = np.arange(len(samples)) / 16000
    hum = sum(np.sin(2 * np.pi * hertz * k * times + k) / k for k in range(1, 6))
    return samples + hum * samples.std() / hum.std() * 10 ** (-below_db / 20)


BUMP = 0.9 * np.hanning(2400) * np.sin(2 * np.pi * 70 * np.arange(2400) / 16000)
FLAWS = {
    "opposite channels": (lambda x: np.column_stack([x, -x]), 0.3, 0),
    "50 Hz hum": (lambda x: with_hum(x, 49.93, 15), 0.6, 0),
    "60 Hz hum": (lambda x: with_hum(x, 60.02, 25), 0.6, 0),
    "bump": (lambda x: np.concatenate([BUMP, x / 20]), 1, 30),
    "stereo": (lambda x: np.column_stack([x, 0.5 * x]), 0.3, 0),
    "dead channel": (lambda x: np.column_stack([0 * x, x]), 0.3, 0),
    "very quiet": (lambda x: x / 3000, 0.5, 0),
    "clipped": (lambda x: np.clip(x / np.percentile(np.abs(x), 99), -1, 1), 2.5, 0),
    "offset": (lambda x: x + 0.3, 0.5, 0),
    "silence around": (lambda x: np.concatenate([SILENCE, x, SILENCE]), 1, 200),
    "silence inside": (lambda x: np.concatenate([x, SILENCE, x]), 1, 0),
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_flawed_recordings(model, clean, expected, tmp_path, flaw):
    spoil, limit_db, delay = FLAWS[flaw]
    soundfile.write(tmp_path / "take.wav", spoil(clean.samples), 16000, "FLOAT")
    result = model.convert(tmp_path / "take.wav")
    assert_converts_alike(result, expected, limit_db, [delay])
    if flaw == "silence around":
        assert np.abs(result.recording.samples[:12000]).max() < 1e-4


def test_neither_trimming_nor_digital_silence_misleads_the_snr(clean):
    trimmed = replace(clean, samples=clean.samples[speech_span(clean)])
    assert analyse(trimmed).snr_db > 30
    padded = replace(clean, samples=np.pad(add_noise(clean, snr_db=10).samples, 32000))
    assert analyse(padded).snr_db == pytest.approx(10, abs=2.5)


@pytest.mark.parametrize("hertz", [50, 60])
def test_hum_is_not_taken_for_the_targets_pitch(sentences, hertz):
    quiet = [one.load() for one in sentences.target_train[:6]]
    humming = [replace(one, samples=with_hum(one.samples, hertz, 15)) for one in quiet]
    voices = [vclab.train("target-gmm", target=x, mixtures=4).voice for x in (humming, quiet)]
    assert voices[0].pitch.mean == pytest.approx(voices[1].pitch.mean, abs=0.02)


@pytest.mark.parametrize("kind", ["sentence", "one word", "steady note"])
def test_cleaning_leaves_wanted_sound_alone(clean, kind):
    samples = clean.samples.copy()
    if kind == "one word":
        samples[:16000] = np.resize(samples[: speech_span(clean).start - 800], 16000)
        samples[20000:] = np.resize(samples[:16000], len(samples) - 20000)
    elif kind == "steady note":
        samples = with_hum(samples, 120, -40)
    np.testing.assert_array_equal(without_bumps(without_hum(samples, 16000), 16000), samples)


def test_speech_that_starts_at_once(model, clean, expected):
    span = speech_span(clean)
    result = model.convert(replace(clean, samples=clean.samples[span]))
    assert_converts_alike(result, expected, 1, [-round(span.start / 80)])


def test_speech_that_starts_at_once_gives_the_noise_dictionary_no_words(lip_model, clean):
    ends_late = replace(clean, samples=clean.samples[speech_span(clean).start :])
    result = lip_model.adjusted(use_noise_dictionary=True).convert(ends_late, lips=False)
    power, taken = result.source.power, result.details["noise_frames"]
    assert len(taken) > 0
    assert power[taken].sum() < 1e-3 * power.sum()


@pytest.mark.parametrize("seed", range(10))
def test_the_loader_returns_the_mean_of_the_channels_exactly(tmp_path, seed):
    random = np.random.default_rng(seed)
    samples = random.uniform(-1, 1, (random.integers(1, 9000), random.choice([1, 2, 6])))
    rate = int(random.integers(8000, 96001))
    soundfile.write(tmp_path / "a.wav", samples, rate, "FLOAT")
    recording = load_recording(tmp_path / "a.wav")
    assert recording.rate == rate
    np.testing.assert_allclose(recording.samples, samples.mean(axis=1), atol=1e-6)


@pytest.fixture(scope="module")
def filmed(digits):
    recording = digits.development[0][0].load()
    times, pictures = zip(*read_pictures(recording.video), strict=True)
    return with_lips(analyse(recording)), np.array(times), np.array(pictures)


def with_second_face(pictures):
    wide = np.pad(pictures, ((0, 0), (0, 0), (140, 0)), constant_values=105)
    wide[:, :130, :130] = cv2.resize(pictures[0], (130, 130))
    return wide


def as_1080p(pictures):
    return [
        np.pad(cv2.resize(one, (1080, 1080)), ((0, 0), (420, 420)), mode="edge") for one in pictures
    ]


@pytest.mark.parametrize(
    "form",
    [
        "mp4",
        "mov",
        "webm",
        "portrait",
        "variable rate",
        "late sound",
        "1080p",
        "face lost",
        "second face",
    ],
)
def test_video_forms_give_the_same_lips(filmed, tmp_path, form):
    reference, times, pictures = filmed
    name, options = "clip.mp4", {"rate": 48000}
    if form in ("mov", "webm"):
        name, options["codec"] = f"clip.{form}", "libopus" if form == "webm" else "aac"
    elif form == "portrait":
        pictures = np.rot90(np.pad(pictures, ((0, 0), (40, 40), (0, 0)), mode="edge"), axes=(1, 2))
    elif form == "variable rate":
        kept = (times > 0.5) | (np.arange(len(times)) % 5 == 0)
        times, pictures = times[kept], pictures[kept]
    elif form == "late sound":
        times, pictures = np.append([0, 0.2], times + 0.4), np.concatenate([pictures[:2], pictures])
        options["sound_start"] = 0.4
    elif form == "face lost":
        pictures = pictures.copy()
        pictures[9:12] = 105
    elif form != "mp4":
        pictures = as_1080p(pictures) if form == "1080p" else with_second_face(pictures)
    samples = soxr.resample(reference.recording.samples, 16000, 48000)[None]
    path = write_media(tmp_path / name, samples, pictures=pictures, times=times, **options)
    if form == "portrait":
        tag_as_portrait(path)

    features = with_lips(analyse(load_recording(path)))
    lag = np.flatnonzero(features.is_speech)[0] - np.flatnonzero(reference.is_speech)[0]
    frames = np.flatnonzero(reference.is_speech)
    ours, wanted = features.lips[frames + lag], reference.lips[frames]
    assert (
        np.corrcoef((ours - ours.mean(0)).ravel(), (wanted - wanted.mean(0)).ravel())[0, 1] > 0.85
    )


def bad_file(kind, folder, clean, filmed):
    path = folder / "bad.wav"
    if kind in ("empty", "text"):
        path.write_text("" if kind == "empty" else "Shopping list: " * 200)
    elif kind.startswith("cut"):
        path = path.with_suffix(kind[3:])
        if kind == "cut.m4a":
            write_media(path, clean.samples[None])
        else:
            soundfile.write(path, clean.samples, 16000)
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    elif kind == "no sound":
        path = write_media(folder / "bad.mp4", pictures=filmed[2][:5], times=filmed[1][:5])
    elif kind == "no face":
        path = write_media(
            folder / "bad.mp4", clean.samples[None], pictures=0 * filmed[2], times=filmed[1]
        )
    elif kind != "missing":
        samples = {
            "silence": SILENCE,
            "nan": np.append(clean.samples, np.nan),
            "short": clean.samples[8000:8800],
            "hiss": np.random.default_rng(0).normal(0, 0.01, 32000),
        }
        soundfile.write(path, samples[kind], 16000, "FLOAT")
    return path


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("missing", "cannot be read"),
        ("empty", "cannot be read"),
        ("text", "cannot be read"),
        *(
            (f"cut.{suffix}", "cut short|cannot be read")
            for suffix in ("wav", "flac", "m4a", "mp3")
        ),
        ("silence", "silent"),
        ("nan", "NaN"),
        ("short", "lasts under"),
        ("hiss", "no speech"),
        ("no sound", "no sound track"),
    ],
)
def test_bad_input_gets_one_line_with_its_name(lip_model, clean, filmed, tmp_path, kind, cause):
    path = bad_file(kind, tmp_path, clean, filmed)
    with pytest.raises(VclabError, match=f"{path.name}: .*({cause})") as error:
        lip_model.convert(path)
    assert "\n" not in str(error.value)


def test_a_video_with_no_face_is_converted_from_its_sound(
    lip_model, clean, filmed, tmp_path, caplog
):
    path = bad_file("no face", tmp_path, clean, filmed)
    result, expected = lip_model.convert(path), lip_model.convert(path, lips=False)
    np.testing.assert_array_equal(result.recording.samples, expected.recording.samples)
    assert "sound alone" in caplog.text


def test_input_past_the_limits_is_refused_from_its_header(clean, tmp_path, monkeypatch):
    monkeypatch.setattr(media, "LONGEST_FILE_MINUTES", 0.02)
    monkeypatch.setattr(media, "LONGEST_TRAINING_MINUTES", 0.02)
    monkeypatch.setattr(media, "_Decoder", None)  # any decoding would now fail
    soundfile.write(tmp_path / "long.wav", clean.samples, 16000)
    with pytest.raises(VclabError, match=r"long\.wav: lasts over"):
        load_recording(tmp_path / "long.wav")
    with pytest.raises(VclabError, match="Train on a part"):
        vclab.train("target-gmm", target=tmp_path)


def test_a_wav_file_from_a_pipe_has_no_length_and_is_whole(clean, tmp_path):
    soundfile.write(path := tmp_path / "piped.wav", clean.samples, 16000)
    content = bytearray(path.read_bytes())
    content[4:8] = content[40:44] = b"\xff" * 4
    path.write_bytes(content)
    assert len(load_recording(path).samples) == len(clean.samples)
