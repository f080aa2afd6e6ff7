from . import toys as toys
from .checks import expect as expect
from .comparing import RENDERING as RENDERING
from .comparing import expect_close as expect_close
from .comparing import small_corpus as small_corpus
