"""Where recordings come from: the bundled corpus, the real ones, or your own folder."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
