from .checkup import check_folders as check_folders
from .distortion import frame_distortion as frame_distortion
from .distortion import mcd as mcd
from .measures import jump_db as jump_db
from .measures import variance_ratio as variance_ratio
