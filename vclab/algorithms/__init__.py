"""Arrays in, arrays out. Time runs along the first axis: (frames, dimensions)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
