"""The CSV files of a listening test, also after they have been through a spreadsheet. Lesson 11."""

import csv
import re
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from unicodedata import normalize

import pandas as pd

from vclab.support.errors import VclabError
from vclab.support.files import atomic_write
from vclab.support.types import AnyPath

QUESTIONS = {
    "similarity": "How much does the voice in the sample sound like the voice in the reference?",
    "noise suppression": "How free of background noise is the sample?",
    "naturalness": "How much does the sample sound like a person talking?",
}
ANSWER_COLUMNS = ["listener", "clip", "question", "score"]
# A word in front keeps a name such as =1+1 or 007 plain text in a spreadsheet.
PREFIXES = {"listener": "by ", "system": "from "}


def write_table(table: pd.DataFrame, path: AnyPath, *, overwrite: bool = False) -> None:
    """Write answers, a key or merged ratings, so that names stay text in a spreadsheet."""
    table = table.assign(**{c: prefix + table[c] for c, prefix in PREFIXES.items() if c in table})
    with atomic_write(path, overwrite=overwrite) as scratch:
        table.to_csv(scratch, index=False, encoding="utf-8-sig", quoting=csv.QUOTE_ALL)


def read_table(path: AnyPath, columns: Sequence[str]) -> pd.DataFrame:
    """The named columns as text, indexed by line number."""
    try:
        lines = normalize("NFKC", Path(path).read_text("utf-8-sig")).splitlines(keepends=True)
    except OSError as error:
        raise VclabError(f"{path}: cannot be read ({error.strerror}).") from error
    except UnicodeDecodeError:
        raise VclabError(f"{path}: is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    for start, line in enumerate(lines):
        for delimiter in ",;\t":
            header = [
                cell.strip().lower()
                for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            ]
            if all(header.count(column) == 1 for column in columns):
                reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True)
                rows = dict((start + 1 + reader.line_num, row) for row in reader)  # noqa: C402
                for number, row in rows.items():
                    if "".join(row[len(header) :]).strip():
                        raise VclabError(f"{path}, line {number}: has more cells than the header.")
                return _as_table(
                    {n: row for n, row in rows.items() if "".join(row).strip()}, header, columns
                )
    raise VclabError(f"{path}: has no header row with the columns {', '.join(columns)}.")


def _as_table(
    rows: dict[int, list[str]], header: list[str], columns: Sequence[str]
) -> pd.DataFrame:
    def cells(column: str) -> list[str]:
        texts = (
            " ".join([*row, *[""] * len(header)][header.index(column)].split())
            for row in rows.values()
        )
        return [text.removeprefix(PREFIXES.get(column, "")) for text in texts]

    return pd.DataFrame({column: cells(column) for column in columns}, index=list(rows), dtype=str)


def read_answers(path: AnyPath) -> pd.DataFrame:
    """One file of answers: listener, clip, question, score."""
    answers = read_table(path, ANSWER_COLUMNS)
    answers = answers.assign(
        clip=answers["clip"].str.lower(), question=answers.question.str.lower()
    )
    for line, row in answers.iterrows():
        if not (row.listener and row["clip"] and row.question):
            raise VclabError(f"{path}, line {line}: is not a whole answer. Mend or delete it.")
        if row.question not in QUESTIONS:
            raise VclabError(f"{path}, line {line}: {row.question!r} is not one of the questions.")
        if not re.fullmatch(r"[1-5]([.,]0{1,2})?", row.score):
            raise VclabError(
                f"{path}, line {line}: the score {row.score!r} is not 1, 2, 3, 4 or 5."
            )
    return answers.assign(score=[int(score[0]) for score in answers.score])


def merge_answers(files: AnyPath | Iterable[AnyPath], key: AnyPath | pd.DataFrame) -> pd.DataFrame:
    """A class's files, or the folder that holds them → listener, question, system, sentence, score.

    A file that was handed in twice counts once.
    """
    if isinstance(files, str | PathLike):
        paths = sorted(Path(files).iterdir()) if Path(files).is_dir() else [Path(files)]
        own_key = None if isinstance(key, pd.DataFrame) else Path(key).resolve()
        files = [
            p
            for p in paths
            if p.suffix.lower() == ".csv" and p.name[0] not in ".~" and p.resolve() != own_key
        ]
    if not isinstance(key, pd.DataFrame):
        key = read_table(key, ["clip", "system", "sentence"]).drop_duplicates()
    if key["clip"].duplicated().any():
        raise VclabError("The key lists a clip twice. Export the test again.")
    tables = [read_answers(path).assign(file=str(path)) for path in files]
    if not sum(map(len, tables)):
        raise VclabError("There are no answers yet. Put the listeners' .csv files in one folder.")
    answers = pd.concat(tables).drop_duplicates(ANSWER_COLUMNS)
    for line, row in answers[~answers["clip"].isin(key["clip"])].iterrows():
        raise VclabError(f"{row.file}, line {line}: {row['clip']} is not in this test's key.")
    clashes = answers[answers.duplicated(ANSWER_COLUMNS[:3], keep=False)]
    if len(clashes):
        name = clashes.listener.iloc[0]
        places = " and ".join(clashes[clashes.listener == name].file.unique())
        raise VclabError(
            f"{places}: {name!r} gives one clip two scores. If these are two people, rename one."
        )
    return answers.merge(key, on="clip")[["listener", "question", "system", "sentence", "score"]]
