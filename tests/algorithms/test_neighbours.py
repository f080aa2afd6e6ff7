import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors

from vclab.algorithms.neighbours import nearest


@pytest.mark.parametrize(("size", "count"), [(1, 1), (7, 7), (33, 2), (100, 8), (1001, 6)])
def test_the_nearest_keys_are_scikit_learns(size, count):
    random = np.random.default_rng(size)
    queries, keys = random.normal(size=(120, 5)), random.normal(size=(size, 5))
    wanted = NearestNeighbors(metric="cosine").fit(keys).kneighbors_graph(queries, count)
    np.testing.assert_allclose(nearest(queries, keys, count).toarray(), wanted.toarray() / count)
