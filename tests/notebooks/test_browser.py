import nbformat
import pytest

from vclab.evaluation.listening.design import Sentence, design_test
from vclab.evaluation.listening.tables import merge_answers, read_answers
from vclab.speech.features import analyse
from vclab.speech.files.media import load_recording

pytestmark = pytest.mark.browser

PLAYS = """async audio => { await audio.play(); await new Promise(done => setTimeout(done, 400));
    return audio.currentTime > 0 && audio.duration > 1 }"""
HOSTILE_NAME = '=1+1;<img src=x onerror="document.title=1">, Zoë'


def open_and_run(page, address):
    page.goto(address)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    )
    page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")


def keep_cells_through(path, text):
    notebook = nbformat.read(path, 4)
    last = next(n for n, cell in enumerate(notebook.cells) if text in cell.source)
    notebook.cells = [cell for cell in notebook.cells[: last + 1] if cell.cell_type == "code"]
    nbformat.write(notebook, path)


def answer(page, label):
    before = page.get_by_text(" of ").filter(has_text=":").last.inner_text()
    assert page.get_by_role("button", name=label).is_disabled()
    page.get_by_label("Sample").evaluate("audio => audio.play()")
    page.get_by_role("button", name=label).click()
    page.get_by_text(before, exact=True).wait_for(state="detached")


def sign_in(page, name):
    page.get_by_label("A name that nobody else").fill(name)
    page.get_by_role("button", name="Start", exact=True).click()


def test_a_slider_redraws_the_figure_and_the_sound_plays(page, lab):
    open_and_run(page, lab[1]("01_speech_as_numbers.ipynb"))
    page.evaluate(
        """() => { const notebook = window.jupyterapp.shell.currentWidget.content;
        return notebook.scrollToItem(notebook.widgets.findIndex(
            cell => cell.model.sharedModel.getSource().includes("shift_widget"))) }"""
    )
    widget = page.locator(".widget-vbox", has_text="Pitch (semitones)")
    before = widget.locator("img").get_attribute("src")
    widget.locator(".noUi-handle").first.drag_to(widget.get_by_text("Pitch (semitones)"))
    page.wait_for_function(
        "([box, before]) => box.querySelector('img').src !== before",
        arg=[widget.element_handle(), before],
    )
    assert widget.locator(".widget-readout").first.inner_text() == "-12"
    assert widget.get_by_label("shifted", exact=True).evaluate(PLAYS)
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0


def test_recording_with_the_browsers_microphone(page, lab):
    folder, address = lab
    keep_cells_through(folder / "13_your_own_voice.ipynb", "Recorder(MY_FOLDER")
    open_and_run(page, address("13_your_own_voice.ipynb"))
    page.get_by_role("button", name="Record", exact=True).click()
    page.get_by_text("Recording. Leave").wait_for()
    page.wait_for_timeout(3000)
    page.get_by_role("button", name="Stop", exact=True).click()
    page.get_by_text("Saved my-voice").wait_for()
    take = folder / "my-voice" / "sentences_00.wav"
    assert (analyse(load_recording(take)).f0 > 0).sum() > 150

    original = take.read_bytes()
    assert page.get_by_label("Sentence", exact=True).input_value() == "sentences_01"
    page.get_by_label("Sentence", exact=True).select_option("sentences_00")
    page.get_by_role("button", name="Record", exact=True).click()
    page.get_by_text("Tick the box to replace it").wait_for()
    assert take.read_bytes() == original


def test_the_booth_saves_each_answer_to_a_file(page, lab):
    folder, address = lab
    keep_cells_through(folder / "11_listening_tests.ipynb", "ListeningBooth(test")
    open_and_run(page, address("11_listening_tests.ipynb"))
    sign_in(page, "Ann")
    answer(page, "4 good")
    (file,) = (folder / "answers").iterdir()
    assert read_answers(file)[["listener", "score"]].to_numpy().tolist() == [["Ann", 4]]


def test_the_exported_page_is_blind_resumes_and_hands_back_a_csv(page, pair, tmp_path):
    source, target = (one.recording for one in pair)
    test = design_test(
        [Sentence(source, target, {"secret one": source, "secret two": target})] * 2, ["similarity"]
    )
    test.export(tmp_path / "test.html", tmp_path / "key.csv")
    text = (tmp_path / "test.html").read_text("utf-8")
    assert not any(word in text for word in ("secret", "anchor", "hidden ref", source.name))

    def order_heard(name, count):
        page.goto((tmp_path / "test.html").as_uri())
        sign_in(page, name)
        sounds = []
        for _ in range(count):
            sounds.append(page.get_by_label("Sample").get_attribute("src"))
            answer(page, "2 poor")
        return sounds

    others = order_heard("Bo", 8)
    own = order_heard(HOSTILE_NAME, 3) + order_heard(HOSTILE_NAME, 5)
    assert own != others
    assert sorted(own) == sorted(others)
    assert page.get_by_text(f"Thank you, {HOSTILE_NAME}.").is_visible()
    assert page.locator("img").count() == 0
    with page.expect_download() as download:
        page.get_by_text("Download your answers").click()
    download.value.save_as(tmp_path / "answers.csv")

    assert '"by =1+1' in (tmp_path / "answers.csv").read_text("utf-8")
    ratings = merge_answers(tmp_path, tmp_path / "key.csv")
    assert set(ratings.listener) == {HOSTILE_NAME}
    assert ratings.groupby("system").score.sum().to_dict() == dict.fromkeys(test.key.system, 4)
