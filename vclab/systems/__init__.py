"""The conversion systems, and the training, synthesis and saving that they share."""

lazy from vclab.systems.codebook import observations
lazy from vclab.systems.conversion import Conversion
lazy from vclab.systems.improved.joint_gmm import EnsembleGmm
lazy from vclab.systems.improved.model_mapping import PosteriorMapping
lazy from vclab.systems.improved.neural_exemplar import NeuralExemplar
lazy from vclab.systems.improved.nmf import ContextNmf
lazy from vclab.systems.interface import Converted, System
lazy from vclab.systems.model import Model, load
lazy from vclab.systems.papers.joint_gmm import JointGmm
lazy from vclab.systems.papers.model_mapping import ModelMapping, counterparts
lazy from vclab.systems.papers.nmf import ExemplarNmf, explain, lip_part, margins, rebuild
lazy from vclab.systems.papers.target_gmm import TargetGmm
lazy from vclab.systems.presets import PRESETS
lazy from vclab.systems.rendering import restore_variance
lazy from vclab.systems.si.classifier import phone_evidence
lazy from vclab.systems.si.encoder import encode
lazy from vclab.systems.si.model import load_si_model
lazy from vclab.systems.si.units import PHONES
lazy from vclab.systems.source_detail import with_source_detail
lazy from vclab.systems.training import train
lazy from vclab.systems.training_speech import TrainingSpeech

__all__ = [
    "PHONES",
    "PRESETS",
    "ContextNmf",
    "Conversion",
    "Converted",
    "EnsembleGmm",
    "ExemplarNmf",
    "JointGmm",
    "Model",
    "ModelMapping",
    "NeuralExemplar",
    "PosteriorMapping",
    "System",
    "TargetGmm",
    "TrainingSpeech",
    "counterparts",
    "encode",
    "explain",
    "lip_part",
    "load",
    "load_si_model",
    "margins",
    "observations",
    "phone_evidence",
    "rebuild",
    "restore_variance",
    "train",
    "with_source_detail",
]
