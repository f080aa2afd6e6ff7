"""What plays is read whole, at its own length and level. What does not gets one clear line."""

import gc

import numpy as np
import psutil
import pytest
import soundfile

from tests.media import remux, tag_with_matrix, write_media
from vclab import VclabError
from vclab.speech.files import media
from vclab.speech.files.media import load_recording, read_pictures, save_recording
from vclab.speech.recording import Recording

CODECS = {
    ".wav": "pcm_s16le",
    ".flac": "flac",
    ".mp3": "mp3",
    ".aac": "aac",
    ".m4a": "aac",
    ".mkv": "aac",
    ".webm": "libopus",
}
PICTURE = np.kron([[40, 90, 140], [190, 230, 20]], np.ones((16, 16))).astype(np.uint8)


def sweep(seconds=3.0, rate=16000):
    """A tone whose pitch tells the time: 300 Hz, and 400 more each second."""
    times = np.arange(round(seconds * rate)) / rate
    return 0.3 * np.sin(2 * np.pi * (300 * times + 200 * times**2))


def time_heard(recording, at_seconds):
    """The moment of `sweep` that sounds at this time."""
    start, width = round((at_seconds - 0.02) * recording.rate), round(0.04 * recording.rate)
    piece = recording.samples[start : start + width] * np.hanning(width)
    return (np.abs(np.fft.rfft(piece, recording.rate)).argmax() - 300) / 400


def sound_file(path, seconds=3.0, rate=16000, **options):
    return write_media(path, sweep(seconds, rate)[None], rate, CODECS[path.suffix], **options)


def film(seconds):
    times = np.arange(0, seconds, 0.1)
    return {"pictures": [PICTURE] * len(times), "times": times}


@pytest.mark.parametrize("suffix", CODECS)
def test_zeros_after_the_end_lose_nothing(tmp_path, caplog, suffix):
    path = sound_file(tmp_path / f"a{suffix}")
    whole = load_recording(path)
    path.write_bytes(path.read_bytes() + bytes(1000))
    assert load_recording(path).seconds == pytest.approx(whole.seconds, abs=0.04)
    assert not caplog.messages


@pytest.mark.parametrize("suffix", [".mp3", ".aac"])
@pytest.mark.parametrize("rates", [(16000, 16000), (16000, 44100), (48000, 8000)])
def test_joined_files_keep_their_lengths_and_pitches(tmp_path, caplog, suffix, rates):
    parts = [sound_file(tmp_path / f"{n}{suffix}", 3, rate) for n, rate in enumerate(rates)]
    (path := tmp_path / f"joined{suffix}").write_bytes(b"".join(x.read_bytes() for x in parts))
    joined = load_recording(path)
    assert joined.rate == max(rates)
    assert joined.seconds == pytest.approx(6.15, abs=0.2)  # each has its encoder's padding
    for at in (1, 4):
        assert time_heard(joined, at + 1) - time_heard(joined, at) == pytest.approx(1, abs=0.01)
    assert not caplog.messages


def test_a_lost_last_packet_gets_a_notice(tmp_path, caplog):
    path = sound_file(tmp_path / "a.aac")
    path.write_bytes(path.read_bytes()[:-60])
    assert load_recording(path).seconds == pytest.approx(3, abs=0.1)
    assert "a.aac: some sound is missing" in caplog.text


@pytest.mark.parametrize("suffix", [".m4a", ".mkv", ".webm"])
def test_a_hole_in_the_timestamps_is_silence(tmp_path, caplog, suffix):
    whole = sound_file(tmp_path / f"whole{suffix}")
    holed = load_recording(remux(tmp_path / f"a{suffix}", whole, retime=lambda t: t + 2 * (t > 1)))
    assert holed.seconds == pytest.approx(5, abs=0.12)
    assert time_heard(holed, 4) == pytest.approx(time_heard(load_recording(whole), 2), abs=0.01)
    assert not holed.samples[round(1.3 * holed.rate) : round(2.9 * holed.rate)].any()
    assert "some sound is missing" in caplog.text


@pytest.mark.parametrize("suffix", [".m4a", ".mkv", ".webm"])
def test_a_picture_may_outlast_its_sound_but_half_a_file_is_refused(tmp_path, caplog, suffix):
    path = tmp_path / f"a{suffix.replace('m4a', 'mp4')}"
    write_media(path, sweep(3)[None], codec=CODECS[suffix], **film(9))
    assert load_recording(path).seconds == pytest.approx(3, abs=0.12)
    assert not caplog.messages
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(VclabError, match=r"cut short|cannot be read"):
        load_recording(path)


@pytest.mark.parametrize("speakers", [[2], [0, 1], [0, 1, 2, 4, 5]])
def test_surround_speech_keeps_its_level(tmp_path, speakers):
    channels = np.zeros((6, 16000))
    channels[speakers] = sweep(1)
    path = write_media(tmp_path / "a.flac", channels, codec="flac")
    np.testing.assert_allclose(load_recording(path).samples, sweep(1), atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_hiss_on_one_side_never_flips_the_voice_on_the_other(tmp_path, speech, seed):
    hiss = np.random.default_rng(seed).normal(0, 1e-3, len(speech.samples))
    soundfile.write(tmp_path / "a.wav", np.column_stack([hiss, speech.samples]), 16000, "FLOAT")
    mixed = load_recording(tmp_path / "a.wav").samples
    np.testing.assert_allclose(mixed, (hiss + speech.samples) / 2, atol=1e-6)


def test_a_long_file_is_mixed_in_parts_with_no_seam(tmp_path, monkeypatch):
    monkeypatch.setattr(media, "MIXED_AT_ONCE", 5000)
    soundfile.write(tmp_path / "a.wav", np.column_stack([sweep(), -sweep()]), 16000, "FLOAT")
    np.testing.assert_allclose(load_recording(tmp_path / "a.wav").samples, sweep(), atol=1e-6)


def test_the_default_track_is_the_one_that_is_read(tmp_path):
    silent = write_media(tmp_path / "silent.mkv", np.zeros((1, 48000)))
    path = remux(tmp_path / "two.mp4", silent, sound_file(tmp_path / "tone.mkv"))
    content = bytearray(path.read_bytes())
    content[content.index(b"tkhd") + 7], content[content.rindex(b"tkhd") + 7] = 2, 3  # "enabled"
    path.write_bytes(content)
    assert load_recording(path).samples.std() == pytest.approx(sweep().std(), rel=0.05)


def test_tags_that_are_not_utf_8_do_no_harm(tmp_path):
    with soundfile.SoundFile(path := tmp_path / "a.wav", "w", 16000, 1) as file:
        file.title = "cafe"
        file.write(sweep())
    path.write_bytes(path.read_bytes().replace(b"cafe", b"caf\xe9"))
    assert load_recording(path).seconds == 3


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((-1, 0, 0, 1), np.fliplr(PICTURE)),
        ((1, 0, 0, -1), np.flipud(PICTURE)),
        ((-1, 0, 0, -1), np.rot90(PICTURE, 2)),
        ((0, 1, -1, 0), np.rot90(PICTURE, -1)),
        ((0, -1, 1, 0), np.rot90(PICTURE)),
        ((0, 1, 1, 0), PICTURE.T),
    ],
)
def test_pictures_are_turned_and_mirrored_as_tagged_and_stay_so(tmp_path, matrix, shown):
    path = write_media(tmp_path / "a.mp4", sweep(0.5)[None], **film(0.5))
    tag_with_matrix(path, *matrix)
    for name in ("copy.mov", "copy.mkv"):
        save_recording(load_recording(path), tmp_path / name)
    for one in tmp_path.iterdir():
        _, picture = list(read_pictures(load_recording(one).video))[-1]
        np.testing.assert_allclose(picture.astype(int), shown, atol=12, err_msg=one.name)


def test_reading_and_writing_leave_no_threads_to_the_garbage_collector(tmp_path):
    path = write_media(tmp_path / "a.mp4", sweep(0.5)[None], codec="aac", **film(0.5))
    wav = sound_file(tmp_path / "a.wav", 0.5)
    gc.collect()
    gc.disable()
    try:
        before = psutil.Process().num_threads()
        for number in range(3):
            save_recording(load_recording(path), tmp_path / f"{number}.mp4")
        for _ in range(20):
            assert list(read_pictures(load_recording(path).video))
            load_recording(wav)
        assert psutil.Process().num_threads() <= before
    finally:
        gc.enable()


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    paths = [sound_file(folder / f"sound{suffix}") for suffix in CODECS]
    return paths + [sound_file(folder / f"film{x}", **film(3)) for x in (".mkv", ".webm")]


@pytest.mark.parametrize("seed", range(150))
def test_a_damaged_file_reads_right_or_gets_one_line(originals, tmp_path, caplog, seed):
    random = np.random.default_rng(seed)
    path = originals[seed % len(originals)]
    if path.suffix in (".m4a", ".mkv") and random.random() < 0.7:
        delay, suffix = random.uniform(0, 2), random.choice([".mp4", ".mov", ".mkv"])
        path = remux(tmp_path / f"remuxed{suffix}", path, retime=lambda t: t + delay)
    whole = load_recording(path)
    assert whole.seconds == pytest.approx(3.05, abs=0.1)
    assert not caplog.messages

    content, damage = bytearray(path.read_bytes()), random.choice(["cut", "zeros", "junk", "tail"])
    at, count = int(len(content) * random.random() ** 2), int(random.integers(1, 600))
    if damage == "cut":
        del content[at:]
    elif damage == "tail":
        content += random.bytes(count)
    else:
        content[at : at + count] = bytes(count) if damage == "zeros" else random.bytes(count)
    (path := tmp_path / f"damaged{path.suffix}").write_bytes(content)
    try:
        read = load_recording(path)
        if read.video:
            list(read_pictures(read.video))
    except VclabError as error:
        assert damage != "tail"
        lines = [str(error)]
    else:
        lines = caplog.messages
    if lines:
        (line,) = lines
        assert line.startswith(str(path))
        assert "\n" not in line
        return
    # With no word said, it is all there, on time and at its level, but for the damaged spot.
    if not (damage == "cut" and path.suffix == ".aac"):  # which states no length
        assert read.seconds == pytest.approx(whole.seconds, abs=0.3)
    moments = np.arange(0.2, min(read.seconds, 3) - 0.1, 0.2)
    late = [abs(time_heard(read, at) - time_heard(whole, at)) for at in moments]
    assert sum(seconds > 0.15 for seconds in late) <= 1
    assert np.median(np.abs(read.samples)) == pytest.approx(0.21, abs=0.06)


@pytest.mark.parametrize(
    "stored",
    [
        np.column_stack([sweep(), sweep()]),
        np.column_stack([sweep(), -sweep()]),
        np.round(sweep() * 2**15).astype(np.int16),
        np.round(sweep()[:, None] * [2**31, 2**31]).astype(np.int32),
        np.round(sweep() * 128 + 128).astype(np.uint8),
        list(sweep()),
    ],
)
def test_an_array_is_taken_as_a_file_would_be(stored):
    np.testing.assert_allclose(Recording(stored, 16000).samples, sweep(), atol=0.005)


@pytest.mark.parametrize(
    ("samples", "rate"),
    [(np.zeros((2, 999)), 8000), (np.arange(9), 8000), (np.zeros(9, complex), 8000), (sweep(), 0)],
)
def test_an_array_of_unclear_meaning_is_refused(samples, rate):
    with pytest.raises(VclabError, match="Give floats"):
        Recording(samples, rate)


@pytest.mark.parametrize(
    ("suffix", "mark"),
    [
        (".wav", b"WAVE"),
        (".FLAC", b"fLaC"),
        (".aiff", b"AIFF"),
        (".mp3", b"ID3"),
        (".ogg", b"OggS"),
        (".opus", b"OggS"),
        (".m4a", b"ftypM4A"),
        (".mp4", b"ftypisom"),
        (".mkv", b"matroska"),
        (".webm", b"webm"),
    ],
)
def test_a_saved_file_is_what_its_name_says(tmp_path, suffix, mark):
    save_recording(Recording(sweep(1), 16000), path := tmp_path / f"a{suffix}")
    assert mark in path.read_bytes()[:40]
    read = load_recording(path)
    assert read.seconds == pytest.approx(1, abs=0.03)
    assert time_heard(read, 0.5) == pytest.approx(0.5, abs=0.005)
    assert read.samples.std() == pytest.approx(sweep().std(), rel=0.06)


def test_what_cannot_be_saved_as_named_is_refused(tmp_path):
    filmed = load_recording(sound_file(tmp_path / "h264.mkv", 1, **film(1)))
    for recording, name, cause in [
        (filmed, "a.txt", "Choose from .wav"),
        (filmed, "a.webm", "cannot hold this picture"),
        (Recording(np.array([0, np.nan]), 16000), "a.wav", "NaN"),
    ]:
        with pytest.raises(VclabError, match=f"{name}: .*{cause}"):
            save_recording(recording, tmp_path / "out" / name)
    assert not list(tmp_path.glob("out/*"))


@pytest.mark.parametrize(("sound_start", "picture_start"), [(0, 0), (0.4, 0), (0, 0.4), (5, 5.2)])
@pytest.mark.parametrize(
    ("source", "suffix"), [(".mkv", ".mp4"), (".mkv", ".mkv"), (".webm", ".webm")]
)
def test_a_saved_video_has_the_same_pictures_at_the_same_sounds(
    tmp_path, source, suffix, sound_start, picture_start
):
    pictures = [np.roll(PICTURE, step, axis=1) for step in range(6)]
    times = picture_start + np.array([0, 0.1, 0.5, 0.6, 0.9, 1])
    path = tmp_path / f"in{source}"
    sound_file(path, 2, pictures=pictures, times=times, sound_start=sound_start)
    save_recording(before := load_recording(path), tmp_path / f"out{suffix}")
    after = load_recording(tmp_path / f"out{suffix}")
    shown = [list(read_pictures(one.video)) for one in (before, after)]
    np.testing.assert_array_equal(*([picture for _, picture in one] for one in shown))
    heard = time_heard(before, shown[0][-1][0]), time_heard(after, shown[1][-1][0])
    assert heard[1] == pytest.approx(heard[0], abs=0.008)
