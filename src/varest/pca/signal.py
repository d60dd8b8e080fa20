"""How many components stand out from the noise."""

import math

from .._options import Array
from .spectrum import Spectrum

TRACY_WIDOM_QUANTILE = 2.42  # the 99.5% point for real data


def count_signal(spectrum: Spectrum, held_out_error: Array) -> int:
    """The largest q whose component passes two tests, all earlier ones passing the first.

    Its eigenvalue exceeds the largest that noise of the remaining variance would give, by
    Johnstone's (2001) scaling of the Tracy–Widom law. And on held-out rows it carries more
    variance than the average remaining direction, which a component made of outliers does not.
    """
    count, train_error = 0, spectrum.train_error
    for q, eigenvalue in enumerate(spectrum.eigenvalues):
        rows, columns = spectrum.rows - spectrum.centred - q, spectrum.noise_dimension - q
        if min(rows, columns) < 2:
            break
        across, down = math.sqrt(rows - 0.5), math.sqrt(columns - 0.5)
        spread = (across + down) * (1 / across + 1 / down) ** (1 / 3)
        edge = (across + down) ** 2 + TRACY_WIDOM_QUANTILE * spread
        if eigenvalue <= edge * train_error[q] / (rows * columns):
            break
        if held_out_error[q] - held_out_error[q + 1] > held_out_error[q + 1] / (columns - 1):
            count = q + 1
    return count
