"""The commands for measuring systems."""

import json
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer()


@app.command()
def score(
    converted: Annotated[Path, Argument(help="A file, or a folder.")],
    target: Annotated[Path, Argument(help="The target saying the same: a file, or a folder.")],
    as_json: Annotated[bool, Option("--json", help='Print JSON; "mcd_db" is the mean.')] = False,
) -> None:
    """Measure the mel-cepstral distortion to the target."""
    from vclab.evaluation.distortion import RECIPE
    from vclab.evaluation.scoring import score_files

    scores = score_files(converted, target)
    mean = fmean(scores.values())
    if as_json:
        print(json.dumps({"mcd_db": mean, "files": scores, "recipe": RECIPE}, indent=2))
        return
    for name, value in scores.items():
        print(f"{value:6.2f}  {name}")
    print(f"{mean:6.2f}  mean of {len(scores)} ({RECIPE})")


@app.command()
def reproduce(
    paper: Annotated[str, Argument(help="multimodal-nmf or model-mapping")],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="A rerun goes on here.")],
    quick: Annotated[bool, Option("--quick", help="A small part, too small for verdicts.")] = False,
    noise: Annotated[
        list[Path] | None, Option(metavar="FILE", help="One more noise to try.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Of a Dask cluster.")] = None,
) -> None:
    """Run a paper's experiments on the real recordings."""
    from vclab.experiments import reproduce as experiment

    results = experiment.reproduce(
        paper, output, quick=quick, scheduler=scheduler, noise_files=noise or ()
    )
    for claim, _, ours, verdict in experiment.verdicts(paper, results).to_numpy():
        if verdict != "not run":
            print(f"{verdict:10}{ours:26}{claim}")
    print(f"{experiment.REMARKS[paper]} See {output / 'report.md'}")
