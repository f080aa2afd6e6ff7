import os
from functools import partial
from importlib.util import find_spec
from shutil import which

import joblib
import pytest

import vclab
from vclab.corpora import download
from vclab.corpora.catalogue import load_corpus
from vclab.speech.features import analyse
from vclab.support.extras import MODULES, has_extra, install_hint


def _lacks(*modules):
    return any(find_spec(module) is None for module in modules)


NEEDS = {
    "real": (
        lambda: any(have < listed for have, listed in download.status().values()),
        "needs the real recordings: vclab data fetch all",
    ),
    "oracle": (lambda: _lacks("pysptk", "nnmnkwii"), "needs pip install -e '.[oracles]'"),
    **{extra: (lambda e=extra: not has_extra(e), install_hint(extra)) for extra in MODULES},
    "browser": (
        lambda: _lacks("playwright") or not which("chromium"),
        "needs Chromium on the PATH, and pip install -e '.[browser]'",
    ),
}


def pytest_runtest_setup(item):
    for marker, (is_missing, reason) in NEEDS.items():
        if item.get_closest_marker(marker) and is_missing():
            # CI installs everything but the recordings, so a skip there would hide a fault.
            (pytest.fail if os.environ.get("CI") and marker != "real" else pytest.skip)(reason)


@pytest.fixture(scope="session")
def sentences():
    return load_corpus("bundled-sentences")


@pytest.fixture(scope="session")
def digits():
    return load_corpus("bundled-digits")


@pytest.fixture(scope="session")
def speech(sentences):
    return sentences.development[0][1].load()


@pytest.fixture(scope="session")
def pair(sentences):
    return tuple(analyse(utterance.load()) for utterance in sentences.development[0])


@pytest.fixture(scope="session")
def lip_model(digits):
    return vclab.train("nmf", source=digits.source_train[:12], target=digits.target_train[:12])


@pytest.fixture
def in_this_process(monkeypatch):
    """Run an experiment's cells here and in order, which spares starting workers."""
    sequential = partial(joblib.parallel_config, backend="sequential")
    monkeypatch.setattr("vclab.experiments.runner.worker_processes", sequential)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A worker cannot send captured text that holds the name of a Latin-1 file."""
    report = yield
    report.sections = [
        (title, text.encode(errors="replace").decode()) for title, text in report.sections
    ]
    return report
