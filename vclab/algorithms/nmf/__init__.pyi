from .update import TINY as TINY
from .update import Activity as Activity
from .update import Solver as Solver
from .update import estimate_activity as estimate_activity
from .update import kl_cost as kl_cost
from .update import unit_sum as unit_sum
from .update import update_activity as update_activity
from .update import update_dictionary as update_dictionary
