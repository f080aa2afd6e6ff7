from .claims import per_sentence as per_sentence
from .claims import select as select
