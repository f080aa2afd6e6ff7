import pytest

from vclab.support import parallel


@pytest.mark.parametrize("cores", [2, 8])
def test_a_worker_thread_never_lists_the_loaded_libraries(cores, monkeypatch):
    """That holds the loader's lock and waits for the GIL, where an import does the opposite."""
    listings, original = [], parallel._blas_libraries
    monkeypatch.setattr(parallel, "core_count", lambda: cores)
    monkeypatch.setattr(parallel, "_blas_libraries", lambda n: listings.append(n) or original(n))

    def nested(number):
        with parallel.single_threaded_blas():
            return parallel.map_threads(abs, [number, -number])

    assert parallel.map_threads(nested, [1, 2]) == [[1, 1], [2, 2]]
    assert len(listings) == 1
