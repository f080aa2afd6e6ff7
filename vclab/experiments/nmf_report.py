"""The NMF paper's claims, figure and tables, from per-utterance results. Lesson 06."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from vclab.display.style import BLUE, GREEN, GREY, ORANGE, RED, Picture, new_figure
from vclab.experiments.claims import Claim, means, per_sentence, select

LIPS, AUDIO, CHOSEN = "multimodal-nmf", "audio-nmf", "chosen-beta"
BASELINES = {AUDIO: ORANGE, "gmm": GREEN, "mean-frame": GREY, "no-conversion": RED}
NOTE = "MCD and MCDR are taken on features, and word errors on the sound."


def tested(results: pd.DataFrame, speaker: str | None = None) -> pd.DataFrame:
    """A speaker's test rows, and again as `CHOSEN` those at the best β of the other folds."""
    rows = pd.DataFrame({"speaker": "s1", "fold": results.split, **results})  # as in older files
    rows = select(rows, speaker=speaker or rows.speaker.iloc[0])
    lips = select(rows, system=LIPS)
    curve, fold = ["noise", "snr_db", "beta"], ["noise", "snr_db", "fold"]
    total, own = (lips.groupby(by).mcd_db.transform("sum") for by in (curve, [*curve, "fold"]))
    others = lips.assign(total=total - own)
    chosen = lips[others.total == others.groupby(fold).total.transform("min")]
    return select(pd.concat([rows, chosen.assign(system=CHOSEN)]), split="test")


def chosen_beta(results: pd.DataFrame) -> float:
    """The β of the middle sentence, where each has the one that is best on the other folds."""
    return select(tested(results), system=CHOSEN).beta.quantile(0.5, "lower")


def claims(results: pd.DataFrame) -> dict[str, list[Claim]]:
    """The claims of §4.2 and our controls, in dB of MCD unless they say otherwise."""
    test = tested(results)

    def gain(
        system: str, beta: Any = None, over: str = AUDIO, measure: str = "mcd_db", **where: Any
    ) -> pd.Series:
        rows = select(tested(results, where["speaker"]) if "speaker" in where else test, **where)
        rows = rows if beta is None else rows[rows.beta.isin([0, beta])]
        return per_sentence(rows, measure, system=over) - per_sentence(rows, measure, system=system)

    loud, middle, mild = (partial(gain, noise="white", snr_db=snr_db) for snr_db in (0, 10, 20))
    fixed = select(test, system="frozen-lips").beta.min()  # the β of the controls and the sounds
    mcdr = partial(per_sentence, select(test[test.beta.isin([0, 5])], noise="white", snr_db=10))
    vowels, consonants = (partial(mcdr, f"{kind}_mcdr") for kind in ("vowel", "consonant"))
    slow = f"{LIPS}-300-iterations", None, f"{AUDIO}-300-iterations"
    main = [
        ("Lips lower MCD at 0 dB", "0.338 dB", loud(CHOSEN)),
        ("Lips lower MCD at 20 dB", "0.271 dB", mild(CHOSEN)),
        ("NMF with lips beats the GMM at 0 dB", "", loud(CHOSEN, over="gmm")),
        ("The lips' chosen β beats β = 1 at 0 dB", "", loud(CHOSEN) - loud(LIPS, 1)),
    ]
    checks = [
        (f"Real lips beat {kind} ones", "", loud(LIPS, fixed, f"{kind}-lips"))
        for kind in ("borrowed", "reversed", "frozen")
    ]
    checks += [
        ("Lips help with the paper's 300 updates", "0.338 dB", loud(*slow)),
        ("Lips help if each output gets its own DTW", "", loud(CHOSEN, measure="realigned_mcd_db")),
        ("Lips save word errors (points)", "", loud(LIPS, fixed, measure="wer_percent")),
        ("Audio only is closer than a constant mean frame", "", loud(AUDIO, over="mean-frame")),
        ("NMF with lips is closer than that frame", "", loud(CHOSEN, over="mean-frame")),
    ]
    speakers = [
        (f"Lips lower MCD at 0 dB for {name}", "0.338 dB", loud(CHOSEN, speaker=name))
        for name in [*dict.fromkeys(results.get("speaker", ()))][1:]
    ]
    details = [
        ("Lips help at 0 dB with the paper's β = 5", "0.338 dB", loud(LIPS, 5)),
        ("… and with one offset for all of the lips", "0.338 dB", loud("single-offset", 5)),
        ("Lips help at 20 dB with the paper's β = 7", "0.271 dB", mild(LIPS, 7)),
        ("The lips' chosen β beats β = 1 at 20 dB", "", mild(CHOSEN) - mild(LIPS, 1)),
        ("Lips gain more at 0 dB than at 20 dB", "0.067 dB", loud(CHOSEN) - mild(CHOSEN)),
        ("Lips give no clear gain on clean speech", "", gain(CHOSEN, noise="clean"), True),
        ("NMF with lips beats the GMM at 10 dB", "", middle(CHOSEN, over="gmm")),
        ("NMF with lips beats the GMM at 20 dB", "", mild(CHOSEN, over="gmm")),
        *(
            (f"Lips help at 10 dB with β = 5: {noise}", "", gain(LIPS, 5, noise=noise))
            for noise in test.noise[~test.noise.isin(["white", "clean"])].unique()
        ),
        ("Lips raise the vowels' MCDR", "", vowels(system=LIPS) - vowels(system=AUDIO)),
        ("Lips raise the consonants' MCDR", "", consonants(system=LIPS) - consonants(system=AUDIO)),
        ("Audio only: vowels gain more MCDR", "", vowels(system=AUDIO) - consonants(system=AUDIO)),
        ("With lips: consonants gain more MCDR", "", consonants(system=LIPS) - vowels(system=LIPS)),
    ]
    groups: Any = {"Main": main, "Check, 0 dB": checks, "Speaker": speakers, "Detail": details}
    return {name: [Claim(*one) for one in group] for name, group in groups.items()}


def figure_6(results: pd.DataFrame) -> Picture:
    """MCD against β, on clean speech and in white noise."""
    panels = [*tested(results).query("noise in ['white', 'clean']").groupby("snr_db")][::-1]
    figure, grid = new_figure(1, len(panels), height=3.4, sharey=True, squeeze=False)
    for axes, (snr_db, rows) in zip(grid.flat, panels, strict=True):
        curve = select(rows, system=LIPS).groupby("beta").mcd_db.mean()
        axes.plot(curve, "o-", color=BLUE, markersize=4, label=LIPS)
        for (system, colour), line in zip(BASELINES.items(), ("-", "--", ":", "-."), strict=True):
            axes.axhline(select(rows, system=system).mcd_db.mean(), c=colour, ls=line, label=system)
        title = "Clean" if snr_db == np.inf else f"White noise, {snr_db:g} dB"
        axes.set(title=title, xlabel="Lip weight β", xlim=(0.08, 12), xscale="log")
        axes.set_xticks([0.1, 1, 10], ["0.1", "1", "10"])
    grid[0, 0].set_ylabel("MCD (dB)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return Picture.of(figure, "MCD against the lip weight at each noise level, with baselines.")


def tables(results: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Means over the first speaker's sentences."""
    rows = tested(results).query("system != @CHOSEN")
    rows["system"] += rows.beta.map(lambda beta: f", β = {beta:g}" if beta > 0 else "")
    loud, is_solver = (
        select(rows, noise="white", snr_db=0),
        rows.system.str.contains("exact|iterations"),
    )
    recorded = rows[~rows.noise.isin(["white", "clean"])]
    measures = "mcd_db", "realigned_mcd_db", "wer_percent"
    middle = select(rows[~(rows.beta > 0) | (rows.beta == 5)], noise="white", snr_db=10)
    return {
        "controls": means(loud.loc[~is_solver], "system", *measures),
        "solvers": means(loud.loc[is_solver], "system", "mcd_db"),
        "table-2": recorded.pivot_table("mcd_db", "system", "noise", sort=False),
        "table-3": means(middle, "system", "vowel_mcdr", "consonant_mcdr"),
    }


FIGURES = {"figure-6": figure_6}
TITLES = ("White noise at 0 dB", "The two solvers", "MCD in recorded noises", "MCDR at 10 dB")
