from . import mapping_report as mapping_report
from . import nmf_report as nmf_report
from .bench import compare as compare
from .claims import per_sentence as per_sentence
from .claims import select as select
from .comparison import Comparison as Comparison
from .reproduce import stored_results as stored_results
from .reproduce import verdicts as verdicts
