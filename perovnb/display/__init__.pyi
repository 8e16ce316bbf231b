from .progress import parallel_map as parallel_map
from .sliders import slider as slider
from .style import PALETTE as PALETTE
from .style import axes as axes
from .style import subplots as subplots
