"""The main paths in Firefox, by Mozilla's own driver: Playwright needs a newer build than Debian's.

The scores are made up.
"""

import shutil
import time
from urllib.parse import unquote

import nbformat
import numpy as np
import pytest

from vclab.evaluation.listening import Sentence, design_test, merge_answers
from vclab.speech import load_recording

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = [pytest.mark.browser, pytest.mark.skipif(not FIREFOX, reason="needs Firefox")]

SETTINGS = {"media.navigator.streams.fake": True, "media.navigator.permission.disabled": True}
RECORDER = """from vclab.teaching import recorder
recorder.check_has_speech = lambda take: take  # the fake microphone is a tone of 1 kHz
recorder.Recorder("firefox", {"one": "Hello."})"""


@pytest.fixture
def firefox(tmp_path):
    driver = pytest.importorskip("marionette_driver.marionette")
    options = {"port": 0, "headless": True, "workspace": str(tmp_path)}
    options["gecko_log"] = str(tmp_path / "gecko.log")
    browser = driver.Marionette(bin=FIREFOX, prefs=SETTINGS, **options)
    try:
        browser.start_session()
        browser.timeout.implicit = 180
        yield browser
    finally:
        profile = browser.instance.profile
        browser.cleanup()
        profile.cleanup()  # left to itself, it tries while Python shuts down, and complains


def find(firefox, tag, text):
    return firefox.find_element("xpath", f"//{tag}[contains(., '{text}') and not(@disabled)]")


def test_the_page_resumes_and_hands_back_every_answer(firefox, speech, tmp_path):
    test = design_test([Sentence(speech, speech, {"system": speech})], ["similarity"])
    test.export(tmp_path / "test.html", tmp_path / "key.csv")
    firefox.navigate((tmp_path / "test.html").as_uri())
    firefox.find_element("tag name", "input").send_keys("Zoë\ue007")  # Enter
    for score in "123":
        firefox.get_active_element().send_keys("s")
        find(firefox, "button", "5 excellent")
        firefox.get_active_element().send_keys(score)
        if score == "1":
            firefox.refresh()
            find(firefox, "button", "Go on as Zoë (1 of 3").click()
    text = unquote(find(firefox, "a", "Download").get_attribute("href").partition(",")[2])
    (tmp_path / "answers.csv").write_bytes(text.encode())
    assert sorted(merge_answers(tmp_path / "answers.csv", test.key).score) == [1, 2, 3]


def test_a_take_outlasts_a_restart_and_a_reload(firefox, lab):
    course, address = lab
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(RECORDER)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, course / "firefox.ipynb")

    def run(script):
        firefox.execute_script(script, sandbox=None)

    def open_and_run():
        firefox.navigate(address("firefox.ipynb"))
        find(firefox, "span", "| Idle")
        run("jupyterapp.commands.execute('notebook:run-all-cells')")

    open_and_run()
    button = find(firefox, "button", "Record")
    run("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    button.click()
    find(firefox, "button", "Stop")
    time.sleep(3)
    button.click()
    find(firefox, "p", "It is safe in this browser")
    open_and_run()
    find(firefox, "p", "Saved firefox")
    take = load_recording(course / "firefox" / "one.wav")
    assert take.seconds > 2
    assert np.abs(np.fft.rfft(take.samples)).argmax() / take.seconds == pytest.approx(1000, abs=20)
