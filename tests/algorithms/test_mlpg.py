import numpy as np
import pytest

from vclab.algorithms.mlpg import WINDOWS, generate, with_deltas


@pytest.mark.parametrize("seed", range(20))
def test_a_consistent_trajectory_comes_back_whatever_the_variances(seed):
    random = np.random.default_rng(seed)
    path, order = random.normal(size=(seed + 1, 3)), seed % 3
    means = with_deltas(path, order)
    np.testing.assert_allclose(generate(means, random.lognormal(size=means.shape), order), path)


@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_dense_least_squares(seed):
    random = np.random.default_rng(seed)
    means, variances = random.normal(size=(9, 3)), random.lognormal(size=(9, 3))
    matrix, weights = with_deltas(np.eye(9)).reshape(27, 9), variances**-0.5
    weights[[0, -1], 1:] = 0
    expected = np.linalg.lstsq(matrix * weights.reshape(-1, 1), (means * weights).ravel())[0]
    np.testing.assert_allclose(generate(means, variances)[:, 0], expected)


@pytest.mark.oracle
def test_agrees_with_nnmnkwii():
    from nnmnkwii.paramgen import mlpg
    from nnmnkwii.preprocessing import delta_features

    windows = [(0, 0, np.ones(1)), (1, 1, WINDOWS[1]), (1, 1, WINDOWS[2])]
    random = np.random.default_rng(0)
    means, variances = random.normal(size=(40, 12)), random.lognormal(size=(40, 12))
    np.testing.assert_allclose(generate(means, variances), mlpg(means, variances, windows))
    np.testing.assert_allclose(with_deltas(means)[1:-1], delta_features(means, windows)[1:-1])
