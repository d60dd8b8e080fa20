import numpy as np
from .coordinates import Coordinates
from .model import *
from .bound import *
from .logistic import *
from ..results import *
def fit_auto(samples,f,rng,label):
    x,y,layout=samples
    c=Coordinates(x,y,layout)
    model,design,doubt=select_terms(c,len(x),len(y),rng,label)
    theta,cov=fit_logistic(design,model.theta)
    e,g=evaluate_bound(f,design,theta,cov)
    return e,g,doubt,model,design,theta,cov
