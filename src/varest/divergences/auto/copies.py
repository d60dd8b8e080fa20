"""Rows that are copies of one another carry less information than their number suggests."""

import numpy as np

from ..._options import Array

MIN_REPEATED_ROWS = 10


def find_originals(x: Array, y: Array) -> Array:
    """For each pooled row, the row that it is a copy of, as after resampling or a careless join.

    Discrete data repeat too, but then the samples share rows, or no column tells most rows apart.
    A row that fills a tenth of a sample is an atom of the distribution, not a copy.
    """
    pooled = np.ascontiguousarray(np.vstack([x, y]))
    themselves = np.arange(len(pooled))
    if len(np.unique(pooled[:, 0])) > len(pooled) - MIN_REPEATED_ROWS:
        return themselves
    keys = pooled.view(np.dtype((np.void, 8 * pooled.shape[1])))[:, 0]
    _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
    in_x, in_y = (np.bincount(part, minlength=len(first)) for part in np.split(groups, [len(x)]))
    atoms = (in_x > len(x) / 10) | (in_y > len(y) / 10)
    shared = (in_x > 0) & (in_y > 0) & ~atoms
    if (
        np.count_nonzero(in_x + in_y > 1) < MIN_REPEATED_ROWS
        or max(in_x @ shared / len(x), in_y @ shared / len(y)) > 0.02
        or not any(len(np.unique(column)) > len(first) / 2 for column in pooled[first].T)
    ):
        return themselves
    return np.where((atoms | shared)[groups], themselves, first[groups])


def mean_copies(x: Array, y: Array) -> float:
    """How many times a typical row was entered. The smaller sample, being noisier, counts more."""
    originals = find_originals(x, y)
    copies = np.split(np.bincount(originals)[originals], [len(x)])
    return float(np.average([part.mean() for part in copies], weights=[len(y), len(x)]))
