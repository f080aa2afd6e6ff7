"""The scores in this file are made up, to test the page."""

import pytest

from vclab.evaluation.listening import Sentence, design_test, merge_answers
from vclab.evaluation.listening.tables import read_answers

pytestmark = pytest.mark.browser

AWKWARD_NAME = '=1+1;<img src=x onerror="document.title=1">, Zoë'
QUICK_TEST = """from vclab.evaluation.listening import Sentence
files = [one.path for one in data.corpus("sentences").development[0]]
test = design_test([Sentence(*files, {"system": files[0]})])"""
FAIL_TO_STORE = "() => { Storage.prototype.setItem = () => { throw new Error('full') } }"


@pytest.fixture
def exported(speech, tmp_path):
    """The address of a test of two questions on four clips."""
    sentence = Sentence(speech, speech, {"secret one": speech, "secret two": speech})
    test = design_test([sentence], ["similarity", "naturalness"])
    test.export(tmp_path / "test.html", tmp_path / "key.csv")
    return (tmp_path / "test.html").as_uri()


def press(page, name):
    page.get_by_role("button", name=name).click()


def sign_in(page, name):
    page.get_by_label("A name that nobody else").fill(name)
    page.get_by_role("button", name="Start", exact=True).click()


def answer(page, label):
    """Returns the sound that was scored."""
    if page.get_by_text("The question changes now").is_visible():
        press(page, "Continue")
    assert page.get_by_role("button", name=label).is_disabled()
    assert page.get_by_text("Play the sample first").is_visible()
    sound = page.get_by_label("Sample").evaluate("audio => audio.play().then(() => audio.src)")
    press(page, label)
    return sound


def downloaded(page, folder):
    with page.expect_download() as download:
        page.get_by_role("link", name="Download your answers").press("Enter")
    download.value.save_as(path := folder / "answers" / download.value.suggested_filename)
    return read_answers(path)


def test_the_page_is_blind_resumes_after_a_reload_and_hands_back_a_file(page, exported, tmp_path):
    text = (tmp_path / "test.html").read_text("utf-8")
    assert not any(word in text for word in ("secret", "anchor", "hidden ref", ".flac", ".ogg"))
    page.goto(exported)
    sign_in(page, "  ")
    assert page.get_by_text("Type a name first").is_visible()
    sign_in(page, "Bo")
    others = [answer(page, "5 excellent") for _ in range(8)]
    press(page, "Another listener")
    sign_in(page, AWKWARD_NAME)
    own = [answer(page, "2 poor") for _ in range(3)]

    page.reload()
    offer = page.get_by_role("button", name="Go on as")
    assert offer.inner_text() == f"Go on as {AWKWARD_NAME} (3 of 8 done)"
    sign_in(page, AWKWARD_NAME.upper())
    offer.click()
    own += [answer(page, "2 poor") for _ in range(5)]
    assert sorted(own) == sorted(others)
    assert page.get_by_text(f"Thank you, {AWKWARD_NAME}.").is_visible()
    assert page.get_by_text("hand in the file").is_visible()
    assert page.locator("img").count() == 0
    downloaded(page, tmp_path)
    ratings = merge_answers(tmp_path / "answers", tmp_path / "key.csv")
    assert set(ratings.listener) == {AWKWARD_NAME}
    assert ratings.groupby("system").score.sum().tolist() == [4] * 4


def test_each_listener_has_an_order_of_their_own(page, exported, tmp_path):
    orders = set()
    for name in ("Ann", "Bo", "Cy", "Di"):
        page.goto(exported)
        sign_in(page, name)
        for _ in range(2):
            answer(page, "3 fair")
        orders.add(str(downloaded(page, tmp_path)[["question", "clip"]]))
    assert len(orders) > 1


def test_with_the_keyboard_alone_on_a_narrow_screen(page, exported, tmp_path):
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(exported)

    def keys(*names):
        for name in names:
            page.keyboard.press(name)
            assert page.evaluate("document.documentElement.scrollWidth") <= 320

    def score(key):
        keys("s")
        page.get_by_text("Choose a score").wait_for()
        keys(key)

    keys("Tab", "A", "Enter", "5", "r")  # a score before the sample does nothing
    page.get_by_text("A: 1 of 8").wait_for()
    keys("s")
    page.wait_for_function("document.querySelector('[aria-label=Reference]').paused")
    assert page.get_by_label("Sample").evaluate("audio => audio.played.length || !audio.paused")
    for key in "1234":
        score(key)
    assert page.get_by_text("The question changes now").is_visible()
    keys("Tab", "Enter")  # Back
    assert page.get_by_text("You gave “4 good”").is_visible()
    keys("5", "Enter")
    for key in "1234":
        score(key)
    assert downloaded(page, tmp_path).score.tolist() == [1, 2, 3, 5, 1, 2, 3, 4]


def test_answers_given_while_storage_fails_are_kept(page, exported, tmp_path):
    page.goto(exported)
    sign_in(page, "Ann")
    answer(page, "1 bad")
    page.evaluate("() => { window.working = Storage.prototype.setItem }")
    page.evaluate(FAIL_TO_STORE)
    for label in ("2 poor", "3 fair"):
        answer(page, label)
    assert "Saving failed (full)" in page.get_by_role("alert").inner_text()
    assert downloaded(page, tmp_path).score.tolist() == [1, 2, 3]
    page.evaluate("() => { Storage.prototype.setItem = window.working }")
    answer(page, "4 good")
    assert page.get_by_text("Saving failed").count() == 0
    page.reload()
    press(page, "Go on as Ann (4 of 8 done)")


def test_the_lessons_booth_keeps_practice_apart_and_outlasts_the_kernel(page, notebook):
    cells = notebook.cells_of("11_listening_tests.ipynb", "ListeningBooth(", "booth.files")
    notebook.open(cells[0], QUICK_TEST, *cells[1:])
    sign_in(page, "Ann")
    with notebook.busy():
        answer(page, "4 good")
        page.keyboard.press("s")
        page.get_by_text("Choose a score").wait_for()
        page.keyboard.press("2")  # JupyterLab has a use for this key too
        page.get_by_text("Saving failed (the kernel is busy").wait_for()
    page.get_by_text("Saving failed").wait_for(state="detached")
    (file,) = notebook.folder.glob("*/*.csv")
    assert file.parent.name == "practice"
    assert read_answers(file).score.tolist() == [4, 2]
    notebook.run()
    page.get_by_role("columnheader", name="Ann").wait_for(state="attached")
    press(page, "Go on as Ann (2 of 9 done)")

    notebook.restart()
    answer(page, "1 bad")
    page.get_by_text("download them before you leave").wait_for()
    link = page.get_by_role("link", name="Download your answers")
    assert link.get_attribute("href").count("clip-") == 3
