"""The commands for converting one's own recordings."""

import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from vclab.cli.options import Changes, Lips, MouthBox, Overwrite, PitchRange, SpeechRange, parsed
from vclab.support.errors import VclabError
from vclab.support.files import write_file
lazy from vclab.evaluation.checkup import check_folders
lazy from vclab.speech.files.writing import CODECS, LOSSLESS
lazy from vclab.speech.recording import Box
lazy from vclab.speech.settings import Speaker
lazy from vclab.support.files import destination, refuse_existing
lazy from vclab.systems import training
lazy from vclab.systems.batch import convert_files
lazy from vclab.systems.model import load
lazy from vclab.systems.naming import named_system

app = typer.Typer()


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
    if sheet and sheet.suffix.lower() != ".png":
        raise VclabError(f"{sheet}: --sheet takes a name that ends in .png.")
    box = Box(*mouth_box) if mouth_box else None
    checkup = check_folders(*folders, speaker=Speaker(pitch_range, speech_range_db), mouth_box=box)
    if checkup.rows:
        print(checkup.table.to_string(index=False, float_format="%.1f", na_rep="none"), end="\n\n")
    print(checkup)
    if picture := checkup.contact_sheet:
        sheet = sheet or Path(tempfile.mkdtemp(prefix="vclab-")) / "mouths.png"
        write_file(sheet, picture.png, overwrite=overwrite)
        print(f"Look at the mouth crops in {sheet}")
    raise typer.Exit(int(bool(checkup.problems)))


@app.command()
def train(
    method: Annotated[
        str,
        Argument(help="nmf, joint-gmm, target-gmm, model-mapping, neural-exemplar, FILE.py:Class"),
    ],
    output: Annotated[str, Option("-o", "--output", metavar="MODEL", help="The .npz to write.")],
    target: Annotated[Path | None, Option(metavar="DIR", help="The voice to convert to.")] = None,
    source: Annotated[
        Path | None, Option(metavar="DIR", help="The same sentences, in the voice to convert from.")
    ] = None,
    corpus: Annotated[str | None, Option(help="grid, arctic, vcc2018 or bundled.")] = None,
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
    file = destination(output)
    if output.endswith(("/", "\\")) or file.is_dir():
        raise VclabError(f"{output}: is a folder. Give the model's file name, such as voice.npz.")
    if file.exists() and file.suffix != ".npz" and not zipfile.is_zipfile(file):
        raise VclabError(f"{output}: exists, and is no model. Give a name such as voice.npz.")
    if not overwrite:
        refuse_existing(output)
    model = training.train(
        named_system(method),
        source=source,
        target=target,
        corpus=corpus,
        preset=preset,
        lips=lips,
        mouth_box=Box(*mouth_box) if mouth_box else None,
        source_speaker=Speaker(source_pitch_range, speech_range_db),
        target_speaker=Speaker(target_pitch_range, speech_range_db),
        **parsed(changes),
    )
    model.save(output, overwrite=overwrite)
    synthetic = ", from synthetic voices" if corpus and corpus.startswith("bundled") else ""
    print(f"Wrote {output}: {model.summary}{synthetic}")


@app.command()
def convert(
    model: Annotated[Path, Argument(help="A file from `vclab train`.")],
    inputs: Annotated[list[Path], Argument(help="Audio or video files, or folders of them.")],
    output: Annotated[Path, Option("-o", "--output", metavar="DIR", help="Gets <stem>.wav.")],
    video: Annotated[bool, Option("--video", help="Give a video its picture back.")] = False,
    semitones: Annotated[float | None, Option(help="Raise the pitch, or lower it.")] = None,
    keep_melody: Annotated[bool, Option("--keep-melody", help="Keep sung intervals.")] = False,
    system: Annotated[
        str | None, Option(metavar="FILE.py:Class", help="The class of a system of your own.")
    ] = None,
    changes: Changes = None,
    lips: Lips = True,
    mouth_box: MouthBox = None,
    pitch_range: PitchRange = None,
    speech_range_db: SpeechRange = None,
    overwrite: Overwrite = False,
) -> None:
    """Convert recordings to the model's target voice."""
    if output.is_file() or (output.suffix.lower() in LOSSLESS | CODECS and not output.exists()):
        raise VclabError(f"{output}: -o takes a folder, which gets a file for each input.")
    if isinstance(own_class := named_system(system) if system else None, str):
        raise VclabError(f"--system takes FILE.py:Class, not {system!r}. A model knows its method.")
    settings = parsed(changes) | ({"keep_melody": True} if keep_melody else {})
    settings |= {} if semitones is None else {"semitones": semitones}
    outcomes = convert_files(
        load(model, system=own_class).adjusted(**settings),
        inputs,
        output,
        overwrite=overwrite,
        video=video,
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
