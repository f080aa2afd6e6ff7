"""The NMF paper's claims, figure and tables, from per-utterance results. Lesson 06."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from vclab.display.style import BLUE, GREEN, GREY, ORANGE, RED, Picture, new_figure
from vclab.experiments.claims import Claim, per_sentence, select

LIPS, AUDIO = "multimodal-nmf", "audio-nmf"


def chosen_beta(results: pd.DataFrame, system: Any = LIPS, **condition: Any) -> float:
    """The β with the lowest MCD on the development split. The test split has no say."""
    means = (
        select(results, split="development", system=system, **condition)
        .groupby("beta")
        .mcd_db.mean()
    )
    return float(means.idxmin()) if len(means) else np.nan


def claims(results: pd.DataFrame) -> Iterator[Claim]:
    """The claims of §4.2 and our controls, in dB of MCD or, for Eq. 9, in MCDR."""
    test = select(results, split="test")
    score = partial(per_sentence, test)

    def gain(
        beta: float, system: str = LIPS, measure: str = "mcd_db", **condition: object
    ) -> pd.Series:
        audio_only = score(measure, system=AUDIO, **condition)
        return audio_only - score(measure, system=system, beta=beta, **condition)

    loud, mild = ({"noise": "white", "snr_db": snr_db} for snr_db in (0, 20))
    beta, mild_beta = chosen_beta(results, **loud), chosen_beta(results, **mild)
    clean_beta, single_beta = (
        chosen_beta(results, noise="clean"),
        chosen_beta(results, "single-offset", **loud),
    )
    loud_gain, mild_gain = gain(beta, **loud), gain(mild_beta, **mild)  # type: ignore[arg-type]
    white = partial(gain, noise="white")

    yield Claim(f"Lips lower MCD at 0 dB (β = {beta:g}, chosen)", "0.338 dB", loud_gain)
    yield Claim("… at the paper's β = 5", "0.338 dB", white(5, snr_db=0))
    yield Claim(
        "… with each output aligned by its own DTW",
        "",
        white(beta, measure="realigned_mcd_db", snr_db=0),
    )
    yield Claim(f"Lips lower MCD at 20 dB (β = {mild_beta:g}, chosen)", "0.271 dB", mild_gain)
    yield Claim("… at the paper's β = 7", "0.271 dB", white(7, snr_db=20))
    yield Claim("The gain is larger at 0 dB than at 20 dB", "0.067 dB", loud_gain - mild_gain)
    yield Claim(
        "No clear gain on clean speech", "", gain(clean_beta, noise="clean"), expects_none=True
    )
    yield Claim("The chosen β beats β = 1 at 0 dB", "", loud_gain - white(1, snr_db=0))
    for snr_db in (0, 10, 20):
        in_white = partial(score, "mcd_db", noise="white", snr_db=snr_db)
        best = in_white(system=LIPS, beta=chosen_beta(results, noise="white", snr_db=snr_db))
        yield Claim(
            f"Multimodal NMF beats the GMM at {snr_db} dB", "", in_white(system="gmm") - best
        )
    for noise in recorded_noises(results):
        yield Claim(f"Lips help in {noise} noise at 10 dB, β = 5", "", gain(5, noise=noise))

    at_10_db = partial(score, noise="white", snr_db=10)
    vowels, consonants = (
        at_10_db(m, system=LIPS, beta=5) for m in ("vowel_mcdr", "consonant_mcdr")
    )
    audio_vowels, audio_consonants = (
        at_10_db(m, system=AUDIO) for m in ("vowel_mcdr", "consonant_mcdr")
    )
    yield Claim("Lips raise the vowels' MCDR", "", vowels - audio_vowels)
    yield Claim("Lips raise the consonants' MCDR", "", consonants - audio_consonants)
    yield Claim(
        "Audio only: vowels improve more than consonants", "", audio_vowels - audio_consonants
    )
    yield Claim("With lips: consonants improve more than vowels", "", consonants - vowels)

    yield Claim(
        "One offset for all coefficients: lips help at 0 dB, β = 5",
        "0.338 dB",
        white(5, "single-offset", snr_db=0),
    )
    yield Claim(
        f"… at β = {single_beta:g}, chosen", "", white(single_beta, "single-offset", snr_db=0)
    )
    for control in ("reversed", "frozen"):
        yield Claim(
            f"Control: real lips beat {control} ones at 0 dB",
            "",
            white(1, snr_db=0) - white(1, f"{control}-lips", snr_db=0),
        )


def recorded_noises(results: pd.DataFrame) -> list[str]:
    """The noises of Table 2 that were run."""
    return [noise for noise in results.noise.unique() if noise not in ("white", "clean")]


def figures(results: pd.DataFrame) -> dict[str, Picture]:
    """The figures of the report, by file stem."""
    return {"figure-6": figure_6(results)}


def figure_6(results: pd.DataFrame, split: str = "test", measure: str = "mcd_db") -> Picture:
    """MCD against β, on clean speech and in white noise."""
    rows = select(results, split=split)
    rows = rows[rows.noise.isin(["white", "clean"])]
    snrs_db = sorted(rows.snr_db.unique(), reverse=True)
    figure, grid = new_figure(1, len(snrs_db), height=3.4, sharey=True, squeeze=False)
    for axes, snr_db in zip(grid.flat, snrs_db, strict=True):
        here = select(rows, snr_db=snr_db)
        curve = select(here, system=LIPS).groupby("beta")[measure].mean()
        axes.plot(curve, "o-", color=BLUE, markersize=4, label="NMF with lips")
        for system, label, colour, line in (
            (AUDIO, "NMF, audio only", ORANGE, "-"),
            ("gmm", "GMM", GREEN, "--"),
            ("mean-frame", "target's mean frame", GREY, ":"),
            ("no-conversion", "no conversion", RED, "-."),
        ):
            axes.axhline(
                select(here, system=system)[measure].mean(), c=colour, ls=line, label=label
            )
        title = "Clean" if snr_db == np.inf else f"White noise, {snr_db:g} dB"
        axes.set(title=title, xlabel="Lip weight β", xticks=[1, 5, 10])
    grid[0, 0].set_ylabel("MCD (dB)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return Picture.of(
        figure, "MCD against the lip weight for each noise level, with four baselines."
    )


def tables(results: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Means over the test sentences."""
    test = select(results, split="test").copy()
    test["System"] = test.system + test.beta.map(lambda beta: f", β = {beta:g}" if beta > 0 else "")
    shown = test[(test.system != LIPS) | test.beta.isin([1, 5])]
    loud = select(shown, noise="white", snr_db=0)
    slow_ones = loud[loud.system.str.contains("300")].utterance
    on_slice = loud[loud.utterance.isin(slow_ones) & loud.system.str.contains("nmf")]

    def means(rows: pd.DataFrame, *measures: str) -> pd.DataFrame:
        return rows.groupby("System", sort=False)[list(measures)].mean()

    recorded = shown[shown.noise.isin(recorded_noises(results))]
    return {
        "table-2": recorded.pivot_table("mcd_db", "System", "noise", sort=False),
        "table-3": means(select(shown, noise="white", snr_db=10), "vowel_mcdr", "consonant_mcdr"),
        "controls": means(loud[~loud.system.str.contains("300")], "mcd_db", "realigned_mcd_db"),
        "solvers": means(on_slice, "mcd_db").sort_index(),
    }
