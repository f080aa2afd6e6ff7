"""The `vclab` command. Each command imports what it needs, so that `--help` answers at once."""

import io
import json
import sys
import tempfile
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import typer
from typer import Argument, Option

from vclab.support.errors import VclabError

PLAIN: dict[str, Any] = {"no_args_is_help": True, "rich_markup_mode": None}
app = typer.Typer(
    help="Voice conversion: a course, and the systems that it teaches.",
    add_completion=False,
    pretty_exceptions_enable=False,
    **PLAIN,
)
data = typer.Typer(help="Get the real recordings.", **PLAIN)
app.add_typer(data, name="data")

Overwrite = Annotated[bool, Option("--overwrite", help="Replace output that already exists.")]
Lips = Annotated[bool, Option(help="Use the lips, where there is video.")]
MouthBox = Annotated[
    tuple[float, float, float, float] | None,
    Option(metavar="LEFT TOP WIDTH HEIGHT", help="The mouth, in pixels, if no face is found."),
]
PitchRange = Annotated[
    tuple[float, float] | None, Option(metavar="LOW HIGH", help="In Hz. Default: estimated.")
]
SpeechRange = Annotated[
    float | None, Option(help="Count as speech what is this close to the peak. Default: estimated.")
]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting of the preset.")
]


@app.command()
def demo(output: Annotated[Path, Option("-o", "--output", metavar="DIR")] = Path("demo")) -> None:
    """Convert speech with every system, and write a report."""
    from vclab.teaching.demo import run_demo

    print("\n".join(run_demo(output)))


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def lab(context: typer.Context, folder: Annotated[str, Argument(metavar="[DIR]")] = "") -> None:
    """Open the course in JupyterLab.

    Lessons that DIR lacks are copied there first. Further options go to JupyterLab.
    """
    from vclab.teaching.lab import open_lab

    if folder.startswith("-"):
        raise typer.Exit(open_lab(None, [folder, *context.args]))
    raise typer.Exit(open_lab(Path(folder) if folder else None, context.args))


@data.command()
def fetch() -> None:
    """Download them (180 MB), or go on with a download."""
    from vclab.corpora import download

    print(f"The recordings are in {download.fetch()}")


@data.command()
def status() -> None:
    """Show which of them are there."""
    from vclab.corpora import download

    print(f"Folder: {download.data_folder()}")
    counts = download.status()
    for corpus, (present, listed) in counts.items():
        print(f"{corpus:12} {present:4} of {listed} files")
    if any(present < listed for present, listed in counts.values()):
        print("Get the rest with: vclab data fetch")


@app.command()
def check(
    folders: Annotated[list[Path], Argument(metavar="DIR [DIR]", help="A speaker's, or two.")],
    sheet: Annotated[
        Path | None, Option(metavar="PNG", help="For the mouth crops. Default: a temporary file.")
    ] = None,
    mouth_box: MouthBox = None,
    pitch_range: PitchRange = None,
    speech_range_db: SpeechRange = None,
    overwrite: Overwrite = False,
) -> None:
    """See whether recordings are fit to train on."""
    from vclab.evaluation.checkup import check_folders
    from vclab.speech.recording import Box
    from vclab.speech.settings import Speaker
    from vclab.support.files import atomic_write

    box = Box(*mouth_box) if mouth_box else None
    checkup = check_folders(*folders, speaker=Speaker(pitch_range, speech_range_db), mouth_box=box)
    if checkup.rows:
        print(checkup.table.to_string(index=False, float_format="%.1f", na_rep="none"), end="\n\n")
    print(checkup)
    if picture := checkup.contact_sheet:
        sheet = sheet or Path(tempfile.mkdtemp(prefix="vclab-")) / "mouths.png"
        with atomic_write(sheet, overwrite=overwrite) as scratch:
            scratch.write_bytes(picture.png)
        print(f"Look at the mouth crops in {sheet}")
    raise typer.Exit(int(bool(checkup.problems)))


@app.command()
def train(
    method: Annotated[
        str, Argument(help="nmf, joint-gmm, target-gmm, model-mapping or neural-exemplar")
    ],
    output: Annotated[str, Option("-o", "--output", metavar="MODEL", help="The .npz to write.")],
    target: Annotated[Path | None, Option(metavar="DIR", help="The voice to convert to.")] = None,
    source: Annotated[
        Path | None, Option(metavar="DIR", help="The same sentences, in the voice to convert from.")
    ] = None,
    corpus: Annotated[str | None, Option(help="grid, arctic or bundled, for the folders.")] = None,
    preset: Annotated[str, Option(help="best or paper")] = "best",
    changes: Changes = None,
    lips: Lips = True,
    mouth_box: MouthBox = None,
    source_pitch_range: PitchRange = None,
    target_pitch_range: PitchRange = None,
    speech_range_db: SpeechRange = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a model on recordings."""
    from vclab.speech.recording import Box
    from vclab.speech.settings import Speaker
    from vclab.support.files import refuse_existing
    from vclab.systems import training

    if output.endswith(("/", "\\")) or Path(output).is_dir():
        raise VclabError(f"{output}: is a folder. Give the model's file name, such as voice.npz.")
    if not overwrite:
        refuse_existing(output)
    model = training.train(
        method,
        source=source,
        target=target,
        corpus=corpus,
        preset=preset,
        lips=lips,
        mouth_box=Box(*mouth_box) if mouth_box else None,
        source_speaker=Speaker(source_pitch_range, speech_range_db),
        target_speaker=Speaker(target_pitch_range, speech_range_db),
        **_parsed(changes),
    )
    model.save(output, overwrite=overwrite)
    synthetic = ", from synthetic voices" if corpus and corpus.startswith("bundled") else ""
    print(f"Wrote {output}: {method}, preset {preset}, {model.system.summary}{synthetic}")


@app.command()
def convert(
    model: Annotated[Path, Argument(help="A file from `vclab train`.")],
    inputs: Annotated[list[Path], Argument(help="Audio or video files, or folders of them.")],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="Gets <stem>.wav.")],
    changes: Changes = None,
    lips: Lips = True,
    mouth_box: MouthBox = None,
    pitch_range: PitchRange = None,
    speech_range_db: SpeechRange = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert recordings to the model's target voice."""
    from vclab.speech.recording import Box
    from vclab.speech.settings import Speaker
    from vclab.systems.batch import convert_files
    from vclab.systems.model import load

    if output.is_file() or (output.suffix.lower() == ".wav" and not output.exists()):
        raise VclabError(f"{output}: -o takes a folder, which gets a WAV file for each input.")
    outcomes = convert_files(
        load(model).adjusted(**_parsed(changes)),
        inputs,
        output,
        overwrite=overwrite,
        lips=lips,
        mouth_box=Box(*mouth_box) if mouth_box else None,
        speaker=Speaker(pitch_range, speech_range_db),
    )
    failed = False
    for outcome in outcomes:
        if isinstance(outcome, VclabError):
            failed = True
            print(f"Error: {outcome}", file=sys.stderr)
        else:
            print(f"Wrote {outcome}")
    raise typer.Exit(int(failed))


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


def _parsed(changes: list[str] | None) -> dict[str, Any]:
    settings = {}
    for change in changes or []:
        name, _, value = change.partition("=")
        try:
            settings[name] = json.loads(value.lower().replace("none", "null"))
        except json.JSONDecodeError:
            settings[name] = value
    return settings


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console can show every name
    try:
        app()
    except VclabError as error:
        sys.exit(f"Error: {error}")
