"""Non-negative matrix factorisation. Read `update` first: the other files only make it fast."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
