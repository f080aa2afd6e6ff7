"""The commands for running a class."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vclab.cli.options import PLAIN, Overwrite
from vclab.support.files import atomic_write
lazy from vclab.evaluation.listening import (
    design_test,
    merge_answers,
    opinion_figure,
    opinion_scores,
    paired_tests,
    read_sentences,
)
lazy from vclab.evaluation.listening.tables import write_table

app = typer.Typer()
listening = typer.Typer(help="Make a blind listening test, and analyse its answers.", **PLAIN)
app.add_typer(listening, name="listening")
KEY, QUESTIONS = Path("listening-key.csv"), ["naturalness", "similarity"]


@listening.command()
def make(
    systems: Annotated[list[Path], Argument(help="A folder of converted files for each system.")],
    source: Annotated[Path, Option(metavar="DIR", help="The files before conversion.")],
    target: Annotated[Path, Option(metavar="DIR", help="The target saying the same.")],
    question: Annotated[list[str], Option(help="To ask; also 'noise suppression'.")] = QUESTIONS,
    page: Path = Path("listening-test.html"),
    key: Path = KEY,
    overwrite: Overwrite = False,
) -> None:
    """Write a page for the listeners, and a key for yourself."""
    test = design_test(read_sentences(source, target, systems), question)
    test.export(page, key, overwrite=overwrite)
    print(f"{len(test.key) * len({*question})} trials. Hand out {page}, and keep {key}.")


@listening.command()
def report(
    answers: Annotated[list[Path], Argument(help="The files handed in, or their folder.")],
    key: Path = KEY,
    without: Annotated[list[str] | None, Option(metavar="NAME", help="Drop a listener.")] = None,
    output: Annotated[Path | None, Option("-o", "--output", metavar="DIR")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Merge the answers, and print the statistics. DIR gets ratings.csv and scores.png."""
    ratings = merge_answers(answers, key, without=without or ())
    for table in (opinion_scores(ratings).reset_index(), paired_tests(ratings)):
        print(table.to_string(index=False, float_format="{:.3f}".format, na_rep="-"), end="\n\n")
    if output:
        with atomic_write(output / "scores.png", overwrite=overwrite) as scratch:
            scratch.write_bytes(opinion_figure(ratings).png)
            write_table(ratings, output / "ratings.csv", overwrite=overwrite)
