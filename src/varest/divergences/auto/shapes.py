"""Fixed functions of a coordinate that is nearly standard normal."""

import math
from itertools import combinations_with_replacement

import numpy as np

from ..._options import Array

FREQUENCY = 1.3
_OVERLAP = FREQUENCY * math.exp(-(FREQUENCY**2) / 2)  # E[z sin ωz]


def excess(z: Array) -> Array:
    return z * z - 1


def bell(z: Array) -> Array:
    """exp(−z²/2), less its mean: a measure of size that outliers do not sway."""
    return np.exp(-z * z / 2) - 2**-0.5


def blunt(z: Array) -> Array:
    """ln(1 + z²): how a change of spread shows if the tails are heavy, where z² overshoots."""
    return np.log1p(z * z)


def soft_sign(z: Array) -> Array:
    return np.tanh(2 * z)


def sharp_sign(z: Array) -> Array:
    return np.tanh(15 * z)


def skew(z: Array) -> Array:
    """The part of sin ωz that a shift does not explain. It is z³ with tamer tails."""
    return np.sin(FREQUENCY * z) - _OVERLAP * z


def kurtosis(z: Array) -> Array:
    """The part of cos ωz that a change of spread does not explain. It is z⁴ with tamer tails."""
    return np.cos(FREQUENCY * z) + _OVERLAP * FREQUENCY / 2 * z * z


def common_curve(z: Array) -> Array:
    """A basis for one smooth function of every coordinate, with less weight on its finer parts."""
    shapes = 0.5 * z, 0.35 * excess(z), 2 * skew(z), 2 * kurtosis(z)
    waves = 0.4 * np.sin(2.5 * z), 0.4 * np.cos(2.5 * z)
    return np.array([shape.sum(axis=0) for shape in (*shapes, *waves)])


def squash(z: Array) -> Array:
    """Close to z, with a variance near 1, but bounded, so that outliers do not rule a product."""
    return 2.85 * np.tanh(z / 2.5)


def quadratics(z: Array) -> Array:
    """Every product of two squashed coordinates."""
    z, (first, second) = squash(z), np.triu_indices(len(z))
    return z[first] * z[second]


def cubics(z: Array) -> Array:
    """Every product of three squashed coordinates, less what lines explain, as Hermite's are."""
    z = squash(z)
    hermite = np.array([np.ones_like(z), z, 0.85 * excess(z), 0.75 * z * (z * z - 2.2)])
    return np.array(
        [
            math.prod(hermite[triple.count(k), k] for k in set(triple))
            for triple in combinations_with_replacement(range(len(z)), 3)
        ]
    )


def ripples(z: Array) -> Array:
    """cos πku for k = 1 … 5, where u is close to the rank of z."""
    angle = np.float32(np.pi / 2) * (1 + np.tanh(0.85 * z))
    return np.cos(np.multiply.outer(np.arange(1, 6, dtype=z.dtype), angle))


def upper_tail(z: Array) -> Array:
    """Close to −ln P(Z > z), in which a change of hazard rate or tail index is nearly linear."""
    ramp = z + np.abs(z) + np.log1p(np.exp(-2 * np.abs(z)))
    return ramp * (ramp + 4) / 8


def lower_tail(z: Array) -> Array:
    return upper_tail(-z)


def odds(chance: Array) -> Array:
    """ln(1 + the odds), kept finite."""
    return -np.log(1.0001 - chance)
