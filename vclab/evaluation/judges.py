"""Three pretrained networks that judge a sound. They predict, and are not listeners. Lesson 14.

None of them takes part in any system. All hear 16 kHz, and need the judges extra.
"""

import functools
import sys
import warnings
from contextlib import redirect_stdout
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import numpy as np
lazy import torch
lazy import transformers

from vclab.support.cache import disk_cached
from vclab.support.errors import VclabError
from vclab.support.extras import require_extra
from vclab.support.types import Array

RATE = 16000
WHISPER = "openai/whisper-base"
WINDOW = 30 * RATE  # Whisper hears no more at once
TOKENS_PER_SECOND = 10  # on garbled speech it may otherwise repeat itself for ever
JUDGES = f"{WHISPER} for words, Resemblyzer for similarity and Distill-MOS for naturalness"


@disk_cached
def transcribe(samples: Array) -> str:
    """The English words that Whisper hears."""
    processor, texts = whisper_processor(), []
    for part in np.array_split(samples, len(samples) // WINDOW + 1):
        spectra = processor(part, sampling_rate=RATE, return_tensors="pt").input_features
        most = 8 + TOKENS_PER_SECOND * len(part) // RATE
        tokens = _whisper().generate(spectra, language="en", max_new_tokens=most)
        texts += processor.batch_decode(tokens, skip_special_tokens=True)
    return "".join(texts).strip()


@disk_cached
def voice_print(samples: Array) -> Array:
    """Resemblyzer's speaker embedding, (256,), of length one."""
    resemblyzer, encoder = _resemblyzer()
    return encoder.embed_utterance(resemblyzer.preprocess_wav(samples))


@disk_cached
def naturalness(samples: Array) -> float:
    """Distill-MOS's prediction of an opinion score, from 1 (bad) to 5 (excellent)."""
    network = _distill_mos()
    with torch.inference_mode():
        return float(network(torch.from_numpy(samples.astype(np.float32))[None]))


@functools.cache
def whisper_processor() -> Any:
    return _pretrained("WhisperProcessor")


@functools.cache
def _whisper() -> Any:
    return _pretrained("WhisperForConditionalGeneration").eval()


def _pretrained(kind: str) -> Any:
    require_extra("judges", "Counting word errors")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, kind).from_pretrained(WHISPER)
    except OSError as error:
        raise VclabError(
            f"{WHISPER} cannot be loaded. Connect to the internet once, or use --no-judges."
        ) from error


@functools.cache
def _resemblyzer() -> tuple[Any, Any]:
    require_extra("judges", "Speaker similarity")
    with warnings.catch_warnings(action="ignore"):  # about the old ways in which it imports
        import resemblyzer
    # Its weights are in an old format that PyTorch reads only on trust, so they are saved anew.
    # They come with the package, whose code runs here anyway.
    shipped = torch.load(files(resemblyzer) / "pretrained.pt", "cpu", weights_only=False)
    with TemporaryDirectory() as scratch:
        torch.save(shipped, weights := Path(scratch, "weights.pt"))
        return resemblyzer, resemblyzer.VoiceEncoder("cpu", verbose=False, weights_fpath=weights)


@functools.cache
def _distill_mos() -> Any:
    require_extra("judges", "Predicted naturalness")
    # Only its command line uses torchaudio, which fails to load beside the newer PyTorches.
    stand_in = ModuleType("torchaudio")
    sys.modules.setdefault("torchaudio", stand_in)
    import distillmos

    if sys.modules["torchaudio"] is stand_in:
        del sys.modules["torchaudio"]
    with warnings.catch_warnings(action="ignore"), redirect_stdout(None):
        return distillmos.ConvTransformerSQAModel().eval()
