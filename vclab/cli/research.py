"""The commands for measuring systems."""

import json
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import typer
from typer import Argument, Option

from vclab.cli.options import Changes, parsed
from vclab.support.errors import VclabError
lazy from vclab.evaluation.distortion import RECIPE
lazy from vclab.evaluation.scoring import score_files
lazy from vclab.experiments import bench
lazy from vclab.experiments import reproduce as experiment

app = typer.Typer()


@app.command()
def score(
    converted: Annotated[Path, Argument(help="A file, or a folder.")],
    target: Annotated[Path, Argument(help="The target saying the same: a file, or a folder.")],
    as_json: Annotated[bool, Option("--json", help='Print JSON; "mcd_db" is the mean.')] = False,
) -> None:
    """Measure the mel-cepstral distortion to the target."""
    scores = score_files(converted, target)
    mean = fmean(scores.values())
    if as_json:
        print(json.dumps({"mcd_db": mean, "files": scores, "recipe": RECIPE}, indent=2))
        return
    for name, value in scores.items():
        print(f"{value:6.2f}  {name}")
    print(f"{mean:6.2f}  mean of {len(scores)} ({RECIPE})")


@app.command()
def compare(
    systems: Annotated[
        list[str],
        Argument(help="METHOD, METHOD:paper,NAME=VALUE, FILE.py:Class, or a folder of WAVs."),
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="A rerun goes on here.")],
    source: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Repeat it, with --target, for more pairs.")
    ] = None,
    target: Annotated[list[Path] | None, Option(metavar="DIR")] = None,
    corpus: Annotated[
        list[str] | None, Option(help="arctic, grid, vcc2018, bundled, or such as arctic:slt-bdl.")
    ] = None,
    split: Annotated[str, Option(help="Of a corpus: development or test.")] = "development",
    hold_out: Annotated[
        int | None, Option(metavar="N", help="Sentences to score. Default: the split, or up to 10.")
    ] = None,
    folds: Annotated[int | None, Option(metavar="N", help="Cross-validate instead.")] = None,
    seed: Annotated[int, Option(help="Chooses the sentences and the noise.")] = 0,
    noise: Annotated[
        list[str] | None,
        Option(help="clean, white, pink, rumble, restaurant, crowd, street, train or a file."),
    ] = None,
    snr: Annotated[
        list[float] | None, Option(metavar="DB", help="For each noise. Default: 5.")
    ] = None,
    judges: Annotated[bool, Option(help="Word errors, similarity and naturalness.")] = True,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Of a Dask cluster.")] = None,
) -> None:
    """Train systems, and compare the sound that they make of held-out sentences."""
    if len(source or []) != len(target or []):
        raise VclabError("Give one --target for each --source.")
    pairs = [*zip(source or [], target or [], strict=True)]
    choices: dict[str, Any] = {"split": split, "hold_out": hold_out, "folds": folds, "seed": seed}
    choices |= {
        "noise": noise or ("white" if snr else "clean"),
        "snr_db": snr or 5,
        "judges": judges,
    }
    comparison = bench.compare(
        systems, pairs=pairs, corpus=corpus or (), output=output, scheduler=scheduler, **choices
    )
    print(f"{comparison}\nOpen {output / 'report.html'}")
    raise typer.Exit(int(bool(comparison.failures)))


@app.command()
def reproduce(
    paper: Annotated[str, Argument(help="multimodal-nmf or model-mapping")],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="A rerun goes on here.")],
    quick: Annotated[bool, Option("--quick", help="A small part, too small for verdicts.")] = False,
    source: Annotated[Path | None, Option(metavar="DIR", help="Another speaker's files.")] = None,
    target: Annotated[Path | None, Option(metavar="DIR")] = None,
    corpus: Annotated[str | None, Option(help="Other speakers, such as grid:s3-s4.")] = None,
    changes: Changes = None,
    noise: Annotated[
        list[Path] | None, Option(metavar="FILE", help="One more noise to try.")
    ] = None,
    judges: Annotated[bool, Option(help="Whisper's word errors, and similarity.")] = True,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Of a Dask cluster.")] = None,
) -> None:
    """Run a paper's experiments, on the real recordings or on speakers of your own."""
    choices: dict[str, Any] = {"quick": quick, "source": source, "target": target, "corpus": corpus}
    choices |= {"noise_files": noise or (), "judges": judges, "scheduler": scheduler}
    if taken := parsed(changes).keys() & {*choices, "paper", "folder"}:
        raise VclabError(f"{min(taken)} is no setting of a preset. See --help.")
    results = experiment.reproduce(paper, output, **choices, **parsed(changes))
    for group, claim, _, ours, verdict in experiment.verdicts(paper, results).to_numpy():
        print(f"{group:14}{verdict:14}{claim}: {ours}")
    print(f"{experiment.REPORTS[paper].NOTE}\nSee {output / 'report.md'}")
