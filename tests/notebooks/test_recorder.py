import pytest

from vclab.speech import analyse, load_recording

pytestmark = pytest.mark.browser

RECORDER = """from vclab.teaching.recorder import Recorder
Recorder("voice", {"one": "The first prompt.", "two": "The second prompt."})"""
WATCH_THE_MICROPHONE = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wishes) => {
    const stream = await open(wishes);
    [window.microphone] = stream.getTracks();
    return stream;
};"""


def press(page, name):
    page.get_by_role("button", name=name).last.click()


def speak(page, button="Record"):
    press(page, button)
    page.get_by_text("Recording. Leave").wait_for()
    # The microphone plays one file, so only its length tells a retake from the take before.
    page.wait_for_timeout(1800 if button == "Record" else 3000)


def record(page, button="Record"):
    speak(page, button)
    press(page, "Stop")


def saved(page, file):
    page.get_by_text(f"Saved {file}").wait_for()
    page.get_by_text("Saving ").wait_for(state="detached")


def files(notebook):
    folder = notebook.folder / "voice"
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.wav"))


def is_playing(page, label):
    return page.wait_for_function(
        "audio => audio.currentTime > 0 && audio.duration > 1",
        arg=page.get_by_label(label, exact=True).element_handle(),
    )


def test_retakes_keep_every_take_by_keyboard_on_a_narrow_screen(page, notebook):
    page.set_viewport_size({"width": 380, "height": 800})
    notebook.open(RECORDER)
    page.evaluate("window.jupyterapp.shell.collapseLeft()")
    page.get_by_label("Sentence", exact=True).press("Tab")
    for name in ("one", "two"):
        page.keyboard.press("Enter")
        page.get_by_text("Recording. Leave").wait_for()
        page.wait_for_timeout(1800)
        page.keyboard.press("Space")
        saved(page, f"voice/{name}.wav")
    one, two = (notebook.folder / "voice" / f"{name}.wav" for name in ("one", "two"))
    assert (analyse(load_recording(one)).f0 > 0).sum() > 80
    before = one.read_bytes(), two.read_bytes()

    record(page, "Record again")  # with every sentence done, the list has stayed on the last
    press(page, "Play: earlier/two/take_001.wav")
    assert is_playing(page, "earlier/two/take_001.wav")
    assert (one.read_bytes(), two.read_bytes() == before[1]) == (before[0], False)
    assert page.locator(".takes").evaluate("box => box.scrollWidth <= box.clientWidth")
    press(page, "Use this one")
    page.get_by_text("now uses that take").wait_for()
    assert two.read_bytes() == before[1]
    assert files(notebook) == ["earlier/two/take_002.wav", "one.wav", "two.wav"]


def test_a_busy_kernel_loses_no_retake_and_changes_no_prompt(page, notebook):
    notebook.open(RECORDER)
    page.get_by_text("The first prompt.", exact=True).wait_for()
    with notebook.busy():
        record(page)
        page.get_by_text("If a cell is running, wait").wait_for()
        speak(page, "Redo that one (one)")
    page.get_by_text("one.wav (in use)").wait_for()
    page.get_by_text("Saving ").wait_for(state="detached")
    assert page.locator(".prompt").inner_text() == "The first prompt."
    press(page, "Stop")
    saved(page, "voice/one.wav")
    assert files(notebook) == ["earlier/one/take_001.wav", "one.wav"]


def test_takes_outlast_a_kernel_restart_and_a_reload(page, notebook):
    notebook.open(RECORDER)
    page.get_by_text("The first prompt.", exact=True).wait_for()
    notebook.restart()
    record(page)
    page.get_by_text("It is safe in this browser. If a cell is running").wait_for()
    speak(page)  # and the page is reloaded in the middle of this one
    notebook.load()
    assert files(notebook) == []
    notebook.run()
    saved(page, "voice/two.wav, which was cut short")
    assert files(notebook) == ["one.wav", "two.wav"]


def test_a_rerun_or_a_lost_microphone_ends_the_take_and_keeps_it(page, notebook):
    page.add_init_script(WATCH_THE_MICROPHONE)
    notebook.open(RECORDER)
    speak(page)
    notebook.run()
    page.wait_for_function("microphone.readyState === 'ended'")
    page.get_by_role("option", name="one ✓").wait_for(state="attached")
    page.get_by_text("Saving ").wait_for(state="detached")
    assert files(notebook) == ["one.wav"]

    page.get_by_label("Sentence", exact=True).select_option("one")
    speak(page, "Record again")
    page.evaluate("microphone.stop()")  # the track ends, as it does when the plug is pulled
    saved(page, "voice/earlier/one/take_001.wav, which was cut short")
    assert page.get_by_role("button", name="Record again").is_enabled()


def test_a_take_that_cannot_be_written_waits(page, notebook):
    (notebook.folder / "voice").touch()
    notebook.open(RECORDER)
    record(page)
    page.get_by_text("Not saved: one.").wait_for()
    (notebook.folder / "voice").unlink()
    press(page, "Send again")
    saved(page, "voice/one.wav")


def test_the_lesson_converts_a_free_sentence_as_soon_as_it_is_said(page, notebook):
    steps = "Recorder(", "held_out = ", "to_her = "
    notebook.open(*notebook.cells_of("13_your_own_voice.ipynb", *steps))
    page.get_by_text("Say anything you like.", exact=True).wait_for()
    record(page)
    assert is_playing(page, "converted")
    assert [path.name for path in notebook.folder.glob("my-voice/**/*.wav")] == ["free_001.wav"]
