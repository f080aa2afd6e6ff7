"""A pretrained speech encoder, whose middle layers say what is said more than who says it.

Lesson 12.
"""

import functools
import os
from typing import Any

import numpy as np
lazy import torch
lazy import transformers

from vclab.support.cache import disk_cached
from vclab.support.errors import VclabError
from vclab.support.extras import require_extra
from vclab.support.parallel import chunks
from vclab.support.types import Array

DEFAULT_ENCODER = "facebook/wav2vec2-base-960h"
DEFAULT_REVISION = "22aad52d435eb6dbaf354bdad9b0da84ce7d6156"
RATE = 16000
HOP, WINDOW = 320, 400  # samples: one vector every 20 ms
PIECE, CONTEXT = 300, 25  # vectors: attention costs the square of what it sees at once


@disk_cached
def encode(samples: Array, name: str, layer: int, half_precision: bool = False) -> Array:
    """Samples at 16 kHz → one layer's output, (vectors, 768). Vector i is centred on i × 20 ms."""
    network = _network(name, layer, half_precision)
    count = len(samples) // HOP + 1
    samples = np.pad((samples - samples.mean()) / samples.std(), (WINDOW // 2, WINDOW))
    pieces = []
    for part in chunks(count, PIECE):
        first = max(part.start - CONTEXT, 0)
        sound = torch.from_numpy(samples[first * HOP : (part.stop + CONTEXT) * HOP + WINDOW])
        with torch.inference_mode():
            vectors = network(sound[None].to(network.dtype)).last_hidden_state[0].float().numpy()
        pieces.append(vectors[part.start - first : part.stop - first].astype(np.float16))
    return np.vstack(pieces)


def fetch_encoder(name: str) -> None:
    """Download an encoder that the user has asked for by name."""
    _pretrained(name, download=True)


@functools.lru_cache(maxsize=1)
def _network(name: str, layer: int, half_precision: bool = False) -> Any:
    # A model file may come from a stranger, so the name in it starts no download.
    network = _pretrained(name, download=name == DEFAULT_ENCODER)
    if layer > len(network.encoder.layers):
        raise VclabError(f"{name}: has only {len(network.encoder.layers)} layers.")
    network.encoder.layers = network.encoder.layers[:layer]
    is_faster = torch.cpu.get_capabilities().get("avx512_bf16")
    return network.eval().to(torch.bfloat16 if half_precision and is_faster else torch.float32)


def _pretrained(name: str, *, download: bool) -> Any:
    require_extra("neural", "neural-exemplar")
    # PyTorch keeps a plan for every input length that it meets: a gigabyte, for no gain in speed.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "0")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    revision = DEFAULT_REVISION if name == DEFAULT_ENCODER else "main"
    where = {"revision": revision, "local_files_only": not download}
    try:
        kind = transformers.PretrainedConfig.get_config_dict(name, **where)[0]["model_type"]
        if kind == "wav2vec2":
            return transformers.Wav2Vec2Model.from_pretrained(name, use_safetensors=True, **where)
    except (OSError, ValueError, KeyError) as error:
        raise VclabError(
            f"{name}: the encoder cannot be loaded. To download it, connect to the internet and "
            "name it yourself (--set encoder=NAME). Or give a folder that holds it."
        ) from error
    raise VclabError(f"{name}: is a {kind} model. The encoder must be a wav2vec 2.0 model.")
