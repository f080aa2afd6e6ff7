import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
import pytest
import requests
import soundfile


@pytest.fixture
def page(speech, tmp_path):
    """A Chromium page whose microphone plays a sentence."""
    from playwright.sync_api import sync_playwright

    soundfile.write(microphone := tmp_path / "microphone.wav", speech.samples, speech.rate)
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    flags += ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    flags += [f"--use-file-for-fake-audio-capture={microphone}"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 1300, "height": 1000})
        page.set_default_timeout(180_000)
        yield page
        browser.close()


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """`vclab lab` on loopback. Gives the course folder, and a function from notebook to address."""
    tmp_path = tmp_path_factory.mktemp("lab")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    folder, token, base = tmp_path / "course", secrets.token_hex(), f"http://127.0.0.1:{port}"
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        "--expose-app-in-browser",
    ]
    options += [
        f"--IdentityProvider.token={token}",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
    ]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    private = {
        f"JUPYTERLAB_{name}_DIR": str(tmp_path / name) for name in ("SETTINGS", "WORKSPACES")
    }
    environment = os.environ | private | {"VCLAB_CORPUS": "bundled"}
    command = [sys.executable, "-m", "vclab", "lab", folder, *options]
    with subprocess.Popen(command, env=environment, start_new_session=True) as server:
        try:
            for _ in range(300):
                try:
                    requests.get(f"{base}/api", timeout=5, proxies={"http": None})
                    break
                except requests.ConnectionError:
                    time.sleep(0.2)
            yield folder, lambda name: f"{base}/lab/tree/{name}?token={token}&reset"
        finally:
            os.killpg(server.pid, signal.SIGTERM)


class Notebook:
    """A notebook that is open in JupyterLab, in a folder of its own."""

    KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"

    def __init__(self, page, course, address, name):
        self.page, self.course, self.folder = page, course, course / name
        self.address = address(f"{name}/test.ipynb")
        self.folder.mkdir()

    def open(self, *sources):
        """Run these code cells."""
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata=kernel)
        nbformat.write(notebook, self.folder / "test.ipynb")
        self.load()
        self.run()

    def cells_of(self, name, *texts):
        """The first code cell of a lesson, and those that hold one of these texts."""
        cells = nbformat.read(self.course / name, 4).cells
        first, *rest = (cell.source for cell in cells if cell.cell_type == "code")
        return [first, *(source for source in rest if any(text in source for text in texts))]

    def load(self):
        self.page.goto(self.address)
        self.page.wait_for_function(f"{self.KERNEL}?.status === 'idle'")

    def run(self):
        self.page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")

    def restart(self):
        self.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.page.wait_for_function(f"{self.KERNEL}.status === 'idle'")

    @contextmanager
    def busy(self):
        """Keep the kernel in one long native call, during which no thread of it can answer."""
        wait = b"touch busy; until rm done; do sleep 0.1; done 2>/dev/null"
        code = f"import ctypes; ctypes.PyDLL(None).system({wait!r})"
        self.page.evaluate(f"code => void {self.KERNEL}.requestExecute({{ code }})", code)
        while not (self.folder / "busy").exists():
            self.page.wait_for_timeout(100)
        try:
            yield
        finally:
            (self.folder / "done").touch()


@pytest.fixture
def notebook(page, lab, request):
    page.on("dialog", lambda dialog: dialog.accept())  # "Leave this page?"
    yield Notebook(page, *lab, request.node.name)
    page.evaluate(f"{Notebook.KERNEL}?.shutdown()")
