"""Merging a class's answers, and counting who gave them. Lesson 11."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from vclab.evaluation.listening import tables
from vclab.support.errors import VclabError
from vclab.support.notices import notify
from vclab.support.types import AnyPath

type Key = AnyPath | pd.DataFrame
LITTER = (".", "~$", "__MACOSX")  # how the names of editors' and archivers' own files start


def merge_answers(
    files: AnyPath | Iterable[AnyPath], key: Key, *, without: Sequence[str] = ()
) -> pd.DataFrame:
    """A class's files or folders → listener, question, system, sentence, score.

    Says who was counted. An answer handed in twice counts once. `without` names listeners to drop.
    """
    clips = _read_key(key)
    places = [Path(one) for one in ([files] if isinstance(files, str | PathLike) else files)]
    paths = [*_answer_files(place, key) for place in places]
    found = [tables.read_answers(path).assign(file=str(path)) for path in paths]
    answers = pd.concat(found or [pd.DataFrame(columns=["listener"])])
    people = answers.listener.map(tables.folded)
    unwanted = {*map(tables.folded, [without] if isinstance(without, str) else without)}
    for name in unwanted - {*people}:
        raise VclabError(f"No listener is called {name!r}, so nobody would be left out.")
    answers["listener"] = answers.listener.groupby(people.to_numpy()).transform("first")
    if (answers := answers[~people.isin(unwanted)]).empty:
        raise VclabError("There are no answers yet. Put the listeners' .csv files in one folder.")
    answers = answers.drop_duplicates(tables.ANSWER_COLUMNS)
    for line, row in answers[~answers["clip"].isin(clips["clip"])].iterrows():
        raise VclabError(f"{row.file}, line {line}: {row['clip']} is not in this test's key.")
    clashes = answers[answers.duplicated(["listener", "clip", "question"], keep=False)]
    for name, own in clashes.groupby("listener"):
        raise VclabError(
            f"{' and '.join(own.file.unique())}: {name!r} gives one clip two scores. "
            "Remove the earlier run or, if these are two people, rename one in the file."
        )
    ratings = clips.merge(answers).sort_values("question", kind="stable", ignore_index=True)
    _call_roll(ratings, len(clips))
    return ratings[["listener", "question", "system", "sentence", "score"]]


def _call_roll(ratings: pd.DataFrame, clip_count: int) -> None:
    questions = {*ratings.question, *ratings.questions.iloc[0].split(" + ")} - {""}
    trials, counts = clip_count * len(questions), ratings.groupby("listener").size()
    notify(f"Listeners counted ({len(counts)}): {', '.join(counts.index)}.")
    for name, count in counts[counts < trials].items():
        notify(f"{name} did not finish, and counts with {count} of {trials} answers.")


def _answer_files(place: Path, key: Key) -> Iterator[Path]:
    """A file, or the tables in a folder and its subfolders. Whatever else is there is named."""
    if not place.is_dir():
        yield place
        return
    own_key = None if isinstance(key, pd.DataFrame) else Path(key).resolve()
    for path in sorted(place.iterdir()):
        if path.name.startswith(LITTER) or path.resolve() == own_key:
            continue
        # A .txt file without a clip's name in it is a course system's receipt.
        is_text = path.suffix.lower() == ".txt" and path.is_file() and b"clip-" in path.read_bytes()
        if is_text or path.is_dir() or path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
            yield from _answer_files(path, key)
        else:
            notify(f"{path}: is not counted. If it holds answers, unzip it or save it as CSV.")


def _read_key(key: Key) -> pd.DataFrame:
    columns, name = ["clip", "system", "sentence"], "The key"
    if not isinstance(key, pd.DataFrame):
        key, name = tables.read_table(key, columns), f"{key}:"
    # A key of version 0.1 does not list the questions.
    key = key.reindex(columns=[*columns, "questions"], fill_value="").drop_duplicates(columns)
    systems = key.system.fillna("").map(tables.tidied)
    if (systems == "").any() or systems.isin([tables.ANCHOR, tables.REFERENCE]).all():
        raise VclabError(f"{name} lacks the systems' names. Use the key that came with the page.")
    if key["clip"].duplicated().any():
        raise VclabError(f"{name} lists a clip twice. Use the key that came with the page.")
    return key.assign(system=systems, sentence=pd.to_numeric(key.sentence, errors="coerce"))
