"""The tables of a listening test, also after they have been through a spreadsheet. Lesson 11."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import normalize
from zipfile import BadZipFile

import pandas as pd

from vclab.support.errors import VclabError
from vclab.support.files import atomic_write
from vclab.support.notices import notify
from vclab.support.types import AnyPath

QUESTIONS = {
    "similarity": "How much does the voice in the sample sound like the voice in the reference?",
    "noise suppression": "How free of background noise is the sample?",
    "naturalness": "How much does the sample sound like a person talking?",
}
ANCHOR, REFERENCE = "hidden anchor", "hidden reference"
ANSWER_COLUMNS = ["listener", "clip", "question", "score"]
# A word in front keeps a name such as =1+1 or 007 plain text in a spreadsheet.
PREFIXES = {"listener": "by ", "system": "from "}


def tidied(cell: object) -> str:
    """A cell as text, with single spaces and one coding of its accents."""
    return " ".join(normalize("NFC", str(cell)).split())


def write_table(table: pd.DataFrame, path: AnyPath, *, overwrite: bool = False) -> None:
    """Write answers, a key or merged ratings, so that names stay text in a spreadsheet."""
    table = table.assign(**{c: prefix + table[c] for c, prefix in PREFIXES.items() if c in table})
    with atomic_write(path, overwrite=overwrite) as scratch:
        table.to_csv(scratch, index=False, encoding="utf-8-sig", quoting=csv.QUOTE_ALL)


def read_table(path: AnyPath, columns: Sequence[str]) -> pd.DataFrame:
    """The rows under the header that has these columns, as text, indexed by line number."""
    for rows in _readings(Path(path)):
        for start, row in enumerate(rows, start=1):
            header = [folded(cell) for cell in row]
            if all(header.count(column) == 1 for column in columns):
                cells = {}
                for line, row in enumerate(rows[start:], start=start + 1):
                    if "".join(row[len(header) :]).strip():
                        raise VclabError(f"{path}, line {line}: has more cells than the header.")
                    if "".join(row).strip():
                        cells[line] = dict(zip(header, row, strict=False))
                table = pd.DataFrame([*cells.values()], [*cells], [*dict.fromkeys(header)])
                return table.fillna("").apply(_as_written)
    raise VclabError(f"{path}: has no header row with the columns {', '.join(columns)}.")


def _readings(path: Path) -> Iterator[list[list[str]]]:
    """The rows of each sheet of a workbook, or of a text under each delimiter."""
    try:
        if path.suffix.lower() == ".xlsx":
            sheets = pd.read_excel(path, None, header=None, na_filter=False, engine="openpyxl")
            yield from (one.map(str).to_numpy().tolist() for one in sheets.values())
        else:
            text = path.read_text("utf-8-sig")
            for delimiter in ",;\t":
                yield [*csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)]
    except OSError as error:
        raise VclabError(f"{path}: cannot be read ({error.strerror}).") from error
    except UnicodeDecodeError, BadZipFile, KeyError, csv.Error:
        raise VclabError(f"{path}: is damaged or not UTF-8. Save it as 'CSV UTF-8'.") from None


def _as_written(column: pd.Series) -> pd.Series:
    """Names stay as they are, so that m² is not m2. Other cells may be retyped in any form."""
    if prefix := PREFIXES.get(str(column.name)):
        return column.map(lambda cell: f"{tidied(cell)} ".removeprefix(prefix).strip())
    return column.map(folded)


def folded(text: str) -> str:
    """What all spellings of a word share, such as Ann and ANN."""
    return tidied(normalize("NFKC", text)).casefold()


def read_answers(path: AnyPath) -> pd.DataFrame:
    """One file of answers: listener, clip, question, score."""
    answers = read_table(path, ANSWER_COLUMNS)[ANSWER_COLUMNS]
    if answers.empty:
        notify(f"{path}: holds no answers.")
    for line, row in answers.iterrows():
        if not (row.listener and row["clip"] and row.question):
            raise VclabError(f"{path}, line {line}: is not a whole answer. Mend or delete it.")
        if row.question not in QUESTIONS:
            raise VclabError(f"{path}, line {line}: {row.question!r} is not one of the questions.")
        if not re.fullmatch(r"[1-5]([.,]0{1,2})?", row.score):
            raise VclabError(f"{path}, line {line}: the score {row.score!r} is not 1, 2, 3, 4, 5.")
    return answers.assign(score=[int(score[0]) for score in answers.score])
