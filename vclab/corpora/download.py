"""Fetching the real recordings, which are listed with their checksums in `registry.txt`."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import platformdirs
import pooch
import requests
import tenacity

from vclab.support.errors import VclabError
from vclab.support.notices import notify
from vclab.support.parallel import progress

REGISTRY = Path(__file__).with_name("registry.txt")
PARTS = {  # a file belongs to the first part that its path starts like
    "grid-more": r"grid/(alignments/)?s[235]/",
    "grid": "grid/",
    "arctic-test": r"arctic/.*a0(?!300)(3\d\d|400)",
    "arctic": "arctic/",
    "noise": "noise/",
    "vcc2018": "vcc2018/",
    "LibriSpeech": "LibriSpeech/",
}
FOR_LESSONS = ("grid", "arctic", "noise", "vcc2018")
CONNECTIONS = 6
ATTEMPTS = 6
FIRST_WAIT_SECONDS = 2.0
PASSING_STATUSES = {429, 500, 502, 503, 504}
RATE_LIMIT_ADVICE = (
    "The server limits downloads from your network. That can last half an hour, and vclab waits "
    "for about a minute. In a class, let one person fetch, and set VCLAB_DATA to a copy of {}."
)


def data_folder() -> Path:
    """Where the real recordings live: `VCLAB_DATA`, or the user's cache folder."""
    return Path(os.environ.get("VCLAB_DATA") or platformdirs.user_cache_path("vclab") / "data")


def status() -> dict[str, tuple[int, int]]:
    """For each part: how many of its files are there, and how many it has."""
    listed = {part: _names([part]) for part in sorted(PARTS)}
    return {part: (len(x) - len(_missing(x)), len(x)) for part, x in listed.items() if x}


def fetch(parts: Sequence[str] = FOR_LESSONS) -> Path:
    """Download what is missing or damaged, so a second run goes on where the first one stopped."""
    return _download(_names(parts))


def require(*parts: str) -> Path:
    """The data folder, once it holds these `PARTS`. Only missing files are downloaded."""
    if missing := _missing(_names(parts)):
        notify(f"Fetching {len(missing)} files of {', '.join(parts)} into {data_folder()}.")
    return _download(missing)


def _download(names: list[str]) -> Path:
    store = _store()
    pooch.get_logger().setLevel("WARNING")
    failures: dict[str, str] = {}
    given_up: list[str] = []  # since the last success. Enough of them mean that nothing will come
    backoff = tenacity.wait_exponential(FIRST_WAIT_SECONDS)

    def wait(attempt: tenacity.RetryCallState) -> float:
        response = getattr(attempt.outcome and attempt.outcome.exception(), "response", None)
        asked = "" if response is None else response.headers.get("Retry-After", "")
        return max(backoff(attempt), min(int(asked), 300) if asked.isdigit() else 0)

    # Pooch moves a file into place only after its checksum has matched.
    fetch_patiently = tenacity.retry(
        retry=tenacity.retry_if_exception(_may_pass),
        wait=wait,
        stop=lambda attempt: attempt.attempt_number >= ATTEMPTS or len(given_up) >= CONNECTIONS,
        reraise=True,
    )(store.fetch)

    def fetch_one(name: str) -> None:
        path = store.abspath / name
        if len(given_up) >= CONNECTIONS:
            return
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            fetch_patiently(name)
            given_up.clear()
            with suppress(OSError):  # Pooch makes it private. Let it be as open as its folder.
                path.chmod(path.parent.stat().st_mode & 0o666)
        except (OSError, ValueError) as error:
            failures[name] = _cause(error)
            if _may_pass(error):
                given_up.append(name)

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(progress(pool.map(fetch_one, names), "Fetching", len(names)))
    for name, cause in sorted(failures.items()):
        notify(f"{name}: could not be fetched from {store.get_url(name)} ({cause}).")
    if failures:
        advice = RATE_LIMIT_ADVICE if "HTTP status 429" in failures.values() else ""
        raise VclabError(
            f"{len({*failures, *_missing(names)})} of {len(names)} files could not be fetched. "
            f"Run this again to go on. {advice.format(store.abspath)}".strip()
        )
    return store.abspath


def _names(parts: Sequence[str]) -> list[str]:
    if unknown := set(parts) - PARTS.keys():
        raise VclabError(f"There is no part {min(unknown)!r}. Choose from {', '.join(PARTS)}.")
    return [
        name
        for name in _store().registry
        if next(part for part, start in PARTS.items() if re.match(start, name)) in parts
    ]


def _missing(names: list[str]) -> list[str]:
    folder = data_folder()
    return [name for name in names if not (folder / name).exists()]


def _store() -> pooch.Pooch:
    store = pooch.create(data_folder(), base_url="")
    store.load_registry(REGISTRY)
    return store


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code in PASSING_STATUSES
    return isinstance(error, requests.RequestException)


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP status {error.response.status_code}"
    if isinstance(error, requests.RequestException):
        return "the connection failed"
    return "its checksum is wrong" if isinstance(error, ValueError) else str(error)
