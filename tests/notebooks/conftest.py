import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time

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


@pytest.fixture
def lab(tmp_path):
    """`vclab lab` on loopback. Gives the course folder, and a function from notebook to address."""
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
            yield folder, lambda name: f"{base}/lab/tree/{name}?token={token}"
        finally:
            os.killpg(server.pid, signal.SIGTERM)
