import numpy as np
from scipy import signal, special

from vclab.speech.mask_network import BANDS, LAYERS, logits, relative_levels, shipped_network


def powers(frames):
    return np.random.default_rng(0).gamma(0.5, size=(frames, BANDS))


def test_the_layers_are_scipys_correlations():
    network, bands = shipped_network(), powers(120)

    def apply(number, values):
        weights, step = network.weights[number].astype(float), LAYERS[number].step
        gaps = step or 1
        spread = np.zeros((len(weights), gaps * (weights.shape[1] - 1) + 1, *weights.shape[2:]))
        spread[:, ::gaps] = weights
        padded = np.pad(values, [(size // 2,) * 2 for size in (*spread.shape[1:3], 0)])
        outputs = np.dstack([signal.correlate(padded, one, "valid") for one in spread])
        outputs += network.biases[number]
        return values + outputs.clip(0) if step else outputs

    assert network.is_whole
    expected = special.expit(logits(relative_levels(bands).astype(float), apply))
    np.testing.assert_allclose(network.mask(bands), expected, atol=1e-4)


def test_the_mask_does_not_depend_on_the_level():
    quiet, loud = (shipped_network().mask(gain * powers(40)) for gain in (1e-6, 1e3))
    np.testing.assert_allclose(quiet, loud, atol=1e-3)


def test_one_frame_is_enough():
    assert shipped_network().mask(powers(1)).shape == (1, BANDS)
