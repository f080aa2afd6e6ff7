"""What every layer needs: the error type, safe writing, the cache and parallel loops."""
