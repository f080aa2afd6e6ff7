"""Voice conversion, small enough to read: see `train` and `load`."""

lazy from vclab import algorithms, corpora, display, evaluation, experiments, speech, systems
lazy from vclab.experiments.bench import compare
lazy from vclab.experiments.reproduce import reproduce
lazy from vclab.support.errors import VclabError
lazy from vclab.systems.model import load
lazy from vclab.systems.training import train

__all__ = [
    "VclabError",
    "algorithms",
    "compare",
    "corpora",
    "display",
    "evaluation",
    "experiments",
    "load",
    "reproduce",
    "speech",
    "systems",
    "train",
]
