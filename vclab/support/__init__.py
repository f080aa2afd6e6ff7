"""What every layer needs: the error type, safe writing, the cache and parallel loops."""

from vclab.support.compiling import give_numba_a_cache

give_numba_a_cache()
