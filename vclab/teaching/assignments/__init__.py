"""The graded assignments: their checks, their speech, their two versions, and marking."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
