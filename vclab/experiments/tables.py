"""Tables of results as text."""

import re

import pandas as pd

HEADINGS = {
    "mcd_db": "MCD (dB)",
    "realigned_mcd_db": "MCD, own DTW (dB)",
    "vowel_mcdr": "Vowels' MCDR",
    "consonant_mcdr": "Consonants' MCDR",
    "wer_percent": "Word errors (%)",
    "phone_accuracy_percent": "Right phones (%)",
    "jump_db": "Jump per frame (dB)",
    "f0_error_cents": "F0 error (cents)",
}


def heading(column: str) -> str:
    """A column's name, in words."""
    return HEADINGS.get(column, column.replace("_", " ").capitalize())


def as_text(value: object) -> str:
    """Markdown that shows a name just as it is."""
    return re.sub(r"([|<\\]|(?<=\])\()", r"\\\1", str(value))


def markdown(table: pd.DataFrame) -> str:
    """A table as Markdown, without its index."""
    rows = [table.columns, ["---"] * len(table.columns), *table.to_numpy()]
    return "\n".join(f"| {' | '.join(map(as_text, row))} |" for row in rows)


def as_csv(table: pd.DataFrame, digits: int) -> str:
    """A table as CSV, in which no spreadsheet takes a name such as =1+1 for a formula."""
    safe = table.replace(r"^([=+@-])", r"'\1", regex=True)
    return safe.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n")
