"""Five-point listening tests: designing one, giving it, and analysing the answers. Lesson 11."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
