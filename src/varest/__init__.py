from .divergences.api import divergence
from .divergences.generators import *
from .divergences.bounds import *
from ._options import ConvergenceError
from .pca.api import pca_error
