from .bandwidths import silverman as silverman
from .estimator import KDE as KDE
from .estimator import plot_density as plot_density
from .grids import GridKDE as GridKDE
from .kernels import KERNELS as KERNELS
