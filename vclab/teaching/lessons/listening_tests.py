"""Lesson 11."""

from vclab.display.style import Picture, new_figure
from vclab.evaluation.listening.design import Sentence
from vclab.evaluation.listening.statistics import half_interval, opinion_figure, published_ratings
from vclab.support.notices import muted
from vclab.teaching import data
from vclab.teaching.panels import Panel
from vclab.teaching.widgets import Explorer, choice, slider

QUESTIONS, SYSTEMS = ([*published_ratings()[name].unique()] for name in ("question", "system"))


def nmf_paper_sentences(count: int = 2, snr_db: float = 10) -> list[Sentence]:
    """Speech in white noise through the three systems of the NMF paper's Fig. 7."""
    gmm, nmf = (data.model(method, "paper", "audio-visual") for method in ("joint-gmm", "nmf"))
    sentences = []
    for index in range(count):
        noisy = data.in_noise(nmf, "audio-visual", snr_db, index)
        with muted():  # about the noise, which is there on purpose
            converted = {
                "GMM": gmm.convert(noisy).recording,
                "audio-only NMF": nmf.convert(noisy, lips=False).recording,
                "multimodal NMF": nmf.convert(noisy).recording,
            }
        sentences.append(
            Sentence(
                noisy.recording, data.pair("audio-visual", 8000, index)[1].recording, converted
            )
        )
    return sentences


def mapping_paper_sentences(count: int = 2) -> list[Sentence]:
    """Clean speech through the two systems of the mapping paper's Tables 1 and 2."""
    models = {
        "target-only GMM": data.model("target-gmm", "paper"),
        "model mapping": data.model("model-mapping", "paper", sd_mixtures=1720),
    }
    pairs = [data.pair(index=index) for index in range(count)]
    return [
        Sentence(
            source.recording,
            target.recording,
            {name: one.convert(source).recording for name, one in models.items()},
        )
        for source, target in pairs
    ]


def scores_view(listeners: int = 5, confidence: float = 95) -> Panel:
    ratings = published_ratings()
    kept = ratings[ratings.listener.isin(ratings.listener.unique()[:listeners])]
    return Panel(opinion_figure(kept, confidence / 100))


def scores_widget() -> Explorer:
    return Explorer(
        scores_view,
        listeners=slider("First n listeners", range(2, 6), 5),
        confidence=slider("Confidence (%)", [50, 80, 95, 99], 95),
    )


def listeners_view(
    question: str = "naturalness", first: str = SYSTEMS[0], second: str = SYSTEMS[1]
) -> Panel:
    ratings = published_ratings()
    means = ratings[ratings.question == question].pivot_table("score", "listener", "system")
    if first == second:
        return Panel(None, "Choose two different systems.")
    figure, axes = new_figure(height=2.8, width=5.5)
    axes.plot(means[[first, second]].to_numpy().T, "o-", label=means.index)
    axes.set_xticks([0, 1], [first, second])
    axes.set(ylabel=f"Score for {question}", xlim=(-0.3, 1.3), ylim=(1, 5))
    figure.legend(loc="outside right center")
    gains = means[second] - means[first]
    caption = f"Gain: {gains.mean():+.2f} ± {half_interval(gains):.2f} (95%, paired)"
    return Panel(
        Picture.of(figure, "Each listener's score for two systems, joined by a line."), caption
    )


def listeners_widget() -> Explorer:
    return Explorer(
        listeners_view,
        question=choice("Question", QUESTIONS),
        first=choice("First", SYSTEMS),
        second=choice("Second", SYSTEMS, SYSTEMS[1]),
    )
