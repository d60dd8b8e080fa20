"""Rows that are copies of one another carry less information than their number suggests."""

import numpy as np

from ..._options import Array

MIN_REPEATED_ROWS = 10


def mean_copies(x: Array, y: Array) -> float:
    """How many times a typical row was entered, as after resampling or a careless join.

    Discrete data repeat too, but then the two samples share their repeated rows. A value that
    fills a tenth of a sample is an atom of the distribution, not a copy.
    """
    pooled = np.ascontiguousarray(np.vstack([x, y]))
    keys = pooled.view(np.dtype((np.void, 8 * pooled.shape[1])))[:, 0]
    if len(np.unique(pooled[:, 0])) > len(pooled) - MIN_REPEATED_ROWS:
        return 1.0
    order = keys.argsort()
    groups = np.concatenate([[0], np.cumsum(keys[order[1:]] != keys[order[:-1]])])
    counts, in_x = np.bincount(groups), np.bincount(groups, order < len(x))
    repeated = np.count_nonzero(counts > 1)
    shared = np.count_nonzero((in_x > 0) & (in_x < counts))
    if repeated < MIN_REPEATED_ROWS or shared > 0.05 * repeated:
        return 1.0
    atoms = (in_x > len(x) / 10) | (counts - in_x > len(y) / 10)
    copies = np.where(atoms, 1, counts)[groups]
    # The smaller sample dominates the noise, so it has the larger say.
    from_x = order < len(x)
    return float(
        np.average([copies[from_x].mean(), copies[~from_x].mean()], weights=[len(y), len(x)])
    )
