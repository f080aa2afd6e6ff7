import tracemalloc

import numpy as np
import pytest
from sklearn.decomposition import non_negative_factorization

from vclab import VclabError
from vclab.algorithms.nmf import (
    active_set,
    estimate_activity,
    kl_cost,
    unit_sum,
    update_activity,
    update_dictionary,
)
from vclab.speech import Analysis, analyse


def random_problem(seed):
    random = np.random.default_rng(seed)
    frames, exemplars, dimensions = random.integers([1, 1, 2], [30, 900, 70])
    dictionary = random.gamma(random.choice([0.2, 1, 30]), size=(exemplars, dimensions))
    if seed % 3 == 0:
        dictionary[1:] *= random.random(dictionary[1:].shape) < 0.4
    dictionary *= 10.0 ** random.uniform(-1, 1, (exemplars, 1))
    observed = random.gamma(1.0, size=(frames, dimensions)) * 10.0 ** random.uniform(-6, 6)
    if seed % 4 == 0:
        observed[:, 1:] *= random.random(observed[:, 1:].shape) < 0.5
    return observed, dictionary, random.choice([0, 0.1, 3], exemplars)


def assert_optimal(frames, dictionary, sparsity, activity):
    activity = activity.toarray().astype(float)
    gains = frames / (activity @ dictionary + 1e-300) @ dictionary.T
    gains /= dictionary.sum(axis=1) + sparsity + 1e-300
    assert activity.min() >= 0
    assert gains.max() < 1.001, "an exemplar could still lower the cost"
    assert gains[activity > 0].min() > 0.99, "an exemplar in use should have less weight"


@pytest.mark.parametrize("seed", range(60))
def test_default_solver_meets_the_optimality_conditions(seed):
    frames, dictionary, sparsity = random_problem(seed)
    assert_optimal(frames, dictionary, sparsity, estimate_activity(frames, dictionary, sparsity))


@pytest.mark.parametrize("seed", range(8))
def test_multiplicative_updates_never_raise_the_cost(seed):
    frames, dictionary, sparsity = random_problem(seed)
    activity = np.ones((len(frames), len(dictionary)))
    costs = []
    for _ in range(30):
        costs.append(kl_cost(frames, dictionary, activity, sparsity).sum())
        activity = update_activity(frames, dictionary, activity, sparsity)
    assert (np.diff(costs) <= 1e-9 * costs[0]).all()
    learned = update_dictionary(frames, dictionary, activity)
    assert kl_cost(frames, learned, activity).sum() < kl_cost(frames, dictionary, activity).sum()


def test_both_solvers_against_scikit_learn():
    random = np.random.default_rng(0)
    frames, dictionary = unit_sum(random.random((9, 20))), unit_sum(random.random((50, 20)) ** 3)
    # λ goes in as one more dimension, since scikit-learn's own penalty grows at each iteration.
    theirs, *_ = non_negative_factorization(
        np.pad(frames, ((0, 0), (0, 1))),
        H=np.pad(dictionary, ((0, 0), (0, 1)), constant_values=0.1),
        n_components=50,
        update_H=False,
        solver="mu",
        beta_loss="kullback-leibler",
        max_iter=300,
        tol=0,
    )
    ours = estimate_activity(frames, dictionary, solver="multiplicative")
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    fast = kl_cost(frames, dictionary, estimate_activity(frames, dictionary), 0.1)
    assert (fast <= kl_cost(frames, dictionary, theirs, 0.1) + 1e-7).all()


def test_one_pass_over_speech_ends_between_the_optimum_and_300_updates(sentences, speech):
    said = [analyse(one.load(), Analysis(8000)) for one in sentences.source_train[-6:]]
    dictionary = unit_sum(np.vstack([one.spectrum for one in said]))
    frames = unit_sum(analyse(speech, Analysis(8000)).spectrum[100:200])
    best, quick, papers = (
        kl_cost(frames, dictionary, estimate_activity(frames, dictionary, solver=one), 0.1).mean()
        for one in ("active-set", "one-pass", "multiplicative")
    )
    assert best < quick < papers


def test_repeated_exemplars_change_nothing():
    frames, dictionary, _ = random_problem(1)
    repeated = np.repeat(dictionary, 20, axis=0)
    activity = estimate_activity(frames, repeated)
    assert_optimal(frames, repeated, 0.1, activity)
    once = kl_cost(frames, dictionary, estimate_activity(frames, dictionary), 0.1)
    np.testing.assert_allclose(kl_cost(frames, repeated, activity, 0.1), once, rtol=1e-3)


@pytest.mark.parametrize("solver", ["active-set", "one-pass", "multiplicative"])
def test_zero_frames_zero_exemplars_and_uncovered_bins(solver):
    activity = estimate_activity([[0, 0], [2, 5]], [[0, 0], [1, 0]], 0, solver=solver) @ np.eye(2)
    np.testing.assert_allclose(activity, [[0, 0], [0, 2]], atol=1e-3)
    assert estimate_activity([[1, 1]], [[0, 0]], 0, solver=solver).sum() == 0


def test_a_uniform_penalty_only_rescales():
    frames, dictionary, _ = random_problem(2)
    dictionary = unit_sum(dictionary)
    free, taxed = (estimate_activity(frames, dictionary, s) @ dictionary for s in (0, 1))
    # The cost hardly depends on a nearly empty bin, so no tolerance on the cost pins one down.
    np.testing.assert_allclose(taxed, free / 2, rtol=0.01, atol=1e-3 * free.mean())


def test_memory_does_not_grow_with_frames_times_exemplars(monkeypatch):
    monkeypatch.setattr(active_set, "BLOCK_CELLS", 200_000)
    monkeypatch.setattr("vclab.support.parallel.core_count", lambda: 2)
    random = np.random.default_rng(0)
    frames, dictionary = random.random((3000, 6)), random.random((10_000, 6))
    estimate_activity(frames[:4], dictionary)
    tracemalloc.start()
    estimate_activity(frames, dictionary)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 0.1 * len(frames) * len(dictionary) * 4


@pytest.mark.parametrize(
    ("frames", "dictionary", "sparsity", "message"),
    [
        ([[1, -1]], [[1, 1]], 0, "non-negative"),
        ([[1, 1]], [[1, np.nan]], 0, "finite"),
        ([[1, 1]], [[1, 1, 1]], 0, "equally long"),
        ([1, 1], [[1, 1]], 0, "table"),
        ([[1, 1]], [[1, 1]], [1, 2], "sparsity"),
        ([[1, 1]], [[1, 1]], -1, "sparsity"),
    ],
)
def test_bad_arguments(frames, dictionary, sparsity, message):
    with pytest.raises(VclabError, match=message):
        estimate_activity(frames, dictionary, sparsity)
