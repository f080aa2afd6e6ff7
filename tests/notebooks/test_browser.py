import pytest

pytestmark = pytest.mark.browser


def test_a_slider_redraws_the_figure_and_the_sound_plays(page, notebook):
    notebook.open(*notebook.cells_of("01_speech_as_numbers.ipynb", "shift_widget"))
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
    audio = widget.get_by_label("shifted", exact=True).element_handle()
    audio.evaluate("audio => audio.play()")
    page.wait_for_function("audio => audio.currentTime > 0 && audio.duration > 1", arg=audio)
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
