"""A book of two lessons, built as `make book` builds it, and read from file://."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("myst_nb", reason="needs pip install -e '.[book]'")
pytestmark = pytest.mark.browser
ROOT = Path(__file__).parents[2]
FIRST, LISTENING = "notebooks/01_speech_as_numbers", "notebooks/11_listening_tests"


def build(folder, first_page, *options):
    settings = [f"root_doc={first_page}", "include_patterns=*/*.ipynb,*.md", "widget_sample=1"]
    command = [sys.executable, "-m", "sphinx", "-q", "-c", ROOT / "book", *options]
    command += [f"-D{setting}" for setting in settings]
    return subprocess.run([*command, folder, folder / "site"], capture_output=True, text=True)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    (folder / "notebooks").mkdir()
    for name in (FIRST, LISTENING):
        shutil.copy(ROOT / f"{name}.ipynb", folder / "notebooks")
    result = build(folder, FIRST)
    assert result.returncode == 0, result.stderr
    return lambda name: (folder / "site" / f"{name}.html").as_uri()


def test_a_slider_changes_the_figure_and_the_sound_and_loads_nothing_else(page, address):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address(FIRST))
    widget = page.locator(".explorer:has(audio):has(img):has([type=range])").first

    def shown():
        return set(page.locator(".screen [src]").evaluate_all("all => all.map(one => one.src)"))

    before, figure = shown(), widget.locator("img").get_attribute("src")
    slider = widget.get_by_role("slider").first
    slider.press("End" if slider.input_value() == "0" else "Home")
    widget.locator(f"img:not([src='{figure}'])").wait_for()

    assert {Path(url).suffix for url in shown() - before} == {".png", ".mp3"}
    assert widget.locator("img").evaluate("image => image.naturalWidth") > 500
    for player in widget.locator("audio").all():
        assert player.evaluate("audio => audio.play().then(() => audio.duration)") > 1
    assert {url for url in requests if "_widgets" in url} <= before | shown()
    assert not [url for url in requests if url.startswith("http")]


def test_on_a_phone_the_page_fits_figures_enlarge_and_solutions_fold_out(page, address):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(address(FIRST))
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert "A widget appears" not in page.content()

    page.locator(".screen img").first.click()
    assert page.locator("dialog img").bounding_box()["width"] > 800
    page.get_by_role("button", name="Close", exact=True).click()
    page.locator("dialog").wait_for(state="detached")

    solution = page.locator("details", has_text="Solution: transpose")
    assert not solution.locator("pre").is_visible()
    solution.locator("summary").click()
    assert "semitones / 12" in solution.locator("pre").inner_text()


def test_the_listening_test_runs_in_its_lesson(page, address):
    page.goto(address(LISTENING))
    page.locator(".booth").scroll_into_view_if_needed()
    booth = page.frame_locator(".booth")
    booth.get_by_role("textbox").fill("Ann")
    booth.get_by_role("textbox").press("Enter")
    booth.locator("audio").first.wait_for(state="attached")


def test_tex_that_would_be_shown_raw_fails_the_build(tmp_path):
    good = r"$$\arg\max_k x \quad \begin{aligned} a &= b \\ &\le c \end{aligned}$$ and `\beta`"
    bad = r"$\unknown x$, a lost \alpha$, and" + "\n\n<summary>Why $x_1$ falls</summary>"
    (tmp_path / "page.md").write_text(f"# Page\n\n{good}\n\n{bad}\n")
    result = build(tmp_path, "page", "--fail-on-warning")
    assert result.returncode == 1
    complaints = [line.split("WARNING: ")[1].split()[0] for line in result.stderr.splitlines()]
    assert sorted(complaints) == ["$x_1$", r"\alpha", r"\unknown"]
