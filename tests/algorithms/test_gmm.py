import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

from vclab import VclabError
from vclab.algorithms.em import fit_mixture, maximise
from vclab.algorithms.gmm import Mixture, heaviest
from vclab.algorithms.regression import Regression


def clusters(dimensions=30, count=3, seed=0):
    random = np.random.default_rng(seed)
    shapes = random.normal(size=(count, dimensions, dimensions)) * 0.2 + np.eye(dimensions)
    centres = 100 + random.normal(size=(count, 1, dimensions))
    return np.vstack(centres + random.normal(size=(count, 400, dimensions)) @ shapes)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("covariance", ["full", "diagonal"])
def test_an_iteration_agrees_with_scikit_learn(covariance):
    frames, is_diagonal = clusters(), covariance == "diagonal"
    start = fit_mixture(frames, 5, covariance=covariance, iterations=0)
    theirs = GaussianMixture(
        5,
        covariance_type=covariance[:4],
        max_iter=1,
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=1 / start.covariances if is_diagonal else np.linalg.inv(start.covariances),
    ).fit(frames)
    shares, log_likelihoods = start.responsibilities(frames)
    ours = maximise(frames, shares, is_diagonal)
    assert log_likelihoods.mean() == pytest.approx(theirs.lower_bound_, abs=1e-3)
    np.testing.assert_allclose(ours.weights, theirs.weights_, atol=1e-4)
    np.testing.assert_allclose(ours.means, theirs.means_, atol=1e-3)
    np.testing.assert_allclose(ours.covariances, theirs.covariances_, atol=2e-3)


@pytest.mark.parametrize("covariance", ["full", "diagonal"])
@pytest.mark.parametrize("seed", range(3))
def test_likelihood_never_falls_and_the_seed_decides(covariance, seed):
    frames = clusters(4, seed=seed)
    options = {"covariance": covariance, "tolerance": 0, "seed": seed}
    fits = [fit_mixture(frames, 6, iterations=n, **options) for n in (0, 1, 2, 5, 5)]
    likelihoods = [fit.responsibilities(frames)[1].mean() for fit in fits]
    assert (np.diff(likelihoods[:4]) > 0).all()
    np.testing.assert_allclose(fits[3].means, fits[4].means)


@pytest.mark.parametrize("covariance", ["full", "diagonal"])
def test_constant_features_repeated_frames_and_too_many_components(covariance):
    frames = np.repeat([[0.0, 7, 0], [1, 7, 2], [5, 7, 10]], 20, axis=0)
    mixture = fit_mixture(frames, 50, covariance=covariance, variance_floor=0.01)
    assert len(mixture) == 3
    variances = (
        mixture.covariances if mixture.is_diagonal else np.linalg.eigvalsh(mixture.covariances)
    )
    assert variances.min() >= 0.0099
    assert np.isfinite(mixture.responsibilities(frames + 1000)[1]).all()
    assert len(fit_mixture(frames[:1], 4, covariance=covariance, least_frames=5)) == 1


def test_every_component_keeps_its_least_number_of_frames():
    frames = clusters(5)
    mixture = fit_mixture(frames, 1000, covariance="diagonal", least_frames=5, variance_floor=0.01)
    assert 50 < len(mixture) <= 240
    assert mixture.weights.min() * len(frames) > 4.99


def test_memory_does_not_grow_with_frames_times_components(monkeypatch):
    monkeypatch.setattr("vclab.support.parallel.core_count", lambda: 2)
    frames = np.random.default_rng(0).normal(size=(30_000, 8))
    mixture = Mixture(np.full(2000, 1 / 2000), frames[:2000], np.full((2000, 8), 0.02))
    tracemalloc.start()
    mixture.responsibilities(frames)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 0.1 * 30_000 * 2000 * 4


def test_regression_is_the_mean_of_the_conditional_density():
    joint = fit_mixture(clusters(2) - 100, 3)
    parts = list(zip(joint.weights, joint.means, joint.covariances, strict=True))
    ys = np.linspace(-15, 15, 3001)
    for x in (-1.0, 0.3, 2.0):
        line = np.column_stack([np.full_like(ys, x), ys])
        density = sum(w * multivariate_normal(mean, cov).pdf(line) for w, mean, cov in parts)
        predicted = Regression.from_joint(joint, 1).predict(np.array([[x]]))[0]
        assert predicted.item() == pytest.approx(np.average(ys, weights=density), abs=1e-3)


def test_nan_is_refused():
    with pytest.raises(VclabError, match="finite"):
        fit_mixture([[1.0], [np.nan]], 1)


def test_scoring_only_the_contenders_reaches_the_same_mixture():
    random = np.random.default_rng(0)
    frames = random.normal(size=(3000, 6)) + 4 * random.normal(size=(12, 6)).repeat(250, axis=0)
    wanted = fit_mixture(frames, 10, iterations=0)
    for _ in range(25):
        wanted = maximise(frames.astype(np.float32), wanted.responsibilities(frames)[0])
    got = fit_mixture(frames, 10, iterations=25, tolerance=0)
    np.testing.assert_allclose(got.means, wanted.means, atol=1e-2)


def test_heaviest_is_the_argmax_of_each_row():
    table = np.random.default_rng(0).integers(0, 4, (50, 7)) + np.eye(50, 7)
    assert np.array_equal(heaviest(sparse.csr_array(table)), table.argmax(axis=1))


def test_the_m_step_takes_shares_that_are_whole_numbers():
    frames, labels = np.random.default_rng(0).normal(size=(20, 3)), np.arange(20) % 2
    mixture = maximise(frames, sparse.csr_array(np.eye(2, dtype=int)[labels]), is_diagonal=True)
    assert np.allclose(mixture.means, [frames[labels == k].mean(axis=0) for k in (0, 1)])
