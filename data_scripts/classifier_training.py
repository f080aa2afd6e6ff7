"""Training the SI classifier with PyTorch. The package runs it with numpy alone."""

from collections.abc import Sequence

import numpy as np
import torch
from tqdm import trange

from vclab.speech.cepstrum import to_envelope, to_mel_cepstrum
from vclab.speech.features import Features
from vclab.support.types import Array
from vclab.systems.si.classifier import NEIGHBOURS, STEP, Classifier, normalised_cepstrum

HIDDEN = (640, 512, 512)
UPDATES, BATCH = 7000, 512


def train_classifier(speech: Sequence[Features], labels: Array, seed: int = 0) -> Classifier:
    """With only 28 speakers to learn from, every batch is disguised as other speakers."""
    torch.manual_seed(seed)
    cepstra = torch.from_numpy(np.vstack([normalised_cepstrum(one) for one in speech]))
    answers, scale = torch.from_numpy(labels.astype(np.int64)), cepstra.std(0)
    # A longer or shorter vocal tract is a linear map of the mel-cepstrum.
    envelopes = to_envelope(np.eye(25), 513, 0.42)
    maps = [to_mel_cepstrum(envelopes, 24, 0.42 + d) for d in np.linspace(-0.09, 0.09, 16)]
    vocal_tracts = torch.tensor(np.array(maps), dtype=torch.float32)
    offsets = STEP * torch.arange(-NEIGHBOURS, NEIGHBOURS + 1)

    sizes = (len(offsets) * 25, *HIDDEN, int(labels.max()) + 1)
    layers = [torch.nn.Linear(*sizes[n : n + 2]) for n in range(len(sizes) - 1)]
    optimiser = torch.optim.AdamW(
        torch.nn.ModuleList(layers).parameters(), weight_decay=0.2, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 2e-3, total_steps=UPDATES, pct_start=0.1
    )
    for _ in trange(UPDATES, desc="Classifier"):
        centres = torch.randint(len(cepstra), (BATCH,))
        tempo = 0.75 + 0.5 * torch.rand(BATCH, 1)
        segments = cepstra[(centres[:, None] + (offsets * tempo).round().long()) % len(cepstra)]
        segments = (segments.reshape(16, -1, 25) @ vocal_tracts).reshape(segments.shape) / scale
        segments = segments * (1 + 0.15 * torch.randn(BATCH, 1, 25)) + 0.3 * torch.randn(
            BATCH, 1, 25
        )
        segments = segments * (torch.rand(BATCH, len(offsets), 1) > 0.1) / 0.9
        values = (segments * (torch.rand(BATCH, 1, 25) > 0.1) / 0.9).flatten(1)
        for layer in layers[:-1]:
            values = layer(values).relu()
        loss = torch.nn.functional.cross_entropy(
            layers[-1](values), answers[centres], label_smoothing=0.05
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()

    weights = [layer.weight.detach().numpy().T for layer in layers]
    weights[0] = weights[0] / np.tile(scale.numpy(), len(offsets))[:, None]
    biases = tuple(layer.bias.detach().numpy() for layer in layers)
    return Classifier(tuple(np.ascontiguousarray(w, np.float16) for w in weights), biases)
