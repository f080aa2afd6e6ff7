"""Voice conversion, small enough to read: see `train` and `load`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
