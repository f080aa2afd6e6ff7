"""Fetching the real recordings, which are listed with their checksums in `registry.txt`."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import platformdirs
import pooch
import requests
import tenacity

from vclab.support.errors import VclabError
from vclab.support.parallel import progress

REGISTRY = Path(__file__).with_name("registry.txt")
CONNECTIONS = 6
ATTEMPTS = 6
PASSING_STATUSES = {429, 500, 502, 503, 504}


def data_folder() -> Path:
    """Where the real recordings live: `VCLAB_DATA`, or the user's cache folder."""
    return Path(os.environ.get("VCLAB_DATA") or platformdirs.user_cache_path("vclab") / "data")


def status(registry: Path = REGISTRY) -> dict[str, tuple[int, int]]:
    """For each corpus: how many of its files are there, and how many it has."""
    store = _store(registry)
    listed, present = Counter[str](), Counter[str]()
    for name in store.registry:
        corpus = name.partition("/")[0]
        listed[corpus] += 1
        present[corpus] += (store.abspath / name).exists()
    return {corpus: (present[corpus], listed[corpus]) for corpus in listed}


def fetch(registry: Path = REGISTRY, *, first_wait_seconds: float = 2.0) -> Path:
    """Download what is missing or damaged, so a second run goes on where the first one stopped."""
    store = _store(registry)
    pooch.get_logger().setLevel("WARNING")
    backoff = tenacity.wait_exponential(first_wait_seconds)

    def wait(attempt: tenacity.RetryCallState) -> float:
        response = getattr(attempt.outcome and attempt.outcome.exception(), "response", None)
        asked = "" if response is None else response.headers.get("Retry-After", "")
        return max(backoff(attempt), min(int(asked), 300) if asked.isdigit() else 0)

    # Pooch moves a file into place only after its checksum has matched.
    fetch_patiently = tenacity.retry(
        retry=tenacity.retry_if_exception(_may_pass),
        wait=wait,
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        reraise=True,
    )(store.fetch)

    def fetch_one(name: str) -> None:
        try:
            (store.abspath / name).parent.mkdir(parents=True, exist_ok=True)
            fetch_patiently(name)
        except (OSError, ValueError) as error:
            cause = "its checksum is wrong" if "hash" in str(error) else _cause(error)
            raise VclabError(
                f"{name}: could not be fetched from {store.get_url(name)} ({cause}). "
                "Run `vclab data fetch` again to go on."
            ) from error

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        finished = pool.map(fetch_one, store.registry)
        list(progress(finished, "Fetching", len(store.registry)))
    return store.abspath


def _store(registry: Path) -> pooch.Pooch:
    store = pooch.create(data_folder(), base_url="")
    store.load_registry(registry)
    return store


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code in PASSING_STATUSES
    return isinstance(error, requests.RequestException)


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP status {error.response.status_code}"
    return "the connection failed" if isinstance(error, requests.RequestException) else str(error)
