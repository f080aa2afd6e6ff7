from functools import cache

import numpy as np
import pytest

from vclab.algorithms.alignment import align


@pytest.mark.parametrize("seed", range(20))
def test_path_is_complete_monotonic_and_the_cheapest(seed):
    random = np.random.default_rng(seed)
    source, target = (random.normal(size=(n, 3)) for n in random.integers(1, 12, 2))

    @cache
    def cheapest(i, j):
        if min(i, j) < 0:
            return 0 if i == j else np.inf
        before = min(cheapest(i - 1, j), cheapest(i, j - 1), cheapest(i - 1, j - 1))
        return before + np.linalg.norm(source[i] - target[j])

    rows, columns = align(source, target)
    assert (rows[0], columns[0], rows[-1], columns[-1]) == (0, 0, len(source) - 1, len(target) - 1)
    assert set(zip(np.diff(rows), np.diff(columns), strict=True)) <= {(0, 1), (1, 0), (1, 1)}
    cost = np.linalg.norm(source[rows] - target[columns], axis=1).sum()
    assert cost == pytest.approx(cheapest(rows[-1], columns[-1]))


def test_a_stretched_copy_is_recovered():
    random = np.random.default_rng(0)
    source, stretch = random.normal(size=(30, 4)), np.repeat(range(30), random.integers(1, 4, 30))
    np.testing.assert_array_equal(align(source, source[stretch])[0], stretch)
